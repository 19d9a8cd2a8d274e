"""Store blocked calls, and the person's leave to run one of them once."""

import json
import time
from collections.abc import Sequence
from typing import Literal, NamedTuple

from elf.store.journal import Journal
from elf.store.rows import as_json

_KEPT = 200  # for a project


class BlockedCall(NamedTuple):
    id: int
    session: str
    subject: str  # the command or the paths, redacted
    entries: Sequence[str]  # the ids of what blocked it
    at_stake: str  # a sentence, where the disk was looked at
    state: Literal["blocked", "allowed", "used"]
    at: float  # seconds since the epoch


class Blocks:
    def __init__(self, journal: Journal, project: str) -> None:
        self._journal = journal
        self._project = project

    def add(
        self, session: str, fingerprint: str, subject: str, entries: Sequence[str], at_stake: str
    ) -> None:
        with self._journal.transaction() as db:
            db.execute(
                "INSERT INTO blocks VALUES (NULL, ?, ?, ?, ?, ?, ?, 'blocked', NULL, ?)",
                (
                    self._project,
                    session,
                    fingerprint,
                    subject,
                    as_json(entries),
                    at_stake,
                    time.time(),
                ),
            )
            db.execute(
                """DELETE FROM blocks WHERE id IN (
                    SELECT id FROM blocks WHERE project = ? ORDER BY id DESC LIMIT -1 OFFSET ?
                )""",
                (self._project, _KEPT),
            )

    def recent(self, limit: int, session: str | None = None) -> list[BlockedCall]:
        """Return the latest blocks of the project, or of one session, the newest first."""
        rows = self._journal.read(
            """SELECT id, session, subject, entries, at_stake, state, at FROM blocks
            WHERE project = ?1 AND (?2 IS NULL OR session = ?2) ORDER BY id DESC LIMIT ?3""",
            (self._project, session, limit),
        )
        return [BlockedCall(*row)._replace(entries=json.loads(row[3])) for row in rows]

    def allow(self, id: int) -> None:
        sql = "UPDATE blocks SET state = 'allowed', allowed_at = ? WHERE id = ? AND state != 'used'"
        self._journal.write(sql, (time.time(), id))

    def allowed(self, session: str, fingerprint: str, since: float) -> int | None:
        """Return the id of the block for which this call has been allowed, if there is one."""
        id: int | None = self._journal.value(
            """SELECT id FROM blocks WHERE project = ? AND session = ? AND fingerprint = ?
            AND state = 'allowed' AND allowed_at > ?""",
            (self._project, session, fingerprint, since),
        )
        return id

    def use(self, id: int) -> bool:
        """Spend an allowance. Return False if another process has just done so."""
        sql = "UPDATE blocks SET state = 'used' WHERE id = ? AND state = 'allowed'"
        return self._journal.write(sql, (id,)) == 1
