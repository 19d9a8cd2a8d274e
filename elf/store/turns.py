"""Store where each session stands, and what was the person's when its turn began."""

import time
from typing import NamedTuple

from elf.store.journal import Journal

_KEPT_SURVEYS = 100  # for a project: each can name thousands of files


class Turn(NamedTuple):
    parent: str = ""
    active_ns: int = 0
    has_ended: bool = False


class TurnStore:
    def __init__(self, journal: Journal, project: str) -> None:
        self._journal = journal
        self._project = project

    def turn(self, session: str) -> Turn | None:
        sql = "SELECT parent, active_ns, has_ended FROM turns WHERE project = ? AND session = ?"
        rows = self._journal.read(sql, (self._project, session))
        return next((Turn(parent, ns, bool(has_ended)) for parent, ns, has_ended in rows), None)

    def set_turn(self, session: str, turn: Turn) -> None:
        sql = "REPLACE INTO turns VALUES (?, ?, ?, ?, ?, ?)"
        self._journal.write(sql, (self._project, session, *turn, time.time()))

    def ownership(self, session: str) -> str | None:
        sql = "SELECT ownership FROM surveys WHERE project = ? AND session = ?"
        text: str | None = self._journal.value(sql, (self._project, session))
        return text

    def set_ownership(self, session: str, text: str | None) -> None:
        """Replace a session's survey. None says that the latest one failed."""
        with self._journal.transaction() as db:
            key = (self._project, session)
            db.execute("DELETE FROM surveys WHERE project = ? AND session = ?", key)
            if text is not None:
                db.execute("INSERT INTO surveys VALUES (?, ?, ?, ?)", (*key, text, time.time()))
            db.execute(
                """DELETE FROM surveys WHERE rowid IN (
                    SELECT rowid FROM surveys WHERE project = ?
                    ORDER BY rowid DESC LIMIT -1 OFFSET ?
                )""",
                (self._project, _KEPT_SURVEYS),
            )
