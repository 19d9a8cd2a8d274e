"""The contract for a host that starts `elf hook NAME` for each event.

Claude Code defined the shape of these events and the other hosts copied most of it, so that shape
is the default here.
"""

import re
from abc import abstractmethod
from collections.abc import Callable, Mapping
from typing import Protocol

from elf.hosts.base import Json, SupportedHost
from elf.hosts.shells import system_shell
from elf.model.errors import UsageError
from elf.model.regex import lazy_regex

FINISH_TAG = "<elf-finish>"

_OWN_BLOCK = lazy_regex(r"^(?:<|&lt;)(elf-\w+)(?:>|&gt;).*?(?:<|&lt;)/\1(?:>|&gt;)", re.M | re.S)
_OWN_TOOL = lazy_regex(r"^mcp_{1,2}elf_{1,2}(?=(?:elf|mem_search|mem_save)$)")


class Hook(Protocol):
    """One hook event, as the runner hands it to a handler."""

    host: "HookHost"
    payload: Json

    def ask(self, event: str, **fields: object) -> Json:
        """Send the engine a protocol request, and return a reply that fits `max_chars`."""


class HookHost(SupportedHost):
    handlers: Mapping[str, Callable[[Hook], Json]]  # by the host's event name; each gives an answer
    tools: Mapping[str, str]  # ELF's name for each of the host's tools that has one
    silent_events: tuple[str, ...] = ()  # those whose `systemMessage` it discards

    def capabilities_in(self, payload: Json) -> tuple[str, ...]:
        """Return the protocol's capabilities that the host can be trusted with for this event."""
        return ("finish",)

    def project_folder(self, payload: Json) -> str | None:
        """Return the folder in which the session was started."""
        return payload.get("cwd")

    def session_fields(self, payload: Json) -> Json:
        """Identify the session. A subagent has its own, since it does not share the context."""
        session, name = payload.get("session_id") or "", payload.get("agent_type") or ""
        if agent := payload.get("agent_id"):
            return {"session": f"{session}/{agent}", "parent": session, "agent": name}
        return {"session": session, "agent": name}

    def as_delivered(self, context: str) -> str:
        """Return ELF's text as the host passes it to the model."""
        return context

    def prompt_fields(self, payload: Json) -> Json:
        """Return the protocol's `text` and `source`, without whatever ELF itself wrote."""
        prompt = payload.get("prompt") or ""
        text, own_blocks = _OWN_BLOCK.subn("", prompt)
        if own_blocks and (FINISH_TAG in prompt or not text.strip()):
            return {"text": "", "source": "system"}
        is_subagents = payload.get("agent_id")  # its parent wrote it
        return {"text": text.strip(), **({"source": "system"} if is_subagents else {})}

    def call_fields(self, payload: Json) -> Json:
        """Return the protocol's fields for a tool call. Each host adds what its tools write."""
        name, given = payload["tool_name"], tool_input(payload)
        tool = self.tools.get(name) or _OWN_TOOL.sub("", name)
        if tool == "bash" and isinstance(payload.get("tool_input"), str):
            raise UsageError(f"The input of {name} must be an object with a `command`.")
        paths = (given.get(key) for key in ("file_path", "notebook_path", "dir_path", "path"))
        return {
            "call": payload.get("tool_use_id") or "",
            "tool": tool,
            "command": given.get("command", "") if tool == "bash" else "",
            "shell": system_shell(),
            "paths": [] if tool == "bash" else [path for path in paths if isinstance(path, str)],
            "cwd": payload.get("cwd") or "",
            "input": given,
        }

    @abstractmethod
    def result_fields(self, payload: Json, tool: str) -> Json:
        """Return the protocol's `exit`, `output`, `error` and `outcome`, where they are known."""

    def stop_answer(self, payload: Json, decision: str, reason: str) -> Json:
        """Return the answer that stops a call, for the protocol's `block` or `ask`."""
        permission = "ask" if decision == "ask" else "deny"
        return event_answer(payload, permissionDecision=permission, permissionDecisionReason=reason)

    @abstractmethod
    def rewrite_answer(self, payload: Json, command: str) -> Json:
        """Return the answer that runs another command, under the host's own permission checks."""


def tool_input(payload: Json) -> Json:
    """Return a call's arguments. Bare text has none, which is no reason to leave it unguarded."""
    given = payload.get("tool_input")
    return given if isinstance(given, dict) else {}


def event_answer(payload: Json, **fields: object) -> Json:
    """Return an answer with the fields that are particular to the payload's event."""
    return {"hookSpecificOutput": {"hookEventName": payload["hook_event_name"], **fields}}


def response_text(response: object) -> str:
    """Return the text in a tool's response, whichever of the tools' shapes it has."""
    if isinstance(response, dict):
        response = [
            response.get(key) for key in ("stdout", "stderr", "file", "content", "text", "result")
        ]
    if isinstance(response, list):
        return "\n".join(filter(None, map(response_text, response)))
    return response if isinstance(response, str) else ""
