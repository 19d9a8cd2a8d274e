"""Store the drafts that were offered, and the person's verdicts on all drafts."""

import json
import time
from collections.abc import Mapping
from typing import Any, Literal

from elf.store.journal import Journal
from elf.store.rows import as_json


class Drafts:
    def __init__(self, journal: Journal, project: str) -> None:
        self._journal = journal
        self._project = project

    def offer(self, draft: str, body: Mapping[str, Any]) -> None:
        """Add a draft, unless it has been offered, accepted or rejected before."""
        sql = "INSERT OR IGNORE INTO drafts VALUES (?, ?, 'offered', ?, ?)"
        self._journal.write(sql, (self._project, draft, as_json(body), time.time()))

    def decide(self, draft: str, verdict: Literal["accepted", "rejected"]) -> None:
        sql = "REPLACE INTO drafts VALUES (?, ?, ?, '', ?)"
        self._journal.write(sql, (self._project, draft, verdict, time.time()))

    def offered(self) -> dict[str, Any]:
        sql = "SELECT id, body FROM drafts WHERE project = ? AND state = 'offered' ORDER BY at"
        return {id: json.loads(body) for id, body in self._journal.read(sql, (self._project,))}

    def decided(self) -> set[str]:
        sql = "SELECT id FROM drafts WHERE project = ? AND state != 'offered'"
        return {id for (id,) in self._journal.read(sql, (self._project,))}
