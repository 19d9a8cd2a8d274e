"""The tools and modes that only read: lists, searches and reports."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import get_args

from elf.learning.learner import Learner
from elf.learning.reports.extract import extract
from elf.learning.reports.metrics import metrics
from elf.model.entries import GLOBAL, PROJECT, Entry, Heuristic, Rule
from elf.model.items import Item
from elf.runtime.context import compose, item_of
from elf.runtime.memories import Memories, SearchSource
from elf.runtime.rendering import Renderer
from elf.runtime.snapshot import Snapshot
from elf.runtime.tools.arguments import HIGHEST_LIMIT, ToolArguments
from elf.store.journal import Journal
from elf.workspace.project import Workspace

_SEARCH_LIMIT, _LIST_LIMIT = 5, 50


def search(args: ToolArguments, now: Snapshot, memories: Memories, renderer: Renderer) -> str:
    source: SearchSource = args.choice("source", get_args(SearchSource), "both")
    limit = args.limit(_SEARCH_LIMIT)
    wanted = HIGHEST_LIMIT if "scope" in args else limit
    found = memories.search(args.text("query"), wanted, now, source, related=True)
    return _results(_in_scope(found, args)[:limit], now, renderer)


def list_entries(
    entries: Sequence[Entry[Rule | Heuristic]],
    args: ToolArguments,
    now: Snapshot,
    renderer: Renderer,
) -> str:
    items = _in_scope([replace(item_of(entry), note=_trigger(entry)) for entry in entries], args)
    return _results(items[: args.limit(_LIST_LIMIT)], now, renderer, total=len(items))


def list_learnings(args: ToolArguments, now: Snapshot, learner: Learner, renderer: Renderer) -> str:
    return _results(learner.recent(args.limit(_LIST_LIMIT)), now, renderer)


def report_metrics(
    now: Snapshot, workspace: Workspace, journal: Journal, learner: Learner, renderer: Renderer
) -> str:
    learner.flush()
    return renderer.render("metrics", **asdict(metrics(workspace, journal, now.settings, ())))


def report_repeated_work(workspace: Workspace, journal: Journal, renderer: Renderer) -> str:
    return renderer.render("extract", **asdict(extract(workspace, journal, all_projects=False)))


def _results(items: Sequence[Item], now: Snapshot, renderer: Renderer, total: int = 0) -> str:
    if not items:
        return renderer.render("results", advice=[], claims=[])
    context = compose(renderer, "results", items, now.settings)
    more = max(total, len(items)) - len(context.items)
    return f"{context.text}\n{more} more not shown." if more else context.text


def _in_scope(items: Sequence[Item], args: ToolArguments) -> list[Item]:
    scope = args.choice("scope", (PROJECT, GLOBAL, "all"), "all")
    return [i for i in items if scope == "all" or (i.origin == GLOBAL) == (scope == GLOBAL)]


def _trigger(entry: Entry[Rule | Heuristic]) -> str:
    """Describe a heuristic's trigger in one line."""
    whens = entry.body.when if isinstance(entry.body, Heuristic) else ()
    return "; or ".join(
        " and ".join(
            f"{key}: {' | '.join(map(str, value)) if isinstance(value, tuple) else value}"
            for key, value in vars(when).items()
            if value
        )
        for when in whens
    )
