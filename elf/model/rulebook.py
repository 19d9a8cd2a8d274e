"""The compiled entries and settings. Memories are left out, as there can be too many."""

from dataclasses import field

from elf.model.entries import Body, Entry, Guard, Heuristic, Rewrite, Rule
from elf.model.errors import Problem
from elf.model.frozen import frozen
from elf.model.settings import Settings


@frozen()
class Parsed:
    """The entries and problems of one file."""

    entries: tuple[Entry[Body], ...] = ()
    problems: tuple[Problem, ...] = ()


@frozen(kw_only=True)
class Rulebook:
    """The entries in force, the project's first: none disabled, replaced or out of scope."""

    settings: Settings = field(default_factory=Settings)
    rules: tuple[Entry[Rule], ...] = ()
    heuristics: tuple[Entry[Heuristic], ...] = ()
    guards: tuple[Entry[Guard], ...] = ()  # an id comes twice when HEAD's version differs
    rewrites: tuple[Entry[Rewrite], ...] = ()
    on_file: tuple[Entry[Body], ...] = ()  # all that the files hold, in force or not
    problems: tuple[Problem, ...] = ()
