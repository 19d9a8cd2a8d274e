"""Expire private data and cap its size. YAML entries are only ever flagged."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from elf.learning.search import learned_corpus, observed_corpus
from elf.model.settings import Settings
from elf.store.database import StoreBusyError
from elf.store.journal import Journal
from elf.store.upkeep import Upkeep
from elf.workspace.project import Workspace
from elf.workspace.stamps import build_stamp

DAY = 86_400
MAX_JOURNAL_BYTES = 512 * 1024 * 1024
_BATCH = 500  # in one transaction, which other writers must wait for
_ABANDONED_DAYS = 365
_LONG_GAP_DAYS = 4  # more than a weekend


@dataclass(frozen=True)
class Cleanup:
    """What was removed, or would be."""

    observations: int
    learnings: int
    cache_files: int


def clean_up(
    workspace: Workspace,
    journal: Journal,
    settings: Settings,
    *,
    dry_run: bool = False,
    as_of: float | None = None,
) -> Cleanup:
    upkeep, now = Upkeep(journal), time.time() if as_of is None else as_of
    cutoff = now - settings.retention_days * DAY
    # Each project has its own retention, so this one's must not decide for the others.
    cutoffs = dict.fromkeys(
        upkeep.other_projects(workspace.key), min(cutoff, now - _ABANDONED_DAYS * DAY)
    )
    observations = learnings = 0
    for project, oldest in {**cutoffs, workspace.key: cutoff}.items():
        numbers = upkeep.observations_before(project, oldest)
        ids = upkeep.learnings_unused_since(project, oldest)
        observations, learnings = observations + len(numbers), learnings + len(ids)
        if not dry_run:
            delete_observations(journal, numbers)
            delete_learnings(journal, project, ids)
            upkeep.expire_bookkeeping(project, oldest, now)
    caches = _unused_caches(workspace.home.cache, cutoff)
    if not dry_run:
        _delete_caches(caches)
        enforce_size_cap(journal, workspace.key)
        if observations or learnings:
            with suppress(StoreBusyError):  # the log is written over in time anyway
                erase_traces(journal)
    return Cleanup(observations, learnings, len(caches))


def clean_up_daily(workspace: Workspace, journal: Journal, settings: Settings) -> None:
    """Once a day, remove what has expired. After a long gap, wait a day for the clock to agree."""
    upkeep, name, now = Upkeep(journal), f"cleaned {workspace.key}", time.time()
    if abs(now - (last := upkeep.mark(name))) >= DAY:
        is_doubtful = now - last > _LONG_GAP_DAYS * DAY
        clean_up(workspace, journal, settings, as_of=last if is_doubtful else now)
        upkeep.set_mark(name, now)


def enforce_size_cap(journal: Journal, project: str, batches: int = 1000) -> None:
    """Shrink the journal to its cap: the oldest observations first, then unfixed failures."""
    upkeep = Upkeep(journal)
    for _ in range(batches):
        if upkeep.used_bytes() <= MAX_JOURNAL_BYTES:
            return
        if numbers := upkeep.oldest_observations(_BATCH):
            delete_observations(journal, numbers)
        if len(numbers) < _BATCH:
            if not (ids := upkeep.oldest_unfixed_failures(_BATCH)):
                return
            delete_learnings(journal, project, ids)


def delete_observations(journal: Journal, numbers: Sequence[int]) -> None:
    for start in range(0, len(numbers), _BATCH):
        with journal.transaction():
            Upkeep(journal).delete_observations(batch := numbers[start : start + _BATCH])
            observed_corpus(journal).remove(map(str, batch))


def delete_learnings(journal: Journal, project: str, ids: Sequence[str]) -> None:
    for start in range(0, len(ids), _BATCH):
        with journal.transaction():
            Upkeep(journal).delete_learnings(project, batch := ids[start : start + _BATCH])
            learned_corpus(journal).remove(batch)


def erase_traces(journal: Journal) -> None:
    """Purge deleted text from the search indexes and the write-ahead log."""
    learned_corpus(journal).erase(())
    observed_corpus(journal).erase(())


def _unused_caches(folder: Path, cutoff: float) -> list[Path]:
    """Return old cache files of other builds. This build's may be open, however old it is."""
    unused = []
    for database in folder.glob("*/cache-*.db"):
        files = list(database.parent.glob(f"{database.name}*"))
        is_ours = build_stamp() in database.name
        with suppress(OSError):
            if not is_ours and all(file.stat().st_mtime < cutoff for file in files):
                unused += files
    return unused


def _delete_caches(files: Sequence[Path]) -> None:
    for file in files:
        with suppress(OSError):  # it is in use, or its folder is
            file.unlink()
            file.parent.rmdir()
