"""Translate Claude Code's hook payloads into the fields of the engine's protocol."""

import re
from collections.abc import Iterator

from elf.hosts.base import Json

_TOOLS = {
    "Bash": "bash",
    "Read": "read",
    "Write": "write",
    "Edit": "edit",
    "MultiEdit": "edit",
    "NotebookEdit": "edit",
}
_OUTPUT_KEYS = ("stdout", "stderr", "file", "content", "text", "result")
_EXIT_CODE = re.compile(r"(?:Error: )?(?:Exit|Command exited with non-zero status) code (-?\d+)\s*")


def session_fields(payload: Json) -> Json:
    """Identify the session. A subagent has its own, since it does not share the context."""
    session = payload.get("session_id") or ""
    if agent := payload.get("agent_id"):
        name = payload.get("agent_type") or ""
        return {"session": f"{session}/{agent}", "parent": session, "agent": name}
    return {"session": session}


def call_fields(payload: Json) -> Json:
    name, given = payload.get("tool_name"), payload.get("tool_input") or {}
    tool = _TOOLS.get(str(name), name)
    path = given.get("file_path") or given.get("notebook_path")
    return {
        "call": payload.get("tool_use_id") or "",
        "tool": tool,
        "command": given.get("command", "") if tool == "bash" else "",
        "paths": [path] if isinstance(path, str) else [],
        "cwd": payload.get("cwd") or "",
    }


def success_fields(payload: Json) -> Json:
    fields, response = call_fields(payload), payload.get("tool_response")
    if fields["tool"] not in ("write", "edit"):  # these answer with the file's contents
        fields["output"] = "\n".join(_texts(response))
    if isinstance(response, dict) and response.get("interrupted"):
        fields["outcome"] = "interrupted"
    elif fields["tool"] == "bash" and not payload["tool_input"].get("run_in_background"):
        fields["exit"] = 0
    return fields | _duration(payload)


def failure_fields(payload: Json) -> Json:
    fields, error = call_fields(payload), str(payload.get("error") or "The tool failed.")
    if code := _EXIT_CODE.match(error):
        fields |= {"exit": int(code[1]), "output": error[code.end() :]}
    else:
        fields["error"] = error
    if payload.get("is_interrupt"):
        fields["outcome"] = "interrupted"
    return fields | _duration(payload)


def _duration(payload: Json) -> Json:
    duration = payload.get("duration_ms")
    return {"duration_ms": duration} if isinstance(duration, int | float) else {}


def _texts(response: object) -> Iterator[str]:
    """Yield the texts in a response, whichever of the tools' shapes it has."""
    if isinstance(response, str) and response:
        yield response
    elif isinstance(response, list):
        for part in response:
            yield from _texts(part)
    elif isinstance(response, dict):
        yield from _texts([response.get(key) for key in _OUTPUT_KEYS])
