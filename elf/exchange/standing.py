"""How imported entries stand to their sources, and what that leaves to deliver."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import field, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from elf.model.entries import Entry
from elf.model.frozen import frozen
from elf.model.rulebook import Rulebook
from elf.workspace.stamps import StampCheck

EntryT = TypeVar("EntryT", bound=Entry[Any])


class Withheld(NamedTuple):
    id: str
    source: str
    project: Path  # in a monorepo, perhaps one above this


@frozen()
class Standing:
    """What the sources say of imported entries, each known by the path of its file."""

    watched: Mapping[str, str] = field(default_factory=dict)  # the stamps that this rests on
    positions: Mapping[str, int] = field(default_factory=dict)  # in their sources
    withheld: Mapping[str, Withheld] = field(default_factory=dict)

    @classmethod
    def joined(cls, parts: Sequence["Standing"]) -> "Standing":
        return cls(
            {path: seen for part in parts for path, seen in part.watched.items()},
            {file: place for part in parts for file, place in part.positions.items()},
            {file: held for part in parts for file, held in part.withheld.items()},
        )

    def is_fresh(self) -> bool:
        return StampCheck(self.watched).is_intact()

    def withholds(self, entry: Entry[Any], root: Path) -> bool:
        return bool(self.withheld) and not entry.via and _path(entry, root) in self.withheld

    def arranged(self, entries: Iterable[EntryT], root: Path) -> tuple[EntryT, ...]:
        """Return the entries to deliver: those written for ELF, and then each source's in order."""

        def place(entry: EntryT) -> tuple[str, str, int]:
            if not entry.imported_from:
                return "", "", 0
            return entry.imported_from, entry.origin, self.positions.get(_path(entry, root), 0)

        return tuple(sorted((e for e in entries if not self.withholds(e, root)), key=place))

    def applied_to(self, book: Rulebook, root: Path) -> Rulebook:
        return replace(
            book,
            rules=self.arranged(book.rules, root),
            heuristics=self.arranged(book.heuristics, root),
        )


def _path(entry: Entry[Any], root: Path) -> str:
    return os.path.normpath(os.path.join(root, entry.file))
