"""Writes to the journal that never hold up a reply for long, and never fail it."""

from collections import deque
from collections.abc import Callable
from typing import TypeVar

from elf.runtime.notices import Notices
from elf.store.database import WAIT_SECONDS, StoreBusyError, retry_after_damage
from elf.store.journal import Journal

T = TypeVar("T")

GUARD_WAIT = 0.1  # seconds for another writer, while a tool waits for its verdict
_WAIT = 1.0
_BACKLOG = 10_000


class Recorder:
    def __init__(self, journal: Journal, notices: Notices) -> None:
        self._journal = journal
        self._notices = notices
        self._backlog: deque[Callable[[], object]] = deque(maxlen=_BACKLOG)

    def write(self, work: Callable[[], T], *, wait: float = _WAIT) -> T | None:
        """Do it now; or, while another process holds the journal, later."""
        try:
            # Whoever holds the lock has outlasted one wait, so do not make each event sit it out.
            with self._journal.waiting(0.01 if self._backlog else wait):
                self._drain()
                return self._attempt(work)
        except StoreBusyError as error:
            if len(self._backlog) == _BACKLOG:
                self._notices.add_fault("is losing the oldest records that it held back", error)
            self._backlog.append(work)
            if wait > GUARD_WAIT:
                self._notices.add_fault("is holding back what it records", error)
        return None

    def read(self, work: Callable[[], T]) -> T | None:
        try:
            with self._journal.waiting(GUARD_WAIT):
                return self._attempt(work)
        except StoreBusyError as error:
            self._notices.add_fault("cannot read its journal", error)
        return None

    def close(self) -> None:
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
