"""Read the observations.jsonl of the opencode-learning plugin."""

from collections.abc import Sequence
from pathlib import Path

from elf.exchange.reading import Reading, Record
from elf.exchange.text import epoch_seconds, first_objects, json_objects
from elf.learning.capture.log import from_line, timestamp

_OBSERVED = ("user_message", "tool_call_start", "tool_call_end", "compaction", "session_end")
_OBSERVED_BY_ELF = ("block", "rewrite")


def recognises(_path: Path, lines: Sequence[str]) -> bool:
    return any("ts" in values and "type" in values for values in first_objects(lines))


def read(reading: Reading, lines: Sequence[str]) -> None:
    report = reading.report
    for number, values in json_objects(lines, report):
        at = epoch_seconds(values.get("ts"))
        if at is None or "type" not in values:
            report.fail(number, "not an observation: it needs a `type`, and a time in `ts`")
        elif values["type"] not in (*_OBSERVED, *_OBSERVED_BY_ELF):
            report.account([number], "skipped", "a type of observation that ELF does not know")
        else:
            reading.records.append(Record([number], from_line({**values, "ts": timestamp(at)})))
