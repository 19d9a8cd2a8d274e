"""Read a file's lines, clean their text, and parse JSON lines and times."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from elf.exchange.report import FileReport
from elf.model.errors import ElfError
from elf.privacy.invisible import invisible_characters, without_invisible
from elf.privacy.redaction import redact_document
from elf.syntax.encoding import decode, non_unicode_line

MAX_RULES_BYTES = 2_000_000
MAX_LOG_BYTES = 500_000_000

_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")
_BINARY = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f]")


def read_lines(path: Path, report: FileReport) -> list[str]:
    with path.open("rb") as file:
        limit = MAX_LOG_BYTES if file.read(1) == b"{" or ".jsonl" in path.name else MAX_RULES_BYTES
    if path.stat().st_size > limit:
        raise ElfError(f"it is larger than the limit of {limit // 10**6} MB")
    data = path.read_bytes()
    text = decode(data)
    if "\0" in text or len(_BINARY.findall(text, 0, 4096)) > 3 + min(len(text), 4096) // 50:
        raise ElfError("it is a binary file, not text")
    if line := non_unicode_line(data):
        report.note(
            f"Line {line} is not UTF-8, so the file was read as Windows-1252. "
            "If its text looks wrong, save the file as UTF-8 and import it again."
        )
    lines = text.removesuffix("\n").split("\n") if text else []
    report.total = len(lines)
    report.layout(number for number, line in enumerate(lines, 1) if not line.strip())
    return lines


def visible(text: str, report: FileReport, row: int | None = None) -> str:
    """Remove invisible and control characters, which could instruct a model unseen."""
    if found := invisible_characters(text):
        line, name = found[0]
        where = f"{report.unit} {row or line}"
        report.note(f"Invisible characters were removed, the first in {where}: {name}.")
    return _CONTROL.sub("", without_invisible(text) if found else text)


def redacted(text: str, report: FileReport, line: int) -> str:
    clean = redact_document(text)
    if clean != text:
        report.note(f"A secret or private text was redacted in or after {report.unit} {line}.")
    return clean


def json_objects(lines: Sequence[str], report: FileReport) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each line's number and object. Report a bad line, and go on."""
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            value = json.loads(line)
        except (ValueError, RecursionError):
            cut = ". Is the file truncated?" if number == len(lines) else ""
            report.fail(number, f"not valid JSON{cut}")
            continue
        if isinstance(value, dict):
            yield number, value
        else:
            report.fail(number, "not a JSON object")


def first_objects(lines: Sequence[str]) -> list[dict[str, Any]]:
    """Return the objects at the start of a log. A rotated one may begin in mid-line."""
    return [value for _, value in json_objects(lines[:20], FileReport(""))]


def epoch_seconds(value: object) -> float | None:
    """Parse an ISO time (UTC by default) or epoch seconds or milliseconds, or return None."""
    try:
        if re.fullmatch(r"\d{9,13}(\.\d*)?", text := str(value).strip()):
            at = float(text) / (1000 if float(text) > 1e11 else 1)
        else:
            moment = datetime.fromisoformat(text)
            at = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None
    return at if 0 <= at < 1e10 else None
