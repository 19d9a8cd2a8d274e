"""Gemini CLI's events, payloads and answers, and the instruction files that it loads by itself."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from elf.hosts import hook_handlers as on
from elf.hosts.base import Json, instruction_folders
from elf.hosts.gemini import config
from elf.hosts.hook_host import Hook, HookHost, event_answer, response_text, tool_input
from elf.hosts.transcript import Transcript, as_json_text
from elf.model.hashing import blake2b
from elf.model.regex import lazy_regex
from elf.workspace.project import Workspace

if TYPE_CHECKING:
    from elf.hosts.wiring import Wiring

_TOOLS = {
    "run_shell_command": "bash",
    "read_file": "read",
    "write_file": "write",
    "replace": "edit",
    "grep_search": "grep",
}
_CALL_ID = "elf_call"  # an argument that ELF adds to a rewritten call, to know its result
_SUMMARY_END = b'</state_snapshot>"}]'
# What Gemini CLI puts around the person's words: hooks' context, and the files named with @.
_ATTACHED = lazy_regex(
    r"<hook_context>.*?</hook_context>|--- Content from referenced files ---.*", re.S
)
# How the prompts begin that it writes itself. A steering update may be a background job's output.
_HOSTS_PROMPTS = (
    "User steering update:\n<user_input>",
    "[Background command completed",
    "[System: You ",
)
_WRAPPER = lazy_regex(r"\A<untrusted_context>\n|\n</untrusted_context>\Z")
_FINISHED_COMMAND = lazy_regex(
    r"Output: (?:\(empty\)|(?P<output>.*?))(?:\nExit Code: (?P<exit>-?\d+))?"
    r"(?P<signal>\nSignal: \w+)?(?:\nBackground PIDs: [\d, ]+)?(?:\nProcess Group PGID: \d+)?",
    re.S,
)


def _rules_after_compaction(hook: Hook) -> str:
    """Return the golden rules if a summary has replaced them, and start the session's list anew.

    No event tells of a compaction: PreCompress fires before every request to the model.
    """
    transcript = Transcript(hook.payload)
    if (summary := transcript.last(_SUMMARY_END)) < 0:
        return ""
    rules = str(hook.ask("system").get("context", ""))
    if transcript.last(as_json_text(hook.host.as_delivered(rules or "<elf-"))) > summary:
        return ""
    hook.ask("compacted")
    return rules


def _prompt(hook: Hook) -> Json:
    return on.context_answer(hook, _rules_after_compaction(hook), on.prompt_context(hook))


def _after_tool(hook: Hook) -> Json:
    return on.context_answer(hook, _rules_after_compaction(hook), on.result_context(hook))


_HANDLERS = {
    "SessionStart": on.start,
    "BeforeAgent": _prompt,
    "BeforeTool": on.before_tool,
    "AfterTool": _after_tool,
    "AfterAgent": on.finish,
}


class GeminiCli(HookHost):
    """It gets no `ask` capability: that answer overrides a `deny` policy, and hangs unattended."""

    handlers = _HANDLERS
    tools = _TOOLS
    blocks_restricted_rewrites = True

    def as_delivered(self, context: str) -> str:
        return context.replace("<", "&lt;").replace(">", "&gt;")

    def prompt_fields(self, payload: Json) -> Json:
        fields = super().prompt_fields({"prompt": _ATTACHED.sub("", payload.get("prompt") or "")})
        if fields["text"].startswith(_HOSTS_PROMPTS):
            fields["source"] = "system"
        return fields

    def call_fields(self, payload: Json) -> Json:
        fields: Json = super().call_fields(payload) | {"call": _call_id(payload)}
        tool, given = fields["tool"], fields["input"]
        if tool == "bash" and given.get("dir_path"):
            fields["cwd"] = os.path.join(fields["cwd"], given["dir_path"])
        elif tool == "write":
            fields["edits"] = [
                {"path": path, "content": given.get("content", "")} for path in fields["paths"]
            ]
        elif tool == "edit":
            change = {
                "old": given.get("old_string", ""),
                "new": given.get("new_string", ""),
                "all": bool(given.get("allow_multiple")),
            }
            fields["edits"] = [{"path": path, **change} for path in fields["paths"]]
        return fields

    def result_fields(self, payload: Json, tool: str) -> Json:
        response = payload.get("tool_response") or {}
        text = _WRAPPER.sub("", response_text(response.get("llmContent")))
        if tool == "bash" and text.startswith("Command was cancelled by user"):
            return {"outcome": "interrupted"}
        finished = _FINISHED_COMMAND.fullmatch(text) if tool == "bash" else None
        printed = str(response.get("returnDisplay")).rstrip()
        if finished and finished["exit"]:
            if printed == f"{finished['output']}\nExit Code: {finished['exit']}":  # its own line
                return {"output": printed, "exit": 0}
            return {"output": finished["output"] or "", "exit": int(finished["exit"])}
        if error := response.get("error"):
            return {"error": str(error.get("message") if isinstance(error, dict) else error)}
        if finished and not finished["signal"]:
            return {"output": finished["output"] or "", "exit": 0}
        return {"output": text}

    def stop_answer(self, payload: Json, decision: str, reason: str) -> Json:
        return {"decision": "deny", "reason": reason}

    def rewrite_answer(self, payload: Json, command: str) -> Json:
        changed = {"command": command, _CALL_ID: _call_id(payload)}
        return event_answer(payload, tool_input=payload["tool_input"] | changed)

    def denied_commands(self, root: Path) -> list[str]:
        return config.restricted_commands(root)

    def instruction_files(self, workspace: Workspace, read: Sequence[str]) -> list[Path]:
        from elf.hosts.instructions import with_includes

        folders = (config.own_folder(), *instruction_folders(workspace, read))
        names = config.instruction_names(workspace.root)
        return with_includes([folder / name for folder in folders for name in names], workspace.top)

    def wiring(self) -> "Wiring":
        from elf.hosts.gemini.wiring import GeminiWiring

        return GeminiWiring(self)


def _call_id(payload: Json) -> str:
    """Make an id that a call and its result share, since Gemini CLI gives them none."""
    given = tool_input(payload)
    call = json.dumps([payload["tool_name"], given], sort_keys=True)
    return str(given.get(_CALL_ID) or blake2b(call.encode(), digest_size=8).hexdigest())
