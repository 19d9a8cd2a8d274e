"""Compute a project's metrics: what ELF injected, blocked and learned, and how long it took."""

import os
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, fields
from datetime import date, timedelta

from elf.learning.capture import log
from elf.learning.cleanup import DAY
from elf.learning.reports import latency
from elf.model.entries import GLOBAL, PROJECT, Body, Entry, Kind
from elf.model.learnings import KINDS
from elf.model.settings import Settings
from elf.store.journal import Journal
from elf.store.learnings import Learnings
from elf.store.observations import Observations
from elf.store.usage import UNHEEDED, USED, Usage, Use
from elf.workspace.project import Workspace

_RECENT = 10
_MAX_ENTRIES = 200
_NOTEWORTHY = ("user_message", "tool_call_end", "block", "rewrite", "compaction")
# A golden rule is always in use, and a guard that never fires is doing its job.
_FLAGGED_KINDS = (Kind.HEURISTIC, Kind.MEMORY, Kind.REWRITE)


@dataclass(frozen=True)
class Counts:
    injections: int = 0  # blocks of context, apart from the system text
    injected_items: int = 0
    injected_chars: int = 0
    blocks: int = 0
    warnings: int = 0
    rewrites: int = 0
    failures: int = 0
    repeated_failures: int = 0
    fixes: int = 0


@dataclass(frozen=True)
class Latency:
    """Percentiles of the time spent inside the engine, accurate to a tenth."""

    events: int
    p50_ms: float | None
    p95_ms: float | None
    p99_ms: float | None


@dataclass(frozen=True)
class Day:
    day: str
    counts: Counts
    latency: Latency


@dataclass(frozen=True)
class EntryUse:
    id: str
    uses: int
    repeat_failures: int
    last_used: str | None
    stale: bool = False  # not used, nor changed, for `stale_days`


@dataclass(frozen=True)
class Activity:
    ts: str
    text: str


@dataclass(frozen=True)
class Metrics:
    days: int
    totals: Counts
    latency: dict[str, Latency]  # by event
    learnings: dict[str, int]  # by kind
    daily: list[Day]  # oldest first, quiet days too
    entries: list[EntryUse]  # the most used in these days first, learnings among them
    unused: list[EntryUse]  # entries that were never used, or are stale
    recent: list[Activity]


def metrics(
    workspace: Workspace,
    journal: Journal,
    settings: Settings,
    entries: Iterable[Entry[Body]] = (),
    days: int = 30,
) -> Metrics:
    """Compute the metrics. `unused` is drawn from `entries`, which are those in force."""
    usage, first = Usage(journal, workspace.key), date.today() - timedelta(days - 1)
    by_day: dict[str, Counter[str]] = defaultdict(Counter)
    total: Counter[str] = Counter()
    for day, name, count in usage.tallies(first):
        by_day[day][name] = count
        total[name] += count
    calendar = ((first + timedelta(offset)).isoformat() for offset in range(days))
    events = sorted({latency.read_name(n)[0] for n in total if n.startswith(latency.PREFIX)})
    uses = _in_period(usage.uses(), total, first)
    busiest = sorted(uses, key=lambda id: (-uses[id].times, id))[:_MAX_ENTRIES]
    recent = Observations(journal, workspace.key).latest(_RECENT, types=_NOTEWORTHY)
    return Metrics(
        days=days,
        totals=_counts(total),
        latency={event: _latency(total, event) for event in events},
        learnings=dict.fromkeys(KINDS, 0) | Learnings(journal, workspace.key).counts(),
        daily=[Day(day, _counts(by_day[day]), _latency(by_day[day])) for day in calendar],
        entries=[_use(id, uses[id]) for id in busiest],
        unused=unused_entries(workspace, journal, settings, entries),
        recent=[Activity(log.timestamp(s.at), log.summary(s).partition("\n")[0]) for s in recent],
    )


def unused_entries(
    workspace: Workspace, journal: Journal, settings: Settings, entries: Iterable[Entry[Body]]
) -> list[EntryUse]:
    """Return the entries that were never used, or are stale."""
    if not settings.capture:  # then no use is counted
        return []
    uses = Usage(journal, workspace.key).uses()
    cutoff, never, unused = time.time() - settings.stale_days * DAY, Use(0, 0, None), []
    root = str(workspace.root)
    for entry in entries:
        if entry.origin in (PROJECT, GLOBAL) and entry.kind in _FLAGGED_KINDS and not entry.via:
            use = uses.get(entry.id, never)
            stale = (use.last_at or 0) < cutoff and _changed_at(root, entry.file) < cutoff
            if stale or not use.times:
                unused.append(_use(entry.id, use, stale))
    return unused


def _in_period(uses: dict[str, Use], tallies: Counter[str], first: date) -> dict[str, Use]:
    """Narrow lifetime counts to the period whose `tallies` these are."""
    narrowed = {}
    for id, use in uses.items():
        if tallies[USED + id] or tallies[UNHEEDED + id]:
            narrowed[id] = Use(tallies[USED + id], tallies[UNHEEDED + id], use.last_at)
        elif use.last_at and date.fromtimestamp(use.last_at) >= first:
            narrowed[id] = use  # counted by the first release, which kept no dates
    return narrowed


def _changed_at(root: str, file: str) -> float:
    try:
        return os.stat(os.path.join(root, file)).st_mtime  # faster than pathlib
    except OSError:
        return time.time()


def _use(id: str, use: Use, stale: bool = False) -> EntryUse:
    last = log.timestamp(use.last_at) if use.last_at else None
    return EntryUse(id, use.times, use.repeat_failures, last, stale)


def _counts(tallies: Counter[str]) -> Counts:
    return Counts(**{field.name: tallies[field.name] for field in fields(Counts)})


def _latency(tallies: Counter[str], only: str = "") -> Latency:
    buckets: Counter[int] = Counter()
    for name, count in tallies.items():
        if name.startswith(latency.PREFIX):
            event, bucket = latency.read_name(name)
            buckets[bucket] += count if only in ("", event) else 0
    shares = (latency.percentile(+buckets, share) for share in (0.5, 0.95, 0.99))
    return Latency(buckets.total(), *shares)
