"""Read the stores of the opencode-elf and opencode-learning plugins."""

from collections.abc import Mapping, Sequence
from typing import Any

from elf.exchange.formats.activation import ALWAYS, Activation
from elf.exchange.formats.patterns import from_javascript
from elf.exchange.pieces import Lesson, Piece, Reading, Record
from elf.exchange.report import FileReport
from elf.exchange.text import json_objects, redacted, seconds, visible
from elf.learning.capture.log import from_line, timestamp
from elf.model.entries import When
from elf.policy.regexes import error_in
from elf.privacy.redaction import is_wholly_private, redact
from elf.store.opencode_elf import read_rows

_OBSERVED = ("user_message", "tool_call_start", "tool_call_end", "compaction", "session_end")
_OBSERVED_BY_ELF = ("block", "rewrite")


def read_memory_db(reading: Reading) -> None:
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
            at = seconds(row.get("created_at"))
            lesson = Lesson(kind="failure" if failed else "success", text=text, at=at)
            reading.records.append(Record([number], lesson))
            continue
        is_rule = table == "golden_rules"
        activation = ALWAYS if is_rule else _on_prompt(_text(row, "pattern"), number, report)
        key = f"{table} {row.get('id', number)}"
        title = " ".join(text.split()[:6])
        reading.pieces.append(
            Piece(key=key, title=title, text=text, activation=activation, lines=[number])
        )


def _text(row: Mapping[str, Any], column: str) -> str:
    value = row.get(column)
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value or "")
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


def is_observation(values: Mapping[str, Any]) -> bool:
    return "ts" in values and "type" in values


def read_observations(reading: Reading, lines: Sequence[str]) -> None:
    report = reading.report
    for number, values in json_objects(lines, report):
        at = seconds(values.get("ts"))
        if at is None or not is_observation(values):
            report.fail(number, "not an observation: it needs a `type`, and a time in `ts`")
        elif values["type"] not in (*_OBSERVED, *_OBSERVED_BY_ELF):
            report.account([number], "skipped", "a type of observation that ELF does not know")
        else:
            reading.records.append(Record([number], from_line({**values, "ts": timestamp(at)})))
