"""The runtime's one door to learning. What a tool event does not need is imported when used."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from elf.learning.capture import log
from elf.learning.capture.observer import Observer
from elf.learning.fixes.tracking import best_fix
from elf.learning.lessons import Lessons
from elf.learning.reports import latency
from elf.model.decisions import Decision
from elf.model.entries import PRIVATE, Kind
from elf.model.events import Event, Message, ToolCall
from elf.model.items import Item
from elf.model.learnings import KINDS, Learning
from elf.model.settings import Settings
from elf.policy import globs
from elf.store.journal import Journal
from elf.store.learnings import Learnings
from elf.store.usage import Usage
from elf.workspace.project import Workspace

if TYPE_CHECKING:
    from elf.learning.consolidation.job import Consolidation
    from elf.recall.embedder import Embedder
    from elf.recall.index import Index

_TALLY_SECONDS = 1  # within a burst, a latency alone is not worth a transaction
_CHORE_BATCHES = 2  # the next event may have to wait for a round of chores


class Learner:
    """A method that raises has stored nothing, and may be called again."""

    def __init__(self, workspace: Workspace, journal: Journal) -> None:
        self._workspace = workspace
        self._journal = journal
        self._learnings = Learnings(journal, workspace.key)
        self._usage = Usage(journal, workspace.key)
        self._repeated: tuple[Event, set[str]] | None = None  # and the items that it tells against
        self._untallied: list[str] = []
        self._tallied_at = 0.0

    def observe(self, event: Event, settings: Settings, host: str) -> list[Item]:
        """Record a prompt, a tool's result, a compaction or a turn's end. Returns known fixes."""
        observer = Observer(self._workspace, self._learnings, settings, host)
        if not settings.capture:
            return []
        if isinstance(event, ToolCall):
            return self._known_fixes(event, observer.result(event))
        if isinstance(event, Message):
            observer.prompt(event)
        elif event.event == "compacting":
            observer.compaction(event)
        elif event.event == "idle":
            observer.end_of_turn(event)
        return []

    def observe_decision(
        self, call: ToolCall, decision: Decision, settings: Settings, host: str
    ) -> None:
        if settings.capture:
            Observer(self._workspace, self._learnings, settings, host).decision(call, decision)

    def observe_reply(
        self,
        event: Event,
        items: Sequence[Item],
        chars: int,
        milliseconds: float,
        settings: Settings,
    ) -> None:
        """Count what was sent, and how long the answer took."""
        if not settings.capture:
            return
        now, sent, bucket = time.time(), items, latency.tally_name(event.event, milliseconds)
        repeated = self._repeated[1] if self._repeated and self._repeated[0] is event else None
        if not chars and repeated is None and 0 <= now - self._tallied_at < _TALLY_SECONDS:
            self._untallied.append(bucket)
            return
        counts = {bucket: 1}
        # The system text is asked for before every request, but is in the context only once.
        if event.event in ("system", "search", "agent_tool"):
            sent = []
        else:
            counts |= {
                "injections": chars > 0,
                "injected_items": len(sent),
                "injected_chars": chars,
            }
        with self._journal.transaction():
            self.flush()
            self._usage.tally(now, counts)
            # Guards and rewrites were counted when they decided.
            self._usage.count_uses(now, (i.id for i in sent if i.kind not in ("guard", "rewrite")))
            if repeated is not None:
                self._usage.count_repeat_failure(repeated.union(i.id for i in sent))
        self._tallied_at = now

    def flush(self) -> None:
        """Store the latencies that were held back during a burst of events."""
        buckets, self._untallied = self._untallied, []
        self._usage.tally(time.time(), Counter(buckets))

    def save(self, text: str, type: str = "semantic", tags: Iterable[str] = ()) -> str | None:
        """Keep a private memory. Returns its id, or None when none of it may be kept."""
        with self._journal.transaction():
            memory = Lessons(self._learnings, "agent").memory(text, type or "semantic", tags)
            self.refresh()
        return memory.id if memory else None

    def index(self, embedder: "Embedder | None") -> "Index":
        """Of this project's private memories and learnings. Keep it between prompts."""
        from elf.learning.search import learned_index

        self.refresh()
        return learned_index(self._learnings, embedder)

    def refresh(self) -> None:
        """Have the index take in what tool events have just taught."""
        from elf.learning.search import index_learnings

        index_learnings(self._learnings, batches=1)

    def items(self, ids: Iterable[str]) -> dict[str, Item]:
        return {id: _item(learning) for id, learning in self._learnings.get(ids).items()}

    def recent(self, limit: int) -> list[Item]:
        """The latest learnings and private memories. A fix speaks for its failure."""
        found = self._learnings.recent(KINDS, limit * 2)
        fixed = {learning.failure for learning in found}
        return [_item(learning) for learning in found if learning.id not in fixed][:limit]

    def items_for_paths(self, paths: Sequence[str]) -> list[Item]:
        """`paths` are as `project_path` gives them."""
        ids = {
            memory
            for path in paths
            for memory, glob in self._learnings.anchored(globs.anchors(path))
            if globs.matches(glob, path)
        }
        found = self._learnings.get(ids).values() if ids else ()
        return [_item(memory) for memory in sorted(found, key=lambda each: -each.confidence)]

    def search_observations(self, query: str, limit: int) -> list[Item]:
        from elf.learning.search import search_observations

        found = search_observations(self._journal, self._workspace.key, query, limit)
        return [
            Item(
                id=f"{PRIVATE}:observations/{hit.id}",
                kind="observation",
                origin=PRIVATE,
                text=log.summary(seen),
                note=log.timestamp(seen.at),
                score=hit.score,
                match=hit.match,
            )
            for seen, hit in found
        ]

    def consolidation_job(self, session: str, settings: Settings) -> dict[str, Any] | None:
        """The values for the consolidation template, or None when there is nothing to ask."""
        is_on = settings.capture and settings.consolidate
        return self._consolidation.job(session) if is_on else None

    def consolidated(self, session: str, text: str, settings: Settings) -> None:
        if settings.capture and settings.consolidate:
            self._consolidation.take_answer(session, text)

    def chores(self, settings: Settings) -> None:
        from elf.learning.cleanup import clean_up_daily
        from elf.learning.search import index_learnings, index_observations
        from elf.store.upkeep import Upkeep

        index_learnings(self._learnings, _CHORE_BATCHES)
        index_observations(self._journal, _CHORE_BATCHES)
        clean_up_daily(self._workspace, self._journal, settings)
        Upkeep(self._journal).checkpoint()

    @property
    def _consolidation(self) -> "Consolidation":
        from elf.learning.consolidation.job import Consolidation

        return Consolidation(self._learnings)

    def _known_fixes(self, call: ToolCall, failure: Learning | None) -> list[Item]:
        if failure is None:
            return []
        fix = best_fix(self._learnings, failure)
        if failure.count > 1:
            self._repeated = (call, {fix.id, fix.entry} - {""} if fix else set())
        if fix is None or self._is_advice_now(fix):
            return []
        same = "command" if fix.command_key == failure.command_key else "error"
        return [_item(fix, kind="fix", reason=f"the same {same} came up before")]

    def _is_advice_now(self, fix: Learning) -> bool:
        """Whether a heuristic that was made of it says the same in this work tree."""
        file = self._workspace.entries / f"{fix.entry}.yaml"
        return Kind.of_name(fix.entry) is Kind.HEURISTIC and file.exists()


def _item(learning: Learning, kind: str = "", reason: str = "") -> Item:
    # Counts stay out of the text, since an item whose text has changed is sent again.
    note = ""
    if learning.fix:
        tries = learning.count + learning.failed
        note = f"worked {learning.count} of {tries} times" if tries > 1 else ""
    elif learning.count > 1:
        note = f"seen {learning.count} times"
    kind = kind or learning.kind
    return Item(
        id=learning.id, kind=kind, origin=PRIVATE, text=learning.text, note=note, reason=reason
    )
