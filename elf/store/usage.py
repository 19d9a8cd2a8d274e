"""Counts for the metrics: of events by day, and of each item's use."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import date
from typing import NamedTuple

from elf.store.journal import Journal

# Before an item's id, these name its daily tallies.
USED, UNHEEDED = "used/", "unheeded/"


class Use(NamedTuple):
    times: int
    repeat_failures: int
    last_at: float | None


class Usage:
    def __init__(self, journal: Journal, project: str) -> None:
        self._journal = journal
        self._project = project

    def tally(self, at: float, counts: Mapping[str, int]) -> None:
        day = date.fromtimestamp(at).isoformat()
        self._write_each(
            "INSERT INTO tallies VALUES (?, ?, ?, ?)"
            " ON CONFLICT (project, day, name) DO UPDATE SET count = count + excluded.count",
            [(day, name, count) for name, count in counts.items() if count],
        )

    def count_uses(self, at: float, items: Iterable[str]) -> None:
        counts = Counter(items)
        self._write_each(
            "INSERT INTO uses VALUES (?1, ?2, ?3, 0, ?4)"
            " ON CONFLICT (project, item) DO UPDATE SET count = count + ?3, last_at = ?4",
            [(item, count, at) for item, count in counts.items()],
        )
        self.tally(at, {USED + item: count for item, count in counts.items()})

    def count_repeat_failure(self, at: float, items: Iterable[str]) -> None:
        blamed = set(items)
        self._write_each(
            "INSERT INTO uses VALUES (?, ?, 0, 1, NULL)"
            " ON CONFLICT (project, item) DO UPDATE SET repeat_failures = repeat_failures + 1",
            [(item,) for item in blamed],
        )
        self.tally(at, {UNHEEDED + item: 1 for item in blamed})

    def tallies(self, since: date) -> list[tuple[str, str, int]]:
        """Return the day, name and count of each tally from `since` on."""
        sql = "SELECT day, name, count FROM tallies WHERE project = ? AND day >= ?"
        return self._journal.read(sql, (self._project, since.isoformat()))

    def uses(self) -> dict[str, Use]:
        sql = "SELECT item, count, repeat_failures, last_at FROM uses WHERE project = ?"
        return {item: Use(*rest) for item, *rest in self._journal.read(sql, (self._project,))}

    def _write_each(self, sql: str, rows: list[tuple[object, ...]]) -> None:
        if rows:
            with self._journal.transaction() as connection:
                connection.executemany(sql, [(self._project, *row) for row in rows])
