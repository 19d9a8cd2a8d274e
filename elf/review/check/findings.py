"""A finding about an entry, and the line of its file that it points to."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from elf.model.entries import BUILTIN, GLOBAL, PROJECT, Body, Entry
from elf.model.errors import KeyPath, Problem, Severity
from elf.syntax.yaml.document import Document
from elf.syntax.yaml.reader import read_file, read_yaml


@dataclass(frozen=True)
class Flaw:
    entry: Entry[Body]
    keys: KeyPath  # to the value at fault
    code: str
    message: str
    suggestion: str = ""
    severity: Severity = "error"


def located(
    flaws: Iterable[Flaw], root: Path, unsaved: Mapping[str, bytes] | None = None
) -> Iterator[Problem]:
    """The cache keeps no lines of keys, so the few files with a flaw are read again."""

    @cache
    def parts_by_line(file: str) -> dict[int, Document]:
        with suppress(OSError):
            document = read_yaml((unsaved or {}).get(file) or read_file(root / file), file)
            return {part.line: part for part in document.items}
        return {}

    for flaw in flaws:
        entry, line = flaw.entry, flaw.entry.line
        on_disk = entry.origin in (PROJECT, GLOBAL, BUILTIN) and not entry.via
        if flaw.keys and on_disk and (part := parts_by_line(entry.file).get(line)):
            line = part.nearest(*flaw.keys).line
        is_named = flaw.message.startswith(f"{entry.id} ")
        message = flaw.message if is_named else f"{entry.id}: {flaw.message}"
        yield Problem(entry.file, line, flaw.code, message, flaw.suggestion, flaw.severity)
