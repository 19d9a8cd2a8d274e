"""Add the entries of the projects that enclose a monorepo's package to the package's own.

Each project is compiled alone, under its own settings, so none can switch off another's guards.
"""

import posixpath
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from elf.compiler.sources import Compiled, SourceFile
from elf.model.entries import BUILTIN, GLOBAL, PROJECT, Entry, Kind
from elf.model.errors import Problem
from elf.model.rulebook import Parsed, Rulebook
from elf.workspace.paths import is_absolute

_Entries = tuple[Entry[Any], ...]


def combined(own: Compiled, others: Mapping[str, Compiled]) -> Compiled:
    """Return `own` with the entries of the `others`, which are keyed by base, outermost first."""
    book, watched = own.rulebook, dict(own.watched)
    for base, other in reversed([*others.items()]):
        book = _joined(book, other.rulebook, base)
        watched |= other.watched
    return Compiled(book, watched, {base: each.rulebook.settings for base, each in others.items()})


def adopted_file(file: SourceFile, base: str) -> SourceFile:
    """Return a file of the project at `base`, as the package sees it."""

    def load() -> Parsed:
        parsed = file.load()
        return Parsed(_adopted(parsed.entries, base), _problems(parsed.problems, base))

    origin = base if file.origin == PROJECT else f"{base}/{file.origin}"
    return replace(file, origin=origin, load=load)


def at_home(entry: Entry[Any]) -> Entry[Any]:
    """Return an entry of an enclosing project as that project sees it."""
    return replace(
        entry,
        name=entry.name.removeprefix(f"{entry.base}/"),
        origin=PROJECT if entry.origin == entry.base else entry.origin,
        file=entry.file.removeprefix(f"{posixpath.normpath(entry.base)}/"),
        base="",
    )


def _joined(inner: Rulebook, outer: Rulebook, base: str) -> Rulebook:
    taken = {entry.id.casefold(): entry.body for entry in (*inner.guards, *inner.on_file)}

    def added(entries: Iterable[Entry[Any]]) -> _Entries:
        """Adopt entries. One whose id the inner project uses for another gets the base in front."""
        return tuple(
            entry
            if taken.get(entry.id.casefold(), entry.body) == entry.body
            else replace(entry, name=f"{base}/{entry.name}")
            for entry in _adopted(entries, base)
        )

    settings, rules = inner.settings, inner.rules
    if outer.settings.system and (outer_rules := added(outer.rules)):
        # They come first, with their own budget, so the package's settings cannot leave them out.
        both = (*outer_rules, *(rules if settings.system else ()))
        rules = tuple({(rule.id, rule.body): rule for rule in both}.values())
        budget = max(settings.max_chars, outer.settings.max_chars)
        settings = replace(settings, system=True, max_chars=budget)
    # Memories are not in a rulebook: `disable` is applied to them as they are looked up.
    hidden = [id for id in outer.settings.disable if _is_memory(id) and not settings.disables(id)]
    return replace(
        inner,
        settings=replace(settings, disable=(*settings.disable, *hidden)),
        rules=rules,
        heuristics=inner.heuristics + added(outer.heuristics),
        guards=inner.guards + added(outer.guards),
        rewrites=inner.rewrites + added(outer.rewrites),
        on_file=inner.on_file + added(outer.on_file),
        problems=tuple(dict.fromkeys(inner.problems + _problems(outer.problems, base))),
    )


def _adopted(entries: Iterable[Entry[Any]], base: str) -> _Entries:
    """Mark entries with their base. The global and built-in ones are the package's already."""
    return tuple(
        replace(
            entry,
            origin=base if entry.origin == PROJECT else entry.origin,
            file=_moved(entry.file, base),
            base=base,
        )
        for entry in entries
        if entry.origin not in (GLOBAL, BUILTIN)
    )


def _problems(problems: Iterable[Problem], base: str) -> tuple[Problem, ...]:
    return tuple(replace(problem, file=_moved(problem.file, base)) for problem in problems)


def _moved(file: str, base: str) -> str:
    """Put the base before a path from the project root, but not before a source's or a variable."""
    is_relative = not (is_absolute(file) or ":" in file or file.startswith(("ELF_", "--")))
    return posixpath.normpath(f"{base}/{file}") if is_relative else file


def _is_memory(id: str) -> bool:
    return Kind.of_name(id.rpartition(":")[2]) is Kind.MEMORY
