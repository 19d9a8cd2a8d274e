"""Store the drafts that were offered, and the person's verdicts on all drafts."""

import json
import time
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from elf.store.journal import Journal
from elf.store.rows import LISTED, as_json

Verdict = Literal["accepted", "rejected"]


class Drafts:
    def __init__(self, journal: Journal, project: str) -> None:
        self._journal = journal
        self._project = project

    def offer(self, draft: str, body: Mapping[str, Any]) -> None:
        """Add a draft, or replace an earlier version of it. A verdict stands."""
        self._journal.write(
            "INSERT INTO drafts VALUES (?1, ?2, 'offered', ?3, ?4)"
            " ON CONFLICT (project, id) DO UPDATE SET body = ?3, at = ?4 WHERE state = 'offered'",
            (self._project, draft, as_json(body), time.time()),
        )

    def decide(self, draft: str, verdict: Verdict) -> None:
        """Store a verdict. A rejected offer keeps its body, so that it can be restored."""
        self._journal.write(
            "INSERT INTO drafts VALUES (?1, ?2, ?3, '', ?4) ON CONFLICT (project, id)"
            " DO UPDATE SET state = ?3, at = ?4,"
            " body = CASE ?3 WHEN 'rejected' THEN body ELSE '' END",
            (self._project, draft, verdict, time.time()),
        )

    def withdraw(self, drafts: Iterable[str]) -> None:
        """Take back the verdicts on these drafts."""
        values = (self._project, as_json(list(drafts)))
        these = f"project = ? AND id IN {LISTED}"
        with self._journal.transaction() as connection:
            connection.execute(f"DELETE FROM drafts WHERE {these} AND body = ''", values)
            sql = f"UPDATE drafts SET state = 'offered', at = ? WHERE {these}"
            connection.execute(sql, (time.time(), *values))

    def promote(self, learning: str) -> None:
        """Have a learning drafted, however little evidence there is for it."""
        sql = "REPLACE INTO drafts VALUES (?, ?, 'promoted', '', ?)"
        self._journal.write(sql, (self._project, learning, time.time()))

    def promoted(self) -> set[str]:
        sql = "SELECT id FROM drafts WHERE project = ? AND state = 'promoted'"
        return {id for (id,) in self._journal.read(sql, (self._project,))}

    def offered(self) -> dict[str, Any]:
        """Return the body of each offer that is waiting or was rejected."""
        sql = "SELECT id, body FROM drafts WHERE project = ? AND body != '' ORDER BY at"
        return {id: json.loads(body) for id, body in self._journal.read(sql, (self._project,))}

    def verdicts(self) -> dict[str, Verdict]:
        sql = "SELECT id, state FROM drafts WHERE project = ? AND state IN ('accepted', 'rejected')"
        return dict(self._journal.read(sql, (self._project,)))
