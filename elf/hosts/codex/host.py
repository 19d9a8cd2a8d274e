"""Codex's events, payloads and answers, and the instruction files that it loads by itself."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from elf.hosts import hook_handlers as on
from elf.hosts.base import Json, instruction_folders
from elf.hosts.codex import config
from elf.hosts.hook_host import Hook, HookHost, event_answer, response_text
from elf.hosts.transcript import Transcript, as_json_text
from elf.model.regex import lazy_regex
from elf.workspace.project import Workspace

if TYPE_CHECKING:
    from elf.hosts.wiring import Wiring


def _after_tool(hook: Hook) -> Json:
    """Also report the files that a command showed as a `read`, since Codex has no such tool."""
    context, steps = on.result_context(hook), _execution(hook.payload).get("parsed_cmd") or ()
    if paths := [step["path"] for step in steps if step.get("type") == "read" and "path" in step]:
        reply = hook.ask("after_tool", tool="read", paths=paths, cwd=hook.payload.get("cwd"))
        return on.context_answer(hook, context, reply.get("context", ""))
    return on.context_answer(hook, context)


_HANDLERS = {
    "SessionStart": on.start,
    "SubagentStart": on.start,
    "UserPromptSubmit": on.prompt,
    "PreToolUse": on.before_tool,
    "PostToolUse": _after_tool,
    "PreCompact": on.before_compaction,
    "Stop": on.finish,
    "Interrupt": on.end_turn,
}
_TOOLS = {"Bash": "bash", "apply_patch": "patch"}
_PATCHED_FILE = lazy_regex(r"^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.+)$", re.M)
_INSTRUCTION_BYTES = 32 << 10  # Codex drops whatever a project's files have beyond this


class Codex(HookHost):
    """It gets no `ask` capability: Codex takes that answer for a failed hook, and runs the call."""

    handlers = _HANDLERS
    tools = _TOOLS
    blocks_restricted_rewrites = True

    def project_folder(self, payload: Json) -> str | None:
        # A hook starts in the session's folder, while `cwd` is wherever the command is to run.
        return "." if os.path.isdir(Workspace.find().entries) else payload.get("cwd")

    def call_fields(self, payload: Json) -> Json:
        fields = super().call_fields(payload)
        if fields["tool"] == "patch":
            patch = fields["patch"] = fields["input"].get("command", "")
            fields["paths"] = [path.strip() for path in _PATCHED_FILE.findall(patch)]
        return fields

    def result_fields(self, payload: Json, tool: str) -> Json:
        response = payload.get("tool_response")
        text = response_text(response)
        if isinstance(response, dict) and response.get("isError"):
            return {"error": text or "The tool failed."}
        return {"output": text, "exit": _execution(payload).get("exit_code")}

    def rewrite_answer(self, payload: Json, command: str) -> Json:
        # Codex takes a new input only with `allow`, which skips none of its own checks: the new
        # command still meets its rules, its approval policy and its sandbox.
        updated = {**payload["tool_input"], "command": command}
        return event_answer(payload, permissionDecision="allow", updatedInput=updated)

    def denied_commands(self, root: Path) -> list[str]:
        return config.restricted_commands(root)

    def instruction_files(self, workspace: Workspace, read: Sequence[str]) -> list[Path]:
        """Return each AGENTS.md down to the project. Codex loads none on reading a file."""
        found, room = _guide_in(config.own_folder()), _INSTRUCTION_BYTES
        for folder in sorted(instruction_folders(workspace, ())):
            for guide in _guide_in(folder):
                room -= guide.stat().st_size
                found += [guide] if room >= 0 else []
        return found

    def wiring(self) -> "Wiring":
        from elf.hosts.codex.wiring import CodexWiring

        return CodexWiring(self)


def _execution(payload: Json) -> Json:
    """Return the transcript's record of a command that has ended. The event has no exit code."""
    call = payload.get("tool_use_id") if payload["tool_name"] == "Bash" else None
    for record in Transcript(payload).records_with(as_json_text(call)) if call else ():
        match record:
            case {"payload": {"item": {"id": id, "exit_code": int()} as item}} if id == call:
                return dict(item)
    return {}


def _guide_in(folder: Path) -> list[Path]:
    guides = (folder / name for name in ("AGENTS.override.md", "AGENTS.md"))
    return [guide for guide in guides if os.path.isfile(guide)][:1]
