"""Export the journal's rows as plain data, and restore them.

The tables are read from the migrations, so one that is added later is backed up unless it is
named here. Rows of the project at hand carry no project, which lets it move.
"""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing
from typing import Any, Literal, NamedTuple

from elf.model.errors import ElfError
from elf.store.journal import Journal

DERIVED = frozenset({"marks", "learning_paths", "unindexed"})
# True only of this machine, now. And a restore, which an agent can run, must not mute a guard.
TRANSIENT = frozenset({"mutes", "heartbeats", "call_notes"})

_TYPES: dict[str, tuple[type, ...]] = {"TEXT": (str,), "INTEGER": (int,), "REAL": (int, float)}


class _Column(NamedTuple):
    name: str
    type: str
    required: bool
    default: str | None
    key_position: int

    def accepts(self, value: object) -> bool:
        if value is None:
            return not self.required
        if isinstance(value, str) and self.default in ("'[]'", "'{}'"):
            return type(json.loads(value)) is (list if self.default == "'[]'" else dict)
        return isinstance(value, _TYPES[self.type])


class _Table(NamedTuple):
    columns: dict[str, _Column]
    key: list[str]  # empty when rows are only numbered: the numbers differ between journals


class JournalBackup:
    def __init__(self, journal: Journal, project: str) -> None:
        self._journal = journal
        self._project = project
        self.tables = _tables(journal)
        self._last_rows: dict[str, int] = {}

    def rows(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Yield each row's table and values from one snapshot, in a stable order."""
        self._journal.read("BEGIN")
        try:
            for name, (columns, key) in self.tables.items():
                picked = ", ".join(
                    "nullif(project, :project) AS project" if column == "project" else column
                    for column in columns
                )
                sql = f"SELECT {picked} FROM {name} ORDER BY {', '.join(key) or 'rowid'}"
                for row in self._journal.read(sql, {"project": self._project}):
                    yield name, dict(zip(columns, row, strict=True))
        finally:
            self._journal.connection.rollback()

    def restore(
        self, name: str, given: Mapping[str, Any], *, dry_run: bool
    ) -> Literal["added", "present", "differs"]:
        """Add a row, unless the journal has it, or has another with its key."""
        if name not in self.tables:
            raise ElfError(f"this ELF restores no table {name!r}. Is the backup from a newer one?")
        try:
            values = self._checked(self.tables[name], given)
            if self._has(name, values):
                return "present"
            key = {column: values.get(column) for column in self.tables[name].key}
            if dry_run:
                return "differs" if key and self._has(name, key) else "added"
            marks = ", ".join(f":{column}" for column in values)
            listed = ", ".join(values)
            sql = f"INSERT INTO {name} ({listed}) VALUES ({marks}) ON CONFLICT DO NOTHING"
            return "added" if self._journal.write(sql, values) else "differs"
        except (sqlite3.IntegrityError, ValueError, OverflowError, RecursionError) as error:
            raise ElfError(f"the row does not fit the table {name} ({error})") from error

    def _checked(self, table: _Table, given: Mapping[str, Any]) -> dict[str, Any]:
        values = dict(given)
        if "project" in table.columns and values.get("project") is None:
            values["project"] = self._project
        for column, value in values.items():
            # Only names that pass this test ever reach a statement.
            if column not in table.columns or not table.columns[column].accepts(value):
                raise ValueError(f"{column!r} is unknown, or has the wrong type")
        return values

    def _has(self, name: str, values: Mapping[str, Any]) -> bool:
        tests = [f"{column} IS :{column}" for column in values]
        if not self.tables[name].key:
            # Two equal observations are two, so only those from before the restore count.
            if name not in self._last_rows:
                self._last_rows[name] = self._journal.value(f"SELECT max(rowid) FROM {name}") or 0
            tests.append(f"+rowid <= {self._last_rows[name]}")
        return bool(self._journal.read(f"SELECT 1 FROM {name} WHERE {' AND '.join(tests)}", values))


def _tables(journal: Journal) -> dict[str, _Table]:
    with closing(sqlite3.connect(":memory:")) as schema:
        for script in journal.migrations():
            schema.executescript(script)
        listed = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        names = sorted({name for (name,) in schema.execute(listed)} - DERIVED - TRANSIENT)
        described = 'SELECT name, type, "notnull", dflt_value, pk FROM pragma_table_info(?)'
        return {
            name: _table([_Column(*row) for row in schema.execute(described, (name,))])
            for name in names
        }


def _table(columns: list[_Column]) -> _Table:
    key = sorted((c for c in columns if c.key_position), key=lambda c: c.key_position)
    if [column.type for column in key] == ["INTEGER"]:
        columns.remove(key.pop())
    return _Table({column.name: column for column in columns}, [column.name for column in key])
