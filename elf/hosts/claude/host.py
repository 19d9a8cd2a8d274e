"""Claude Code's events, payloads and answers."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from elf.hosts import hook_handlers as on
from elf.hosts.base import Json
from elf.hosts.claude import config
from elf.hosts.hook_host import Hook, HookHost, event_answer, response_text, tool_input
from elf.model.regex import lazy_regex
from elf.workspace.project import Workspace

if TYPE_CHECKING:
    from elf.hosts.wiring import Wiring


def _before_skill_command(hook: Hook) -> Json:
    return on.before_tool(hook, denied=["*"])  # Claude Code would not apply a rewrite


_HANDLERS = {
    "SessionStart": on.start,
    "SubagentStart": on.start,
    "UserPromptSubmit": on.prompt,
    "PreToolUse": on.before_tool,
    "PreSkillShellCommand": _before_skill_command,
    "PostToolUse": on.after_tool,
    "PostToolUseFailure": on.after_tool,
    "PreCompact": on.before_compaction,
    "Stop": on.finish,
    "StopFailure": on.end_turn,
}
_TOOLS = {
    **dict.fromkeys(("Bash", "PowerShell", "Monitor"), "bash"),
    **dict.fromkeys(("Edit", "MultiEdit", "NotebookEdit"), "edit"),
    "Read": "read",
    "Write": "write",
}
_PERSONS_SOURCES = (None, "user", "sdk")  # the others are notifications and wake-ups
_EXIT_CODE = lazy_regex(r"(?:Error: )?(?:Exit|Command exited with non-zero status) code (-?\d+)\s*")


class ClaudeCode(HookHost):
    max_chars = 10_000  # it replaces any longer string with a file's path
    handlers = _HANDLERS
    tools = _TOOLS
    silent_events = ("PreCompact",)

    def capabilities_in(self, payload: Json) -> tuple[str, ...]:
        # In the other permission modes, a hook's `ask` has been reported to run without a dialog.
        can_ask = payload.get("permission_mode") == "default"
        is_tool = payload["hook_event_name"] == "PreToolUse"
        return ("ask", "finish") if can_ask and is_tool else ("finish",)

    def project_folder(self, payload: Json) -> str | None:
        return os.environ.get("CLAUDE_PROJECT_DIR") or payload.get("cwd")

    def prompt_fields(self, payload: Json) -> Json:
        fields = super().prompt_fields(payload)
        is_notification = fields["text"].startswith("<task-notification>")
        if is_notification or payload.get("source") not in _PERSONS_SOURCES:
            fields["source"] = "system"
        return fields

    def call_fields(self, payload: Json) -> Json:
        fields = super().call_fields(payload)
        # On Windows too, its other tools run their commands in Git Bash.
        fields["shell"] = "powershell" if payload["tool_name"] == "PowerShell" else "bash"
        if fields["tool"] in ("write", "edit") and fields["paths"]:
            fields["edits"] = _edits(fields["paths"][0], fields["input"])
        return fields

    def result_fields(self, payload: Json, tool: str) -> Json:
        failed = payload["hook_event_name"] == "PostToolUseFailure"
        fields = _failure(payload) if failed else _success(payload, tool)
        duration = payload.get("duration_ms")
        return fields | ({"duration_ms": duration} if isinstance(duration, int | float) else {})

    def rewrite_answer(self, payload: Json, command: str) -> Json:
        # No decision: `allow` would skip the permission prompt, and `ask` fails when unattended.
        return event_answer(payload, updatedInput={**payload["tool_input"], "command": command})

    def denied_commands(self, root: Path) -> list[str]:
        return config.restricted_commands(root)

    def instruction_files(self, workspace: Workspace, read: Sequence[str]) -> list[Path]:
        from elf.hosts.claude.instructions import instruction_files

        return instruction_files(workspace, read)

    def wiring(self) -> "Wiring":
        from elf.hosts.claude.wiring import ClaudeWiring

        return ClaudeWiring(self)


def _edits(path: str, given: Json) -> list[Json]:
    if "content" in given:
        return [{"path": path, "content": given["content"]}]
    if "new_source" in given:  # a notebook's cell, whose old text the call does not give
        return [{"path": path, "old": "", "new": given["new_source"]}]
    return [
        {
            "path": path,
            "old": edit.get("old_string", ""),
            "new": edit["new_string"],
            "all": bool(edit.get("replace_all")),
        }
        for edit in given.get("edits") or [given]
        if "new_string" in edit
    ]


def _success(payload: Json, tool: str) -> Json:
    response = payload.get("tool_response")
    fields: Json = {"output": response_text(response)}
    details = response if isinstance(response, dict) else {}
    is_running = (
        payload["tool_name"] == "Monitor"
        or tool_input(payload).get("run_in_background")
        or details.get("backgroundTaskId")  # a command that times out moves to the background
    )
    if details.get("interrupted"):
        fields["outcome"] = "interrupted"
    elif tool == "bash" and not is_running:
        fields["exit"] = 0
    return fields


def _failure(payload: Json) -> Json:
    error = str(payload.get("error") or "The tool failed.")
    code = _EXIT_CODE.match(error)
    fields: Json = (
        {"exit": int(code[1]), "output": error[code.end() :]} if code else {"error": error}
    )
    if payload.get("is_interrupt"):
        fields["outcome"] = "interrupted"
    return fields
