"""`elf hook claude`: one Claude Code hook event in, at most one JSON object out.

A process is started for every event, so this imports as little as it can. It always exits 0:
Claude Code takes 2 as an order to refuse the prompt or the tool.
"""

import json
import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from elf.hosts.claude import payloads
from elf.hosts.claude.payloads import Json
from elf.model.errors import UsageError
from elf.workspace.project import Workspace

if TYPE_CHECKING:
    from elf.runtime.engine import Engine

# Claude Code puts a file's path in the place of any longer string.
MAX_CHARS = 10_000
_BLOCK_END = re.compile(r"^</elf-\w+>$", re.M)
_USAGE = "Usage: elf hook claude [--project DIR], with Claude Code's JSON on standard input."


def main(argv: Sequence[str]) -> None:
    """`argv` is what follows `elf hook`."""
    try:
        answer = _answer(_project_argument(argv), _read_payload())
    except Exception as error:
        cause = error if isinstance(error, UsageError) else f"{type(error).__name__}: {error}"
        answer = {"systemMessage": _cut(f"ELF skipped this hook, and its guards with it. {cause}")}
        with suppress(OSError):
            print(answer["systemMessage"], file=sys.stderr)
    if answer:
        with suppress(OSError):  # Claude Code has stopped waiting
            print(json.dumps(answer), flush=True)  # escaped to ASCII, so right in any locale


def _project_argument(argv: Sequence[str]) -> str | None:
    words = [
        part
        for word in argv
        for part in (word.split("=", 1) if word.startswith("--project=") else [word])
    ]
    match words:
        case ["claude"]:
            return None
        case ["claude", "--project", folder] | ["--project", folder, "claude"]:
            return folder
    raise UsageError(_USAGE)


def _read_payload() -> Json:
    if not sys.stdin.isatty():
        with suppress(ValueError):
            payload = json.loads(sys.stdin.buffer.read().decode("utf-8-sig", errors="replace"))
            if isinstance(payload, dict) and isinstance(payload.get("hook_event_name"), str):
                return payload
    raise UsageError(f"The input is not a hook event. {_USAGE}")


def _answer(project: str | None, payload: Json) -> Json:
    from elf.runtime.engine import Engine  # here, so that a broken install is reported too

    name = payload["hook_event_name"]
    if name not in _HANDLERS:
        raise UsageError(f"ELF does not handle {name}. Remove it from that event's hooks.")
    cwd = payload.get("cwd")
    workspace = Workspace.find(project or os.environ.get("CLAUDE_PROJECT_DIR") or cwd)
    if cwd and not project:  # a session or a subagent may have moved to another work tree
        workspace = workspace.followed_to(cwd)
    engine = Engine(workspace, host="claude", resident=False, max_chars_cap=MAX_CHARS)
    with closing(engine):
        hook = _Hook(engine, workspace, payload)
        output = _HANDLERS[name](hook)
    answer: Json = {"hookSpecificOutput": {"hookEventName": name, **output}} if output else {}
    if hook.notices:
        answer["systemMessage"] = _cut("\n".join(dict.fromkeys(hook.notices)))
    return answer


class _Hook:
    """One event. Each public method gives the fields of its `hookSpecificOutput`."""

    def __init__(self, engine: "Engine", workspace: Workspace, payload: Json) -> None:
        self._engine = engine
        self._workspace = workspace
        self._payload = payload
        self.notices: list[str] = []

    def start(self) -> Json:
        if self._payload.get("source") in ("compact", "clear"):
            self._ask("compacted")
        return self._context(self._ask("system"))

    def prompt(self) -> Json:
        return self._context(self._ask("prompt", text=self._payload.get("prompt") or ""))

    def before_tool(self) -> Json:
        call = payloads.call_fields(self._payload)
        if call["command"] and (denied := payloads.denied_commands(self._workspace.root)):
            self._ask("hello", host="claude", denied=denied)
        reply = self._ask("before_tool", **call)
        if reply.get("decision") == "block":
            return {"permissionDecision": "deny", "permissionDecisionReason": _cut(reply["reason"])}
        if command := reply.get("command"):
            return {
                "permissionDecision": "ask",
                "permissionDecisionReason": _cut(
                    f"ELF rewrote `{call['command']}` to `{command}`."
                ),
                "updatedInput": {**self._payload["tool_input"], "command": command},
            }
        return {}  # "allow" would skip the person's own permission prompts

    def after_success(self) -> Json:
        return self._context(self._ask("after_tool", **payloads.success_fields(self._payload)))

    def after_failure(self) -> Json:
        return self._context(self._ask("after_tool", **payloads.failure_fields(self._payload)))

    def before_compaction(self) -> Json:
        """This event takes no context. A subagent gets no SessionStart later, so reset now."""
        self._ask("compacting")
        self._ask("compacted")
        return {}

    def _ask(self, event: str, **fields: object) -> Json:
        reply = self._engine.handle(
            {"id": event, "event": event, **payloads.session_fields(self._payload), **fields}
        )
        self.notices += reply.get("notices", ())
        if "error" in reply:
            self.notices.append(f"ELF skipped this hook: {reply['error']}")
        return reply

    def _context(self, reply: Json) -> Json:
        context = reply.get("context", "")
        if (head := _head(context, MAX_CHARS)) != context:
            context = head[: max((end.end() for end in _BLOCK_END.finditer(head)), default=0)]
            self.notices.append(
                f"ELF left out a block that is over Claude Code's {MAX_CHARS:,} characters. "
                "Lower the max_chars setting."
            )
        return {"additionalContext": context} if context else {}


_HANDLERS: dict[str, Callable[[_Hook], Json]] = {
    "SessionStart": _Hook.start,
    "SubagentStart": _Hook.start,
    "UserPromptSubmit": _Hook.prompt,
    "PreToolUse": _Hook.before_tool,
    "PostToolUse": _Hook.after_success,
    "PostToolUseFailure": _Hook.after_failure,
    "PreCompact": _Hook.before_compaction,
}


def _head(text: str, length: int) -> str:
    """The start of `text`, measured as JavaScript does: an emoji counts twice."""
    return text.encode("utf-16-le", "replace")[: 2 * length].decode("utf-16-le", "ignore")


def _cut(text: str) -> str:
    return text if len(_head(text, MAX_CHARS)) == len(text) else _head(text, MAX_CHARS - 1) + "…"
