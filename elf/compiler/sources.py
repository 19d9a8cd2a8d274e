"""The compiler's inputs and output, with the stamps that say when the output is stale."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from elf.model.entries import Kind
from elf.model.rulebook import Parsed, Rulebook
from elf.workspace.stamps import stamp

SMALL_KINDS = (Kind.RULE, Kind.HEURISTIC, Kind.GUARD, Kind.REWRITE)  # all but memories


@dataclass(frozen=True, kw_only=True)
class SourceFile:
    """A file of entries, on disk or in git."""

    origin: str
    name: str  # below the entries folder: "rules/money.yaml"
    stamp: str  # changes whenever what `load` gives would
    load: Callable[[], Parsed]  # slow, so only called for a new stamp


@dataclass(frozen=True)
class Inputs:
    """The stamps of what a rulebook is made from."""

    listings: Mapping[str, Mapping[str, str]]  # by origin
    config: tuple[str, ...]
    head: tuple[str, ...]


@dataclass(frozen=True)
class Compiled:
    rulebook: Rulebook
    watched: Mapping[str, str]  # further files that it depends on, such as a followed branch

    def is_fresh(self) -> bool:
        return all(stamp(path) == seen for path, seen in self.watched.items())
