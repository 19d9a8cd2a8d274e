"""The events that a host sends to the engine. Hosts translate their own payloads to these."""

from collections.abc import Mapping
from dataclasses import field
from typing import Any, Literal, NamedTuple

from elf.model.frozen import frozen

EDITING_TOOLS = ("write", "edit", "patch")
Shell = Literal["bash", "powershell", "cmd"]  # `bash` stands for every POSIX shell


@frozen(kw_only=True)
class Event:
    """The fields that every event has. Several events have no others."""

    event: str
    session: str = ""
    agent: str = ""
    parent: str = ""  # set in a subagent's session


@frozen(kw_only=True)
class Hello(Event):
    host: str = ""
    denied: tuple[str, ...] = ()  # the host's deny patterns for commands
    capabilities: tuple[str, ...] = ()  # the newer answers that it can act on: ask, finish


@frozen(kw_only=True)
class Message(Event):
    """A `prompt`, or the language model's answer in `consolidated`."""

    text: str
    source: Literal["user", "system"] = "user"  # `system` for text that no person typed


class FileEdit(NamedTuple):
    """One change that a file tool is about to make: a whole `content`, or `old` to `new`."""

    path: str
    content: str | None = None
    old: str = ""
    new: str = ""
    all: bool = False  # replace every occurrence of `old`, and not only one


@frozen(kw_only=True)
class ToolCall(Event):
    """`before_tool`, or `after_tool` with the result filled in."""

    event: str = "before_tool"
    call: str = ""
    tool: str
    command: str = ""
    shell: Shell = "bash"  # the one that runs `command`
    paths: tuple[str, ...] = ()  # as the host gave them
    cwd: str = ""  # absolute, or relative to the project root
    denied: tuple[str, ...] | None = None  # the host's deny patterns, in place of `hello`'s
    input: Mapping[str, Any] = field(default_factory=dict)  # the tool's own arguments
    edits: tuple[FileEdit, ...] = ()
    patch: str = ""  # the text of an apply_patch call
    exit: int | None = None
    output: str = ""
    error: str = ""
    duration_ms: float | None = None
    outcome: Literal["interrupted", "denied"] | None = None


@frozen(kw_only=True)
class Search(Event):
    query: str
    limit: int | None = None


@frozen(kw_only=True)
class AgentTool(Event):
    name: str
    args: Mapping[str, Any] = field(default_factory=dict)
