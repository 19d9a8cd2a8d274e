"""`elf check`: run every check on the entries, the settings and their files."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from elf.compiler.catalog import Catalog
from elf.compiler.freshness import Freshness
from elf.model.entries import BUILTIN, PROJECT, Body, Entry
from elf.model.errors import Fault, Problem
from elf.model.progress import Progress
from elf.model.rulebook import Rulebook
from elf.policy.budget import fit_rules, rules_size
from elf.review.check.examples import blocked_advice, failed_examples, failed_recall
from elf.review.check.files import file_problems
from elf.review.check.locating import EntryFault, located
from elf.review.check.references import (
    duplicate_ids,
    unknown_disabled,
    unknown_superseded,
    unmatched_globs,
)
from elf.review.check.rewrites import rewrite_faults
from elf.review.check.similar import near_duplicates
from elf.review.check.templates import template_problems
from elf.workspace.project import Workspace


def check(workspace: Workspace, progress: Progress | None = None) -> list[Problem]:
    """Return every problem, sorted by file and line. `progress` follows a large compile."""
    with Catalog(workspace) as catalog:
        entries = catalog.entries(progress)
        on_file = [entry for entry in entries if entry.via != "head"]
        # An enclosing project's entries are checked there.
        faults = ((entry, fault) for entry, fault in _faults(catalog, on_file) if not entry.base)
        problems = [
            *catalog.problems(),
            *file_problems(workspace),
            *template_problems(workspace),
            *duplicate_ids(entry for entry in on_file if not entry.base),
            *unknown_disabled(workspace, catalog.rulebook().settings, {e.id for e in entries}),
            *located(faults, workspace.root),
        ]
    return sorted(dict.fromkeys(problems), key=lambda problem: (problem.file, problem.line))


def clashes(book: Rulebook, root: Path) -> Iterator[EntryFault]:
    """Yield the faults of entries in combination, though each may be fine alone."""
    yield from _over_budget(book)
    yield from blocked_advice(book, root)
    yield from rewrite_faults(book.rewrites)


def misfits(catalog: Catalog, in_force: Sequence[Entry[Body]]) -> Iterator[EntryFault]:
    """Yield faults for entries that do not fit the project's files, or that recall misses."""
    stale = list(_stale(catalog.workspace, in_force))
    reported = {entry.id for entry, _ in stale}
    yield from stale
    yield from unmatched_globs(catalog.workspace, (e for e in in_force if e.id not in reported))
    yield from failed_recall(catalog, in_force)


def _faults(catalog: Catalog, entries: Sequence[Entry[Body]]) -> Iterator[EntryFault]:
    book, root = catalog.rulebook(), catalog.workspace.root
    in_force = [entry for entry in entries if catalog.in_force(entry)]
    yield from clashes(book, root)
    yield from unknown_superseded(entries)
    yield from misfits(catalog, in_force)
    yield from failed_examples(book, root, entries)
    yield from near_duplicates([entry for entry in in_force if entry.origin != BUILTIN])


def _over_budget(book: Rulebook) -> Iterator[EntryFault]:
    budget, size = book.settings.max_chars, rules_size(book.rules)
    for rule in fit_rules(book.rules, budget)[1]:
        message = (
            f"It is left out of the system prompt: the golden rules take {size:,} characters, "
            f"over the budget of {budget:,}."
        )
        advice = "Shorten the rules, make some of them heuristics, or raise `max_chars`."
        yield rule, Fault((), "over-budget", message, advice)


def _stale(workspace: Workspace, entries: Sequence[Entry[Body]]) -> Iterator[EntryFault]:
    freshness = Freshness(workspace)
    for entry in entries:
        if entry.origin == PROJECT and (note := freshness.note(entry)):
            advice = "If it still holds, update it. If not, remove it."
            yield entry, Fault(("paths",), "stale", f"It {note}.", advice, "warning")
