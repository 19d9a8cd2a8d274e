"""The runtime's interface to learning. What a guard's answer does not need is imported late."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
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
from elf.store.observations import Observations
from elf.store.usage import Usage
from elf.workspace.project import Workspace

if TYPE_CHECKING:
    from elf.learning.consolidation.job import Consolidation
    from elf.recall.embedder import Embedder
    from elf.recall.ranking import Recall

_TALLY_SECONDS = 1  # within a burst, a latency alone is not worth a transaction
_LONG_HINT = 300  # characters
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
        if (failure := result.failure) is None or not (result.is_lesson or failure.signature):
            return None
        from elf.learning.fixes.known import fixes_for, ranked_ways, second_way
        from elf.learning.fixes.steps import command_key
        from elf.learning.fixes.tracking import FixFinder

        self._rekey()
        fixes = fixes_for(self._learnings, failure)
        # Telling the agent to run what has just failed would send it in a circle.
        finder = FixFinder(self._learnings, result.portable)
        in_vain = {fix.corrected for fix in finder.disproved_by(failure)} if fixes else set()
        tried = command_key(failure.command)
        usable = (f for f in fixes if f.corrected not in in_vain and command_key(f.fix) != tried)
        ways = ranked_ways(usable, failure.command)
        if not ways:
            is_known = self._learnings.get([failure.id])
            return Repeat([], set() if is_known else None) if result.is_lesson else None
        hint = _hint(ways[0], second_way(ways), failure.id)
        entries = {fix.entry for fix in ways[0]} - {""}
        hints = [] if any(map(self._is_advice, entries)) else [hint]
        return Repeat(hints, {hint.id, *entries})

    def observe_result(
        self, result: Result, repeat: Repeat | None, sent: Sequence[Item], settings: Settings
    ) -> None:
        """Record a finished call. A repeated failure counts against the items sent with it."""
        result = result._replace(is_lesson=result.is_lesson or repeat is not None)
        self._observer(settings, result.seen.host).result(result, _blamed(repeat, sent))

    def for_prompt(self, message: Message, settings: Settings) -> list[Item]:
        """Return the fixes of errors that a prompt quotes, and a new session's standing lessons."""
        from elf.learning.capture.excerpts import without_own_blocks
        from elf.learning.fixes.known import quoted_fixes
        from elf.learning.fixes.standing import standing_lessons

        self._rekey()
        quoted = quoted_fixes(self._learnings, without_own_blocks(message.text))
        items = [replace(_hint(way), reason="the prompt quotes its error") for way in quoted]
        observations = Observations(self._journal, self._workspace.key)
        if settings.capture and not observations.last_time(message.session, "user_message"):
            reason = "it failed in several sessions, and has not worked since"
            items += [
                Item(id=fix.id, kind="lesson", origin=PRIVATE, text=text, reason=reason)
                for fix, text in standing_lessons(self._learnings)
                if not self._is_rewrite(fix.entry)
            ]
        return [item for item in items if item.id not in settings.disable]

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

    def save(
        self, text: str, type: str = "semantic", tags: Iterable[str] = (), cues: Iterable[str] = ()
    ) -> str | None:
        """Keep a private memory. Return its id, or None when none of it may be kept."""
        from elf.learning.lessons import Lessons

        with self._journal.transaction():
            lessons = Lessons(self._learnings, "agent")
            memory = lessons.memory(text, type or "semantic", tags, cues=cues)
            self.refresh()
        return memory.id if memory else None

    def uncued(self, limit: int) -> list[Item]:
        """Return the latest private memories and corrections that have no cues."""
        return list(map(_item, self._learnings.uncued(limit)))

    def add_cues(self, id: str, cues: Iterable[str]) -> bool:
        """Add cues to a private learning. Return whether there is one with this id."""
        from elf.learning.lessons import Lessons

        with self._journal.transaction():
            is_known = Lessons(self._learnings, "agent").add_cues(id, cues)
            self.refresh()
        return is_known

    def recall(self, embedder: "Embedder | None") -> "Recall":
        """Open the index of this project's private memories and corrections."""
        from elf.learning.search import open_memories

        return open_memories(self._learnings, embedder)

    def recall_failures(self, embedder: "Embedder | None") -> "Recall":
        """Open the index of its failures and fixes, which only a search may rank."""
        from elf.learning.search import open_failures

        return open_failures(self._learnings, embedder)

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

        self._rekey()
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

    def _rekey(self) -> None:
        from elf.learning.lessons import Lessons

        Lessons(self._learnings, "").rekey()

    def _is_advice(self, entry: str) -> bool:
        return self._has_entry(entry, Kind.HEURISTIC)

    def _is_rewrite(self, entry: str) -> bool:
        return self._has_entry(entry, Kind.REWRITE)

    def _has_entry(self, entry: str, kind: Kind) -> bool:
        """Return whether a fix was accepted as an entry of this kind that this work tree has."""
        return Kind.of_name(entry) is kind and (self._workspace.entries / f"{entry}.yaml").exists()


def _hint(way: Sequence[Learning], other: Learning | None = None, failure: str = "") -> Item:
    """Return the plainest example of a way, or the one for this very failure."""
    from elf.learning.fixes.known import in_general

    fix = min(
        way, key=lambda each: (each.failure != failure or each.type == "first", len(each.text))
    )
    worked, failed = sum(each.count for each in way), sum(each.failed for each in way)
    text = fix.text + (f"\nSo did: `{other.fix}`" if other else "")
    if len(text) > _LONG_HINT:  # its arguments say nothing of this call
        text = min(text, in_general(fix, other), key=len)
    tallied = replace(fix, text=text, count=worked, failed=failed)
    return _item(tallied, kind="fix", reason="the same error came up before")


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
