"""The runtime's interface to learning. What a guard's answer does not need is imported late."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from elf.learning.capture import log
from elf.learning.capture.observer import Observer, Result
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
    from elf.recall.ranking import Recall

_TALLY_SECONDS = 1  # within a burst, a latency alone is not worth a transaction
_CHORE_BATCHES = 2  # the next event may have to wait for a round of chores


class Repeat(NamedTuple):
    """What the journal knows of a failure that has just happened."""

    hints: Sequence[Item]  # the best known fix, unless a heuristic gives it
    unheeded: set[str] | None  # ids that should have prevented it; None if it is new


class Learner:
    """A method that raises has stored nothing, and may be called again."""

    def __init__(self, workspace: Workspace, journal: Journal) -> None:
        self._workspace = workspace
        self._journal = journal
        self._learnings = Learnings(journal, workspace.key)
        self._usage = Usage(journal, workspace.key)
        self._untallied: list[str] = []
        self._tallied_at = 0.0

    def observe(self, event: Event, settings: Settings, host: str) -> None:
        """Record a prompt, a compaction or the end of a turn."""
        if not settings.capture:
            return
        observer = self._observer(settings, host)
        if isinstance(event, Message):
            observer.prompt(event)
        elif event.event == "compacting":
            observer.compaction(event)
        else:
            observer.end_of_turn(event)

    def observe_decision(
        self, call: ToolCall, decision: Decision, settings: Settings, host: str
    ) -> None:
        if settings.capture:
            self._observer(settings, host).decision(call, decision)

    def read_result(self, call: ToolCall, settings: Settings, host: str) -> Result | None:
        """Work out what a finished call teaches, without the journal. None if capture is off."""
        return self._observer(settings, host).read_result(call) if settings.capture else None

    def repeat_of(self, result: Result) -> Repeat | None:
        """Look up a failure's best known fix. Return None for any other result."""
        from elf.learning.fixes.tracking import best_fix

        if (failure := result.failure) is None:
            return None
        fix, hints = best_fix(self._learnings, failure), []
        # A fix that was credited in advance has just been tried, and this failure disproves it.
        attempts = self._learnings.attempts(result.seen.session)
        disproved = {attempt.credited for attempt in attempts if attempt.failure == failure.id}
        if fix and fix.id not in disproved and not self._is_advice_now(fix):
            same = "command" if fix.command_key == failure.command_key else "error"
            hints.append(_item(fix, kind="fix", reason=f"the same {same} came up before"))
        known = {fix.id, fix.entry} - {""} if fix else set()
        return Repeat(hints, known if self._learnings.get([failure.id]) else None)

    def observe_result(
        self, result: Result, repeat: Repeat | None, sent: Sequence[Item], settings: Settings
    ) -> None:
        """Record a finished call. A repeated failure counts against the items sent with it."""
        self._observer(settings, result.seen.host).result(result, _blamed(repeat, sent))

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
        now, bucket = time.time(), latency.tally_name(event.event, milliseconds)
        if not chars and 0 <= now - self._tallied_at < _TALLY_SECONDS:
            self._untallied.append(bucket)
            return
        counts = {"injections": chars > 0, "injected_items": len(items), "injected_chars": chars}
        with self._journal.transaction():
            self.flush()
            self._usage.tally(now, {bucket: 1, **counts})
            # Guards and rewrites were counted when they decided.
            self._usage.count_uses(now, (i.id for i in items if i.kind not in ("guard", "rewrite")))
        self._tallied_at = now

    def flush(self) -> None:
        """Store the latencies that were held back during a burst of events."""
        buckets, self._untallied = self._untallied, []
        self._usage.tally(time.time(), Counter(buckets))

    def save(self, text: str, type: str = "semantic", tags: Iterable[str] = ()) -> str | None:
        """Keep a private memory. Return its id, or None when none of it may be kept."""
        from elf.learning.lessons import Lessons

        with self._journal.transaction():
            memory = Lessons(self._learnings, "agent").memory(text, type or "semantic", tags)
            self.refresh()
        return memory.id if memory else None

    def recall(self, embedder: "Embedder | None") -> "Recall":
        """Open the index of this project's private memories and learnings."""
        from elf.learning.search import learned_corpus
        from elf.recall.opening import open_recall

        return open_recall(learned_corpus(self._journal), embedder, self._learnings.project)

    def refresh(self) -> None:
        """Index what tool events have just taught."""
        from elf.learning.search import index_learnings

        index_learnings(self._learnings, batches=1)

    def items(self, ids: Iterable[str]) -> dict[str, Item]:
        return {id: _item(learning) for id, learning in self._learnings.get(ids).items()}

    def recent(self, limit: int) -> list[Item]:
        """Return the latest learnings and private memories, less failures whose fix is listed."""
        found = self._learnings.recent(KINDS, limit * 2)
        fixed = {learning.failure for learning in found}
        return [_item(learning) for learning in found if learning.id not in fixed][:limit]

    def items_for_paths(self, paths: Sequence[str]) -> list[Item]:
        """Return the private memories about these paths, spelled as `project_path` does."""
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
        """Return the values for the consolidation template, or None if there is nothing to ask."""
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

    def _observer(self, settings: Settings, host: str) -> Observer:
        return Observer(self._workspace, self._learnings, settings, host)

    def _is_advice_now(self, fix: Learning) -> bool:
        """Return whether the fix was accepted as a heuristic that this work tree has."""
        file = self._workspace.entries / f"{fix.entry}.yaml"
        return Kind.of_name(fix.entry) is Kind.HEURISTIC and file.exists()


def _blamed(repeat: Repeat | None, sent: Sequence[Item]) -> set[str]:
    if repeat is None or repeat.unheeded is None:
        return set()
    return repeat.unheeded.union(item.id for item in sent)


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
