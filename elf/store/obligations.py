"""Store what guards need to know of the past: runs, turns' baselines and allowed lines."""

import time
from collections.abc import Iterable

from elf.store.journal import Journal

_KEPT_RUNS = 50  # of one check, so that undoing edits finds the earlier pass


class ObligationStore:
    def __init__(self, journal: Journal, project: str) -> None:
        self._journal = journal
        self._project = project

    def runs(self, check: str) -> dict[str, tuple[str, str]]:
        """Return a check's last outcome and reason on each content, latest first."""
        sql = "SELECT content, outcome, reason FROM runs WHERE project = ? AND check_id = ?"
        rows = self._journal.read(f"{sql} ORDER BY at DESC", (self._project, check))
        return {content: (outcome, reason) for content, outcome, reason in rows}

    def record_run(self, check: str, content: str, outcome: str, reason: str) -> None:
        """Record a run. One that does not count leaves a pass on the same content standing."""
        with self._journal.transaction() as db:
            db.execute(
                """INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?)
                ON CONFLICT (project, check_id, content)
                DO UPDATE SET outcome = excluded.outcome, reason = excluded.reason, at = excluded.at
                WHERE outcome != 'passed' OR excluded.outcome != 'uncounted'""",
                (self._project, check, content, outcome, reason, time.time()),
            )
            db.execute(
                """DELETE FROM runs WHERE rowid IN (
                    SELECT rowid FROM runs WHERE project = ? AND check_id = ?
                    ORDER BY at DESC LIMIT -1 OFFSET ?
                )""",
                (self._project, check, _KEPT_RUNS),
            )

    def first_head(self, session: str) -> str | None:
        sql = "SELECT first_head FROM baselines WHERE project = ? AND session = ?"
        head: str | None = self._journal.value(sql, (self._project, session))
        return head

    def turn(self, session: str) -> str | None:
        sql = "SELECT turn FROM baselines WHERE project = ? AND session = ?"
        turn: str | None = self._journal.value(sql, (self._project, session))
        return turn

    def begin_session(self, session: str, head: str) -> None:
        """Keep `head` as the session's first, unless it has one."""
        sql = "INSERT OR IGNORE INTO baselines VALUES (?, ?, ?, '', ?)"
        self._journal.write(sql, (self._project, session, head, time.time()))

    def set_turn(self, session: str, turn: str) -> bool:
        """Replace a begun session's turn. Return True, which a queued write does not."""
        sql = "UPDATE baselines SET turn = ?, at = ? WHERE project = ? AND session = ?"
        self._journal.write(sql, (turn, time.time(), self._project, session))
        return True

    def allowed_marks(self, awaited_call: str = "") -> list[str]:
        """Return the marks that are allowed, or those that wait for this call's approval."""
        sql = "SELECT mark FROM allowed_lines WHERE project = ? AND awaited_call = ?"
        return [mark for (mark,) in self._journal.read(sql, (self._project, awaited_call))]

    def allow(self, marks: Iterable[str], awaited_call: str = "") -> None:
        rows = [(self._project, mark, awaited_call, time.time()) for mark in marks]
        with self._journal.transaction() as db:
            db.executemany("INSERT INTO allowed_lines VALUES (?, ?, ?, ?)", rows)

    def settle(self, awaited_call: str, is_approved: bool) -> None:
        approval = "UPDATE allowed_lines SET awaited_call = ''"
        verb = approval if is_approved else "DELETE FROM allowed_lines"
        sql = f"{verb} WHERE project = ? AND awaited_call = ?"
        self._journal.write(sql, (self._project, awaited_call))
