"""Tell what a file is, and hand it to its reader."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from elf.exchange.backup import is_header, read_backup
from elf.exchange.formats import plugins, terraphim
from elf.exchange.formats.hookify import read_hookify
from elf.exchange.formats.instructions import read_instructions
from elf.exchange.formats.table import Format, Place, format_by_name
from elf.exchange.memory_files import is_exported
from elf.exchange.pieces import Reading
from elf.exchange.text import MAX_LOG_BYTES, MAX_RULES_BYTES, read_lines, visible
from elf.model.errors import ElfError
from elf.store.opencode_elf import SQLITE_MAGIC

_LOG_READERS: dict[Format, Callable[[Reading, Sequence[str]], None]] = {
    Format.BACKUP: read_backup,
    Format.OBSERVATIONS: plugins.read_observations,
}
_TEXT_READERS: dict[Format, Callable[[Reading, Sequence[str]], None]] = {
    Format.HOOKIFY: read_hookify,
    Format.TERRAPHIM: terraphim.read_learning,
    Format.THESAURUS: terraphim.read_concept,
}
_UNKNOWN = (
    "its format is unknown. ELF imports Markdown rules, opencode-elf's memory.db, "
    "observations.jsonl, Terraphim's files and its own JSONL backups"
)


def read(reading: Reading) -> None:
    """Fill in `reading`. Raises if the file as a whole cannot be used."""
    path, place, report = reading.source.path, reading.source.place, reading.report
    if not path.is_file():
        raise ElfError("it is a broken link, or not a regular file")
    with path.open("rb") as file:
        head = file.read(len(SQLITE_MAGIC))
    if head == SQLITE_MAGIC or path.suffix == ".db":
        _settle(reading, Place(Format.OPENCODE_ELF))
        plugins.read_memory_db(reading)
        return
    is_log = head.startswith(b"{") or ".jsonl" in path.name
    lines = read_lines(path, report, MAX_LOG_BYTES if is_log else MAX_RULES_BYTES)
    if not any(map(str.strip, lines)):
        report.account_for_rest("skipped", "the file is empty")
    elif is_exported(lines):
        report.account_for_rest("skipped", "written by `elf export`, from a memory that ELF has")
    elif (place := _settle(reading, place or _recognise(path, lines))).format in _LOG_READERS:
        _LOG_READERS[place.format](reading, lines)
    else:
        lines = visible("\n".join(lines), report).split("\n")
        report.layout(number for number, line in enumerate(lines, 1) if not line.strip())
        if place.format in _TEXT_READERS:
            _TEXT_READERS[place.format](reading, lines)
        else:
            read_instructions(reading, place, lines)


def _settle(reading: Reading, place: Place) -> Place:
    reading.source = replace(reading.source, place=place)
    reading.report.format = place.format
    return place


def _recognise(path: Path, lines: Sequence[str]) -> Place:
    """For a file that is not where any tool looks."""
    if format_ := format_by_name(path.name) or _log_format(lines):
        return Place(format_)
    if path.suffix.lower() not in (".md", ".markdown", ".txt"):
        raise ElfError(_UNKNOWN)
    if terraphim.is_learning(lines):
        return Place(Format.TERRAPHIM)
    return Place(Format.THESAURUS if terraphim.is_concept(lines) else Format.MARKDOWN)


def _log_format(lines: Sequence[str]) -> Format | None:
    for line in lines[:20]:  # a rotated log may begin in mid-line
        try:
            values = json.loads(line)
        except (ValueError, RecursionError):
            continue
        if isinstance(values, dict) and is_header(values):
            return Format.BACKUP
        if isinstance(values, dict) and plugins.is_observation(values):
            return Format.OBSERVATIONS
    return None
