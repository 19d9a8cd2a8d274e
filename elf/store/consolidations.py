"""Track how far each session's observations have been consolidated into memories."""

import time
from collections.abc import Mapping

from elf.store.journal import Journal


class Consolidations:
    def __init__(self, journal: Journal, project: str) -> None:
        self._journal = journal
        self._project = project

    def done_through(self, session: str) -> float:
        sql = "SELECT done_through FROM consolidations WHERE project = ? AND session = ?"
        return self._journal.value(sql, (self._project, session)) or 0

    def unanswered(self, job: str, asked_before: float) -> list[str]:
        """Return the sessions whose job timed out, was released, or is this same `job`."""
        return self._sessions(
            "SELECT session FROM consolidations WHERE project = ? AND asked_through > done_through"
            " AND (at < ? OR asked_by IN ('', ?)) ORDER BY at",
            *(asked_before, job),
        )

    def unconsolidated(self) -> list[str]:
        """Return the sessions with observations that no answer covers yet, latest first."""
        return self._sessions(
            "SELECT session FROM (SELECT project, session, max(at) AS latest FROM observations"
            " WHERE project = ? GROUP BY session) LEFT JOIN consolidations USING (project, session)"
            " WHERE latest > coalesce(done_through, 0) ORDER BY latest DESC"
        )

    def ask(self, job: str, through: Mapping[str, float]) -> None:
        """Note that `job` covers each of these sessions up to a time.

        An answer does not say which asking it is for. So while one is out, the next answer counts
        only for what that one covered.
        """
        with self._journal.transaction() as connection:
            renew = "UPDATE consolidations SET at = ? WHERE project = ? AND asked_by = ?"
            if connection.execute(renew, (time.time(), self._project, job)).rowcount:
                return
            connection.executemany(
                "INSERT INTO consolidations VALUES (?1, ?2, 0, ?3, ?4, ?5) ON CONFLICT"
                " (project, session) DO UPDATE SET asked_through = ?3, asked_by = ?4, at = ?5",
                [(self._project, session, at, job, time.time()) for session, at in through.items()],
            )

    def release(self, job: str) -> None:
        """Let the next job take over what this one covered."""
        sql = "UPDATE consolidations SET asked_by = '' WHERE project = ? AND asked_by = ?"
        self._journal.write(sql, (self._project, job))

    def finish(self, job: str) -> bool:
        """Mark a job as answered, and return whether it was still open."""
        sql = (
            "UPDATE consolidations SET done_through = asked_through, asked_by = ''"
            " WHERE project = ? AND asked_by = ?"
        )
        return self._journal.write(sql, (self._project, job)) > 0

    def _sessions(self, sql: str, *parameters: object) -> list[str]:
        return [session for (session,) in self._journal.read(sql, (self._project, *parameters))]
