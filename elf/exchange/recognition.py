"""Identify a file's format by its location, name or content, and run that format's reader."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from elf.exchange.exported import is_exported
from elf.exchange.formats.table import FORMATS, TITLES
from elf.exchange.reading import Format, Place, Reading
from elf.exchange.text import read_lines, visible
from elf.model.errors import ElfError

_LOCATIONS = [(each, *location) for each in FORMATS for location in each.locations.items()]
_CHOICES = "|".join(
    f"(?P<row{index}>{re.escape(folder and folder + '/')}(?:{below}))"
    for index, (_, folder, below) in enumerate(_LOCATIONS)
)
# The governed folder comes first. The shortest wins, so that .ruler/AGENTS.md is Ruler's.
_PLACE = re.compile(f"(?P<folder>(?:[^/]*/)*?)(?:{_CHOICES})", re.I)
TOOL_FOLDERS = frozenset(folder for _, folder, _ in _LOCATIONS if folder.startswith("."))


def usual_place(name: str) -> Place | None:
    """Return the format and governed folder of a path that lies where some tool looks."""
    found = _PLACE.fullmatch(name)
    if not found or not found.lastgroup:
        return None
    place = Place(_LOCATIONS[int(found.lastgroup[3:])][0], found["folder"].rstrip("/"))
    is_page = place.format.is_capitalised and PurePosixPath(name).name.islower()
    return None if is_page and place.folder else place


def format_by_name(name: str) -> Format | None:
    return next((each for each in FORMATS if re.fullmatch(each.file_name, name, re.I)), None)


def read(reading: Reading) -> None:
    """Fill in `reading`. Raise if the file as a whole cannot be used."""
    path, report = reading.source.path, reading.report
    if not path.is_file():
        raise ElfError("it is a broken link, or not a regular file")
    if database := _by_content(path, (), database=True):
        _read_as(Place(database), reading, ())
        return
    lines = read_lines(path, report)
    if not any(map(str.strip, lines)):
        report.account_for_rest("skipped", "the file is empty")
    elif is_exported(lines):
        report.account_for_rest("skipped", "written by `elf export`, from a memory that ELF has")
    elif place := reading.source.place:
        _read_as(place, reading, lines)
    elif format_ := format_by_name(path.name) or _by_content(path, lines, database=False):
        _read_as(Place(format_), reading, lines)
    else:
        raise ElfError(f"its format is unknown. ELF imports these: {TITLES}")


def _by_content(path: Path, lines: Sequence[str], *, database: bool) -> Format | None:
    formats = (each for each in FORMATS if (each.content == "database") == database)
    return next(
        (each for each in formats if each.recognises and each.recognises(path, lines)), None
    )


def _read_as(place: Place, reading: Reading, lines: Sequence[str]) -> None:
    reading.source, report = replace(reading.source, place=place), reading.report
    report.format = place.format.name
    if place.format.content == "text":
        lines = visible("\n".join(lines), report).split("\n")
        report.layout(number for number, line in enumerate(lines, 1) if not line.strip())
    place.format.read(reading, lines)
