"""Store the state of running sessions: what was sent, notes, mutes and heartbeats."""

import time
from collections.abc import Iterable
from typing import NamedTuple

from elf.store.journal import Journal

_NOTICE = "notice"  # the item of a row in `sent` that the person was sent, and not the agent


class Heartbeat(NamedTuple):
    host: str
    event: str
    at: float  # seconds since the epoch


class Sessions:
    def __init__(self, journal: Journal, project: str) -> None:
        self._journal = journal
        self._project = project

    def sent(self, session: str) -> list[tuple[str, str]]:
        """Return the id and digest of each item sent since the last compaction, oldest first."""
        return [row for row in self._all_sent(session) if row[0] != _NOTICE]

    def heard(self, session: str) -> list[str]:
        """Return the digests of the notices that the person has had in this session."""
        return [digest for item, digest in self._all_sent(session) if item == _NOTICE]

    def mark_heard(self, session: str, digests: Iterable[str]) -> None:
        self.mark_sent(session, ((_NOTICE, digest) for digest in digests))

    def mark_sent(self, session: str, items: Iterable[tuple[str, str]]) -> None:
        rows = [(self._project, session, id, digest, time.time()) for id, digest in items]
        with self._journal.transaction() as db:
            db.executemany("REPLACE INTO sent VALUES (?, ?, ?, ?, ?)", rows)

    def forget_sent(self, session: str) -> None:
        sql = "DELETE FROM sent WHERE project = ? AND session = ? AND item != ?"
        self._journal.write(sql, (self._project, session, _NOTICE))

    def leave_note(self, session: str, call: str, note: str) -> None:
        sql = "REPLACE INTO call_notes VALUES (?, ?, ?, ?)"
        self._journal.write(sql, (session, call, note, time.time()))

    def note(self, session: str, call: str) -> str | None:
        sql = "SELECT note FROM call_notes WHERE session = ? AND call = ?"
        note: str | None = self._journal.value(sql, (session, call))
        return note

    def drop_note(self, session: str, call: str) -> None:
        sql = "DELETE FROM call_notes WHERE session = ? AND call = ?"
        self._journal.write(sql, (session, call))

    def mute(self, entry: str, until: float) -> None:
        self._journal.write("REPLACE INTO mutes VALUES (?, ?, ?)", (self._project, entry, until))

    def mutes(self) -> dict[str, float]:
        """Return the ids that are muted now, and when each mute ends."""
        sql = "SELECT entry, until FROM mutes WHERE project = ? AND until > ?"
        return dict(self._journal.read(sql, (self._project, time.time())))

    def beat(self, host: str, event: str) -> None:
        sql = "REPLACE INTO heartbeats VALUES (?, ?, ?, ?)"
        self._journal.write(sql, (self._project, host, event, time.time()))

    def heartbeats(self) -> list[Heartbeat]:
        """Return each host's last call, the latest first."""
        sql = "SELECT host, event, at FROM heartbeats WHERE project = ? ORDER BY at DESC"
        return [Heartbeat(*row) for row in self._journal.read(sql, (self._project,))]

    def _all_sent(self, session: str) -> list[tuple[str, str]]:
        sql = "SELECT item, digest FROM sent WHERE project = ? AND session = ? ORDER BY rowid"
        return self._journal.read(sql, (self._project, session))
