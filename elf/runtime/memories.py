"""Find the team's memories and private learnings: by relevance, by path or by id."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Literal, TypeVar

from elf.compiler.catalog import Catalog
from elf.learning.learner import Learner
from elf.learning.named_errors import memories_naming
from elf.model.entries import PRIVATE
from elf.model.events import ToolCall
from elf.model.hits import Hit, Recalled
from elf.model.items import Item
from elf.runtime.context import item_of
from elf.runtime.indexes import Indexes
from elf.runtime.notices import Notices
from elf.runtime.recorder import Recorder
from elf.runtime.rule_search import rule_item, rules_in_force
from elf.runtime.snapshot import Snapshot
from elf.workspace.paths import project_path

T = TypeVar("T")
SearchSource = Literal["both", "ltm", "observation"]

_MOST_PER_EVENT = 60  # more than one context can hold
_SEARCH_PATIENCE = 3.0  # seconds for a compile in the background
_MOST_RETRIES = 3  # each finds files that the one before had not looked at


class Memories:
    def __init__(
        self,
        catalog: Catalog,
        indexes: Indexes,
        learner: Learner,
        recorder: Recorder,
        notices: Notices,
    ) -> None:
        self._catalog = catalog
        self._team = catalog.memories
        self._indexes = indexes
        self._learner = learner
        self._recorder = recorder
        self._notices = notices

    def for_prompt(self, text: str, now: Snapshot) -> tuple[list[Item], Recalled]:
        """Return the items that pass the threshold for a prompt, and the ranking behind them."""
        self._refresh(now)
        recalled = self._verified(
            lambda: self._indexes.recall(now).recall(text, now.settings, self._hidden(now)),
            lambda recalled: (hit.id for hit in recalled.hits),
            now,
        )
        return self._ranked(recalled.hits), recalled

    def for_paths(self, call: ToolCall, now: Snapshot) -> list[Item]:
        """Return the memories about the files that a call touched."""
        settings = now.settings
        if not (call.paths and settings.paths and call.tool in settings.path_tools):
            return []
        paths = [project_path(self._catalog.workspace.root, path, call.cwd) for path in call.paths]
        self._refresh(now, hurried=True)
        ids = self._verified(lambda: self._team.about(paths, settings)[:_MOST_PER_EVENT], list, now)
        entries = (entry for entry in self._team.entries(ids) if entry.id not in now.muted)
        private = self._recorder.read(self._learner.items_for_paths, paths) or []
        items = [*map(item_of, entries), *private]
        return [replace(item, reason="one of its paths was touched") for item in items]

    def for_error(self, call: ToolCall, now: Snapshot) -> list[Item]:
        """Return the team's memories that name a failed call's error code or message."""
        if not now.settings.recall:
            return []
        self._refresh(now, hurried=True)
        said, hidden = f"{call.output}\n{call.error}", self._hidden(now)
        named = self._verified(lambda: memories_naming(self._team.corpus, said), list, now)
        ids = [id for id in named if id not in hidden][: now.settings.limit]
        found = self._lookup(ids)
        items = (item for id in ids for item in found.get(id, ()))
        return [replace(item, reason="it names the error") for item in items]

    def search(
        self,
        query: str,
        limit: int,
        now: Snapshot,
        source: SearchSource = "ltm",
        *,
        related: bool = False,
    ) -> list[Item]:
        """Return the best matches, however weak unless `related`. Observations come last."""
        items: list[Item] = []
        if source != "observation":
            self._refresh(now)
            if self._team.watch.behind:
                self._team.watch.wait(_SEARCH_PATIENCE)
                self._refresh(now)
            hits = self._verified(
                lambda: self._indexes.recall(now, failures=True).search(
                    query, limit, self._hidden(now), related=related
                ),
                lambda hits: (hit.id for hit in hits),
                now,
            )
            items = [*self._ranked(hits), *self._rules(query, limit, now)]
            items = sorted(items, key=lambda item: -(item.score or 0))[: max(limit, 0)]
        if source == "ltm":
            return items
        observations = self._learner.search_observations(query, limit)
        # Vectors find something for any query, so a word that was really seen keeps a place.
        reserved = min(len(observations), limit // 2)
        return [*items[: limit - reserved], *observations][:limit]

    def by_id(self, ids: Sequence[str], now: Snapshot) -> list[Item]:
        """Return the heuristics, memories and learnings that still exist, in the order of `ids`."""
        found = {entry.id: [item_of(entry)] for entry in now.rulebook.heuristics if entry.id in ids}
        self._refresh(now)
        self._team.watch.verify(ids, now.compiled)
        hidden = self._hidden(now)
        found |= self._lookup([id for id in ids if id not in hidden])
        return [item for id in ids for item in found.get(id, ())]

    def rescan(self, now: Snapshot) -> Iterator[None]:
        """Check every memory file in steps: in a large store, an event has no time to."""
        self._catalog.cache.reopen_if_replaced()
        yield from self._team.watch.scan(now.compiled)

    def _rules(self, query: str, limit: int, now: Snapshot) -> list[Item]:
        """Search the other entries. Every project has dozens, so only related ones count."""
        entries, recall = rules_in_force(now.rulebook), self._indexes.rules(now)
        hits = recall.search(query, limit, now.muted, related=True)
        return [
            replace(rule_item(entries[hit.id]), score=hit.score, match=hit.match)
            for hit in hits
            if hit.id in entries
        ]

    def _refresh(self, now: Snapshot, *, hurried: bool = False) -> None:
        self._catalog.cache.reopen_if_replaced()
        self._team.watch.refresh(now.compiled, hurried=hurried)
        self._notices.add_problems("memories", self._team.problems())
        if self._team.watch.behind:
            self._notices.add(
                "ELF is compiling many memories, and recalls only some until it is done. "
                "Rules and guards are in force."
            )

    def _verified(
        self, find: Callable[[], T], ids_of: Callable[[T], Iterable[str]], now: Snapshot
    ) -> T:
        """Find memories, and find them again if their files turn out to have been edited."""
        watch, found = self._team.watch, find()
        for _ in range(_MOST_RETRIES):
            ids = list(ids_of(found))
            if not ids or not watch.is_large() or watch.verify(ids, now.compiled):
                break
            found = find()
        return found

    def _hidden(self, now: Snapshot) -> frozenset[str]:
        hidden = self._team.hidden(now.settings)
        private = (id for id in now.settings.disable if id.startswith(f"{PRIVATE}:"))
        more = now.muted.union(private)
        return hidden | more if more else hidden

    def _ranked(self, hits: Sequence[Hit]) -> list[Item]:
        found = self._lookup([hit.id for hit in hits])
        return [
            replace(item, score=hit.score, match=hit.match, reason="recalled by relevance")
            for hit in hits
            for item in found.get(hit.id, ())
        ]

    def _lookup(self, ids: Sequence[str]) -> dict[str, list[Item]]:
        found: dict[str, list[Item]] = {}
        for entry in self._team.entries(ids) if ids else ():
            found.setdefault(entry.id, []).append(item_of(entry))
        if private := [id for id in ids if id.startswith(f"{PRIVATE}:")]:
            learned = self._recorder.read(self._learner.items, private) or {}
            found |= {id: [item] for id, item in learned.items()}
        return found
