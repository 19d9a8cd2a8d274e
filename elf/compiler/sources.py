"""The compiler's inputs and output, with the stamps that say when the output is stale."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import field

from elf.model.entries import Kind
from elf.model.errors import Problem
from elf.model.frozen import frozen
from elf.model.rulebook import Parsed, Rulebook
from elf.model.settings import Settings
from elf.workspace.stamps import stamp

SMALL_KINDS = (Kind.RULE, Kind.HEURISTIC, Kind.GUARD, Kind.REWRITE)  # all but memories


@frozen(kw_only=True)
class SourceFile:
    """A file of entries, on disk or in git."""

    origin: str
    name: str  # below the entries folder: "rules/money.yaml"
    stamp: str  # changes whenever what `load` gives would
    load: Callable[[], Parsed]  # slow, so only called for a new stamp


@frozen()
class Inputs:
    """The stamps of what a rulebook is made from."""

    listings: Mapping[str, Mapping[str, str]]  # by origin
    config: tuple[str, ...]
    head: tuple[str, ...]


@frozen()
class Compiled:
    rulebook: Rulebook
    watched: Mapping[str, str]  # further files that it depends on, such as a followed branch
    others: Mapping[str, Settings] = field(default_factory=dict)  # of enclosing projects, by base

    def is_fresh(self) -> bool:
        return all(stamp(path) == seen for path, seen in self.watched.items())


def any_unread(problems: Iterable[Problem]) -> bool:
    """Return whether a file or git could not be read. That may pass, so it is never cached."""
    return any(problem.code in ("unreadable", "git-unreadable") for problem in problems)
