"""Delete rows from the journal: expired ones, ones over the size cap, and forgotten ones."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from elf.model.learnings import KINDS
from elf.store.journal import Journal
from elf.store.rows import LISTED, as_json

INDEXED_THROUGH = "observations indexed through"
_SESSION_TABLES = (
    "sent",
    "attempts",
    "consolidations",
    "turns",
    "surveys",
    "blocks",
    "runs",
    "baselines",
    "allowed_lines",
)
_DAY = 86_400


class Upkeep:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def mark(self, name: str) -> float:
        return self._journal.value("SELECT value FROM marks WHERE name = ?", (name,)) or 0

    def set_mark(self, name: str, value: float) -> None:
        self._journal.write("REPLACE INTO marks VALUES (?, ?)", (name, value))

    def checkpoint(self) -> None:
        """Flush the write-ahead log now, so that no tool event has to when it is full."""
        self._journal.read("PRAGMA wal_checkpoint(PASSIVE)")

    def used_bytes(self) -> int:
        """Return the journal's size without its free pages, which new rows will reuse."""
        rest = "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        return int(self._journal.value(f"SELECT (page_count - freelist_count) * page_size {rest}"))

    def other_projects(self, project: str) -> list[str]:
        return self._column(
            "SELECT DISTINCT project FROM observations WHERE project != ?1"
            " UNION SELECT DISTINCT project FROM learnings WHERE project != ?1",
            project,
        )

    def observations_before(self, project: str, cutoff: float) -> list[int]:
        sql = "SELECT id FROM observations WHERE project = ? AND at < ?"
        return self._column(sql, project, cutoff)

    def learnings_unused_since(self, project: str, cutoff: float) -> list[str]:
        """Return the expired learnings. A failure and its fixes expire only together."""
        return self._column(
            """SELECT id FROM learnings AS old
            WHERE project = ?1 AND kind IN (SELECT value FROM json_each(?3)) AND last_at < ?2
            AND NOT EXISTS (
                SELECT 1 FROM learnings AS kin
                LEFT JOIN uses ON uses.project = ?1 AND item = kin.id
                WHERE (kin.id IN (old.id, old.failure) OR (kin.failure = old.id AND kin.fix != ''))
                AND (kin.last_at >= ?2 OR uses.last_at >= ?2)
            )""",
            *(project, cutoff, as_json(KINDS)),
        )

    def oldest_observations(self, limit: int) -> list[int]:
        return self._column("SELECT id FROM observations ORDER BY id LIMIT ?", limit)

    def oldest_unfixed_failures(self, limit: int) -> list[str]:
        return self._column(
            "SELECT id FROM learnings WHERE kind = 'failure'"
            " AND id NOT IN (SELECT failure FROM learnings WHERE fix != '') ORDER BY rowid LIMIT ?",
            limit,
        )

    def observations_quoting(
        self, project: str, learnings: Sequence[str], whole: Sequence[str], parts: Sequence[str]
    ) -> list[int]:
        """Find those that taught `learnings`, equal one of `whole`, or contain one of `parts`."""
        return self._column(
            f"""SELECT id FROM observations WHERE project = ? AND (
                learning IN {LISTED} OR text IN {LISTED} OR EXISTS (
                    SELECT 1 FROM json_each(?)
                    WHERE instr(text, value) OR instr(error, value) OR instr(details, value)
                )
            )""",
            project,
            *map(as_json, (learnings, whole, parts)),
        )

    def delete_observations(self, numbers: Sequence[int]) -> None:
        with self._journal.transaction() as connection:
            self._delete("observations", f"id IN {LISTED}", as_json(numbers))
            # The highest numbers will be given out again.
            connection.execute(
                "UPDATE marks SET value ="
                " min(value, (SELECT coalesce(max(id), 0) FROM observations)) WHERE name = ?",
                (INDEXED_THROUGH,),
            )

    def delete_learnings(self, project: str, ids: Sequence[str]) -> None:
        listed = as_json(ids)
        with self._journal.transaction():
            for table in ("unindexed", "learning_paths"):
                self._delete(table, f"learning IN {LISTED}", listed)
            self._delete("learnings", f"id IN {LISTED}", listed)
            self._delete("attempts", f"failure IN {LISTED}", listed)
            self._delete("uses", f"project = ? AND item IN {LISTED}", project, listed)

    def delete_other_quotes(self, project: str, phrases: Sequence[str]) -> None:
        """Delete the offered drafts, call notes and attempts that contain one of `phrases`."""
        spellings = as_json([*phrases, *(as_json(phrase)[1:-1] for phrase in phrases)])
        quotes = "EXISTS (SELECT 1 FROM json_each(?) WHERE instr({}, value))"
        with self._journal.transaction():
            self._delete("call_notes", quotes.format("note"), spellings)
            for table, column in (
                ("drafts", "body"),
                ("attempts", "remedies"),
                ("blocks", "subject"),
            ):
                self._delete(table, f"project = ? AND {quotes.format(column)}", project, spellings)

    def expire_bookkeeping(self, project: str, cutoff: float, now: float) -> None:
        """Delete old session state, counts and offers. Verdicts stay, so no draft comes back."""
        day = date.fromtimestamp(max(cutoff, _DAY)).isoformat()
        with self._journal.transaction():
            for table in _SESSION_TABLES:
                self._delete(table, "project = ? AND at < ?", project, cutoff)
            self._delete("drafts", "project = ? AND state = 'offered' AND at < ?", project, cutoff)
            self._delete("tallies", "project = ? AND day < ?", project, day)
            self._delete("call_notes", "at < ?", now - _DAY)
            self._delete("mutes", "until < ?", now)

    def _delete(self, table: str, where: str, *parameters: object) -> None:
        self._journal.write(f"DELETE FROM {table} WHERE {where}", parameters)

    def _column(self, sql: str, *parameters: object) -> list[Any]:
        return [value for (value,) in self._journal.read(sql, parameters)]
