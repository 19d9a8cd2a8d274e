"""Apply effects, and decide what happens when the journal is locked or damaged.

Neither delays a reply for long or fails it. A write to a locked journal is queued, a read gives
None, and work that meets damage is tried once more on the new file.
"""

from collections import deque
from collections.abc import Callable, Iterable
from typing import TypeVar, TypeVarTuple

from elf.runtime.notices import Notices
from elf.runtime.outcome import Effect, Task
from elf.store.database import WAIT_SECONDS, StoreBusyError, retry_after_damage
from elf.store.journal import Journal

T = TypeVar("T")
Ts = TypeVarTuple("Ts")

# Seconds to wait for another writer.
_URGENT_WAIT = 0.1
_WAIT = 1.0
_WAIT_WHEN_BEHIND = 0.01  # the holder has outlasted one wait, so no later event sits it out
_BACKLOG = 10_000


class Recorder:
    def __init__(self, journal: Journal, notices: Notices) -> None:
        self._journal = journal
        self._notices = notices
        self._backlog: deque[Callable[[], object]] = deque(maxlen=_BACKLOG)

    def apply(self, effects: Iterable[Effect], *, urgent: bool = False) -> None:
        """Apply effects in order. `urgent` means that a tool is waiting for the reply."""
        for effect in effects:
            if isinstance(effect, Task):
                with self._notices.containing(effect.failure):
                    retry_after_damage(effect.run)
            else:
                self.write(effect.run, urgent=urgent)

    def write(self, work: Callable[[], T], *, urgent: bool = False) -> T | None:
        """Run a write and return its result, or queue it and return None."""
        wait = _URGENT_WAIT if urgent else _WAIT
        try:
            with self._journal.waiting(_WAIT_WHEN_BEHIND if self._backlog else wait):
                self._drain()
                return self._attempt(work)
        except StoreBusyError as error:
            if len(self._backlog) == _BACKLOG:
                self._notices.add_fault("is losing the oldest records that it held back", error)
            self._backlog.append(work)
            if not urgent:
                self._notices.add_fault("is holding back what it records", error)
        return None

    def read(self, query: Callable[[*Ts], T], *arguments: *Ts) -> T | None:
        """Return the result of a query, or None if the journal cannot answer."""
        try:
            with self._journal.waiting(_URGENT_WAIT):
                return self._attempt(lambda: query(*arguments))
        except StoreBusyError as error:
            self._notices.add_fault("cannot read its journal", error)
        return None

    def follow_journal(self) -> None:
        """Move to the new file if the journal has been deleted or replaced."""
        self._journal.reopen_if_replaced()

    def close(self) -> None:
        """Store the queued writes."""
        try:
            with self._journal.waiting(WAIT_SECONDS):
                self._drain()
        except StoreBusyError as error:
            self._notices.add_fault(f"lost {len(self._backlog)} records", error)

    def _drain(self) -> None:
        while True:
            try:
                work = self._backlog.popleft()
            except IndexError:
                return
            try:
                self._attempt(work)
            except StoreBusyError:
                self._backlog.appendleft(work)
                raise

    def _attempt(self, work: Callable[[], T]) -> T | None:
        try:
            return retry_after_damage(work)
        except StoreBusyError:
            raise
        except Exception as error:
            self._notices.add_fault("could not use its journal", error)
        return None
