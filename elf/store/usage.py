"""Counts for the metrics: of events by day, and of each item's use."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import NamedTuple

from elf.store.journal import Journal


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
        self._write_each(
            "INSERT INTO uses VALUES (?1, ?2, 1, 0, ?3)"
            " ON CONFLICT (project, item) DO UPDATE SET count = count + 1, last_at = ?3",
            [(item, at) for item in items],
        )

    def count_repeat_failure(self, items: Iterable[str]) -> None:
        self._write_each(
            "INSERT INTO uses VALUES (?, ?, 0, 1, NULL)"
            " ON CONFLICT (project, item) DO UPDATE SET repeat_failures = repeat_failures + 1",
            [(item,) for item in items],
        )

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
