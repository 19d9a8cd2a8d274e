"""Read the memory.db of the opencode-elf plugin."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from elf.exchange.patterns import from_javascript
from elf.exchange.reading import ALWAYS, Activation, ImportedLesson, Passage, Reading, Record
from elf.exchange.report import FileReport
from elf.exchange.text import epoch_seconds, redacted, visible
from elf.model.entries import When
from elf.policy.regexes import error_in
from elf.privacy.redaction import is_wholly_private, redact
from elf.store.opencode_elf import SQLITE_MAGIC, read_rows
from elf.syntax.encoding import decode


def recognises(path: Path, _lines: Sequence[str]) -> bool:
    with path.open("rb") as file:
        return path.suffix == ".db" or file.read(len(SQLITE_MAGIC)) == SQLITE_MAGIC


def read(reading: Reading, _lines: Sequence[str]) -> None:
    report = reading.report
    rows = read_rows(reading.source.path)
    report.unit, report.total = "row", len(rows)
    for number, (table, row) in enumerate(rows, 1):
        text = _text(row, "suggestion" if table == "heuristics" else "content")
        if not text or is_wholly_private(text):
            report.account([number], "skipped", "it is empty, or wholly private")
            continue
        text = redacted(visible(text, report, number), report, number)
        if table == "learnings":
            failed = _text(row, "category").lower() == "failure"
            at = epoch_seconds(row.get("created_at"))
            lesson = ImportedLesson(kind="failure" if failed else "success", text=text, at=at)
            reading.records.append(Record([number], lesson))
            continue
        is_rule = table == "golden_rules"
        activation = ALWAYS if is_rule else _on_prompt(_text(row, "pattern"), number, report)
        key = f"{table} {row.get('id', number)}"
        title = " ".join(text.split()[:6])
        reading.passages.append(Passage(key, title, text, [number], activation=activation))


def _text(row: Mapping[str, Any], column: str) -> str:
    value = row.get(column)
    text = decode(value) if isinstance(value, bytes) else str(value or "")
    return text.replace("\r\n", "\n").strip()


def _on_prompt(written: str, row: int, report: FileReport) -> Activation:
    pattern = from_javascript(written)
    if redact(pattern) != pattern:
        cause = "it holds what looks like a secret"
    elif not pattern:
        cause = "it is empty"
    elif error := error_in(pattern):
        cause = f"RE2 refuses it ({error})"
    else:
        return Activation(when=(When(prompt=(visible(pattern, report, row),)),))
    report.note(
        f"The pattern `{redact(written)}` in row {row} cannot be used: {cause}. "
        "Its advice is recalled by relevance instead."
    )
    return Activation()
