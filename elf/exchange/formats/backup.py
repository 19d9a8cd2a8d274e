"""Read ELF's own backup. `elf.exchange.backup` writes and restores it."""

from collections.abc import Sequence
from pathlib import Path

from elf.exchange.reading import Reading
from elf.exchange.text import first_objects, json_objects
from elf.model.errors import ElfError

HEADER = {"type": "elf-backup", "format": 1}


def recognises(_path: Path, lines: Sequence[str]) -> bool:
    return any(item.get("type") == HEADER["type"] for item in first_objects(lines))


def read(reading: Reading, lines: Sequence[str]) -> None:
    report = reading.report
    items = dict(json_objects(lines, report))
    header = next(number for number, item in items.items() if item.get("type") == HEADER["type"])
    if items[header].get("format") != HEADER["format"]:
        raise ElfError("it is a backup from a newer ELF. Upgrade, then import it again")
    ends = [number for number, item in items.items() if item.get("type") == "end"]
    if not ends or items[ends[-1]].get("lines") != len(items):
        report.errors.append("the backup is truncated or has lost lines. The rest was restored")
    report.layout([header, *ends])
    reading.backed_up = [item for item in items.items() if item[0] not in (header, *ends)]
