"""Turn the faults of entries into problems, which have a file and a line."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from elf.model.entries import BUILTIN, GLOBAL, PROJECT, Body, Entry
from elf.model.errors import Fault, Problem
from elf.syntax.yaml.document import Document
from elf.syntax.yaml.reader import read_file, read_yaml

EntryFault = tuple[Entry[Body], Fault]


def located(
    faults: Iterable[EntryFault], root: Path, unsaved: Mapping[str, bytes] | None = None
) -> Iterator[Problem]:
    """Find each fault's line. The cache has no lines of keys, so its file is parsed again."""

    @cache
    def parts_by_line(file: str) -> dict[int, Document]:
        with suppress(OSError):
            document = read_yaml((unsaved or {}).get(file) or read_file(root / file), file)
            return {part.line: part for part in document.items}
        return {}

    for entry, fault in faults:
        line = entry.line
        on_disk = entry.origin in (PROJECT, GLOBAL, BUILTIN) and not entry.via
        if fault.keys and on_disk and (part := parts_by_line(entry.file).get(line)):
            line = part.nearest(*fault.keys).line
        is_named = fault.message.startswith(f"{entry.id} ")
        message = fault.message if is_named else f"{entry.id}: {fault.message}"
        yield Problem(entry.file, line, fault.code, message, fault.suggestion, fault.severity)
