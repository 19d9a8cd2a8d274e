"""Read and write observations as JSON lines, in opencode-learning's format."""

import json
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from elf.learning.capture.excerpts import command_excerpt, message_excerpt
from elf.model.errors import ElfError
from elf.model.learnings import Observation
from elf.model.text import encodable
from elf.privacy.redaction import redact
from elf.workspace.files import private_file, write_atomically
from elf.workspace.paths import expanded

ROTATE_AT_BYTES = 10 * 1024 * 1024
_STATES = {"tool_call_start": "started", "block": "blocked", "rewrite": "rewritten"}
_ENDINGS = {True: "ok", False: "failed", None: "ended"}
_TOTALS = ("tool_count", "files_modified", "observations_dropped")


def timestamp(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def local_time(at: float | str) -> str:
    """Format a time, or a `timestamp`, for the person: in their zone, as days are counted."""
    when = datetime.fromisoformat(at) if isinstance(at, str) else datetime.fromtimestamp(at, UTC)
    return when.astimezone().strftime("%Y-%m-%d %H:%M:%S")


def to_line(seen: Observation) -> dict[str, Any]:
    line: dict[str, Any] = {
        "ts": timestamp(seen.at),
        "type": seen.type,
        "session": seen.session,
        "source": seen.host or "elf",
    }
    duration = None if seen.duration_ms is None else round(seen.duration_ms)
    if seen.type == "user_message":
        line |= {"agent": seen.agent, "parent": seen.parent or None, "text": seen.text}
    elif seen.type == "session_end":
        line |= {"duration_ms": duration}
    elif seen.tool:
        args = {"command": seen.text, "paths": list(seen.paths), "cwd": seen.cwd}
        line |= {"agent": seen.agent, "tool": seen.tool, "call_id": seen.call}
        line["args"] = {name: value for name, value in args.items() if value}
    if seen.type == "tool_call_end":
        line |= {"success": seen.success, "duration_ms": duration, "exit": seen.exit_code}
        line |= {"error": seen.error} if seen.error else {}
    return {**line, **seen.details}


def from_line(line: Mapping[str, Any]) -> Observation:
    """Parse and redact a line, dropping what ELF would not have kept. Raises ValueError."""
    if not all(isinstance(line.get(key), str) for key in ("ts", "type")):
        raise ValueError("an observation needs a `ts` and a `type`")
    when = datetime.fromisoformat(line["ts"])
    args = line["args"] if isinstance(line.get("args"), dict) else {}
    paths = args["paths"] if isinstance(args.get("paths"), list) else [args.get("filePath")]
    if line["type"] == "user_message":
        text = _message(_text(line.get("text")))
    else:
        text = command_excerpt(_text(args.get("command")))
    names = {name: name for name in ("session", "type", "agent", "parent", "tool")}
    names |= {"host": "source", "call": "call_id"}
    texts: dict[str, Any] = {field: redact(_text(line.get(key))) for field, key in names.items()}
    return Observation(
        at=when.replace(tzinfo=when.tzinfo or UTC).timestamp(),
        text=text,
        paths=tuple(redact(_text(path)) for path in paths if isinstance(path, str)),
        success=line["success"] if isinstance(line.get("success"), bool) else None,
        duration_ms=_number(line.get("duration_ms")),
        details={key: line[key] for key in _TOTALS if _number(line.get(key)) is not None},
        **texts,
    )


def summary(seen: Observation) -> str:
    """Describe one observation, for a person or a language model."""
    if seen.type == "user_message":
        return f"{'subagent was told' if seen.parent else 'user'}: {seen.text}"
    if seen.type == "session_end":
        return f"turn ended after {seen.details.get('tool_count', 0)} tool calls"
    if not seen.tool:
        return seen.type
    state = _STATES.get(seen.type) or seen.details.get("outcome") or _ENDINGS[seen.success]
    called = seen.text or ", ".join(seen.paths)
    line = f"{seen.tool} {state}: {called}" if called else f"{seen.tool} {state}"
    return f"{line}\n{seen.error}" if seen.error else line


def encoded(seen: Observation) -> bytes:
    return json.dumps(to_line(seen), ensure_ascii=False).encode() + b"\n"


def append(file: Path, seen: Observation) -> None:
    try:
        if file.exists() and file.stat().st_size >= ROTATE_AT_BYTES:
            file.replace(_rotated(file))
        with private_file(file).open("ab", buffering=0) as opened:  # one write, so lines never mix
            opened.write(encoded(seen))
    except OSError as error:
        raise ElfError(f"ELF cannot write its observations_file: {error}.") from error


def drop_lines(file: Path, unwanted: Callable[[bytes], bool]) -> None:
    for path in filter(Path.is_file, (file, _rotated(file))):
        lines = path.read_bytes().splitlines(keepends=True)
        kept = [line for line in lines if not unwanted(line)]
        if len(kept) < len(lines):
            write_atomically(path, b"".join(kept), mode=0o600)


def file_named(setting: str, root: Path) -> Path:
    return root / expanded(setting)


def _rotated(file: Path) -> Path:
    return file.with_name(f"{file.name}.1")


def _message(text: str) -> str:
    is_cut_already = text.endswith(" more>") and len(text) < 130
    return redact(text) if is_cut_already else message_excerpt(text)


def _text(value: object) -> str:
    return encodable(value) if isinstance(value, str) else ""


def _number(value: object) -> float | None:
    return value if isinstance(value, int | float) and abs(value) < 2**53 else None
