"""Searchable documents: their text, an FTS4 index of their terms, and a vector for each model.

A document that changes gets a new row, and rows are never used again. A static model's vectors are
stored in the order of their rows, so a reader that remembers its last row can fetch what is new.
"""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sqlite_fts4 import rank_bm25

from elf.model.text import encodable
from elf.store.database import Database, StoreBusyError
from elf.store.rows import LISTED
from elf.store.terms import terms

LONGEST_TEXT = 20_000  # characters of a document that can be searched

# `$` stands for the corpus's name. The tables, which are released, call a partition a shelf.
_SCHEMA = (
    """CREATE TABLE IF NOT EXISTS $_shelves (
        number INTEGER PRIMARY KEY,
        name TEXT NOT NULL UNIQUE,
        added INTEGER NOT NULL DEFAULT 0,
        removed INTEGER NOT NULL DEFAULT 0
    )""",
    """CREATE TABLE IF NOT EXISTS $_documents (
        row INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        shelf INTEGER NOT NULL,
        text TEXT NOT NULL
    )""",
    "CREATE INDEX IF NOT EXISTS $_by_shelf ON $_documents (shelf)",
    """CREATE TABLE IF NOT EXISTS $_vectors (
        row INTEGER NOT NULL, model TEXT NOT NULL, vector BLOB NOT NULL, UNIQUE (row, model)
    )""",
    """CREATE TABLE IF NOT EXISTS $_calibrations (
        shelf INTEGER NOT NULL,
        method TEXT NOT NULL,
        changes INTEGER NOT NULL,
        threshold REAL NOT NULL,
        PRIMARY KEY (shelf, method)
    )""",
    "CREATE VIRTUAL TABLE IF NOT EXISTS $_terms USING fts4(terms, tokenize=simple)",
)


class IndexedText(NamedTuple):
    id: str  # unique in the corpus, whatever the partition
    text: str
    partition: str = ""  # a search looks at one partition


class Partition(NamedTuple):
    """A snapshot of the counters of one partition, which is what a search looks at."""

    number: int = 0
    added: int = 0
    removed: int = 0

    @property
    def size(self) -> int:
        return self.added - self.removed

    @property
    def changes(self) -> int:
        return self.added + self.removed


class Calibration(NamedTuple):
    changes: int  # the partition's, at the time
    threshold: float


class Corpus:
    """Derived data, so it creates its own tables. Every write joins the caller's transaction."""

    def __init__(self, database: Database, name: str) -> None:
        self.database = database
        self._name = name

    def put(self, documents: Iterable[IndexedText | tuple[str, str, str]]) -> None:
        """Add documents or replace them. One that has not changed keeps its vectors."""
        with self.database.transaction():
            self._create()
            for id, text, partition in documents:
                self._put(id, encodable(text[:LONGEST_TEXT]), self._partition_number(partition))

    def remove(self, ids: Iterable[str]) -> None:
        with self.database.transaction():
            self._create()
            for id in ids:
                self._remove(id)

    def erase(self, ids: Iterable[str]) -> None:
        """Remove documents, and leave no trace of them in the database's files.

        A caller with a transaction of its own must call `empty_log` once it has committed.
        """
        with self.database.transaction():
            self.remove(ids)
            self._run("INSERT INTO $_terms ($_terms) VALUES ('optimize')")
        if not self.database.connection.in_transaction:
            self.empty_log()

    def empty_log(self) -> None:
        """Truncate the write-ahead log, in which deleted pages would otherwise remain."""
        self.database.read("PRAGMA busy_timeout = 2000")
        try:
            busy = self.database.value("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            self.database.read("PRAGMA busy_timeout = 2")
        if busy:
            raise StoreBusyError(
                f"{self.database.path} is in use, so erased text may remain in its log. Try again."
            )

    def partition(self, name: str) -> Partition:
        if not self._exists():
            return Partition()
        found = self._read("SELECT number, added, removed FROM $_shelves WHERE name = ?", name)
        return Partition(*found[0]) if found else Partition()

    def documents(self, rows: Sequence[int]) -> dict[int, IndexedText]:
        sql = f"SELECT row, id, text FROM $_documents WHERE row IN {LISTED}"
        return {row: IndexedText(id, text) for row, id, text in self._read(sql, json.dumps(rows))}

    def texts(self) -> dict[str, str]:
        """Return every document's text by its id. For a small corpus."""
        return dict(self._read("SELECT id, text FROM $_documents")) if self._exists() else {}

    def newest_rows(self, part: Partition, limit: int) -> list[int]:
        return self._rows("SELECT row FROM $_documents WHERE shelf = ?", part.number, limit)

    def rows_with(self, part: Partition, key: str, limit: int) -> list[int]:
        """Return the rows of the newest documents that have this term."""
        sql = "SELECT docid AS row FROM $_terms WHERE terms MATCH ?"
        return self._rows(sql, _partitioned(part.number, key), limit)

    def bm25(self, part: Partition, keys: Sequence[str], rows: Sequence[int]) -> dict[int, float]:
        """Score `rows` by BM25: higher is better, and zero still matches. Slow: pass few."""
        found = self._read(
            # The plus sign keeps SQLite from running the search once for each row.
            """SELECT docid, matchinfo($_terms, 'pcnalx') FROM $_terms
            WHERE terms MATCH ? AND +docid IN (SELECT value FROM json_each(?))""",
            " OR ".join(_partitioned(part.number, key) for key in keys),
            json.dumps(rows),
        )
        return {row: -rank_bm25(information) for row, information in found}

    def vectors(
        self, part: Partition, model: str, after: int, limit: int
    ) -> list[tuple[int, bytes]]:
        return self._read(
            """SELECT row, vector FROM $_documents CROSS JOIN $_vectors USING (row)
            WHERE shelf = ? AND model = ? AND row > ? ORDER BY row LIMIT ?""",
            *(part.number, model, after, limit),
        )

    def vectors_of(self, rows: Sequence[int], model: str) -> dict[int, bytes]:
        sql = f"SELECT row, vector FROM $_vectors WHERE model = ? AND row IN {LISTED}"
        return dict(self._read(sql, model, json.dumps(rows)))

    def rows_without_vector(self, part: Partition, model: str, after: int) -> list[int]:
        """Return the rows, newest first, that lack a vector of a model that embeds in any order."""
        found = self._read(
            """SELECT row FROM $_documents AS document WHERE shelf = ? AND row > ? AND NOT EXISTS
                (SELECT 1 FROM $_vectors WHERE row = document.row AND model = ?)
            ORDER BY row DESC""",
            *(part.number, after, model),
        )
        return [row for (row,) in found]

    def unembedded(
        self, part: Partition, model: str, after: int, limit: int
    ) -> list[tuple[int, str]]:
        """Return the rows and texts after both `after` and the last row that has a vector."""
        return self._read(
            """SELECT row, text FROM $_documents WHERE shelf = ?1 AND row > coalesce((
                SELECT row FROM $_documents CROSS JOIN $_vectors USING (row)
                WHERE shelf = ?1 AND model = ?2 AND row > ?3 ORDER BY row DESC LIMIT 1
            ), ?3) ORDER BY row LIMIT ?4""",
            *(part.number, model, after, limit),
        )

    def put_vectors(self, model: str, vectors: Iterable[tuple[int, bytes]]) -> None:
        sql = "INSERT OR IGNORE INTO $_vectors SELECT row, ?, ? FROM $_documents WHERE row = ?"
        with self.database.transaction():
            for row, vector in vectors:
                self._run(sql, model, vector, row)  # nothing, if the document has gone since

    def calibration(self, part: Partition, method: str) -> Calibration | None:
        sql = "SELECT changes, threshold FROM $_calibrations WHERE shelf = ? AND method = ?"
        found = self._read(sql, part.number, method)
        return Calibration(*found[0]) if found else None

    def put_calibration(self, part: Partition, method: str, calibration: Calibration) -> None:
        sql = "REPLACE INTO $_calibrations VALUES (?, ?, ?, ?)"
        with self.database.transaction():
            self._run(sql, part.number, method, *calibration)

    def _put(self, id: str, text: str, partition: int) -> None:
        known = self._run("SELECT text, shelf FROM $_documents WHERE id = ?", id).fetchall()
        if known == [(text, partition)]:
            return
        if known:
            self._remove(id)
        insert = "INSERT INTO $_documents VALUES (NULL, ?, ?, ?)"
        row = self._run(insert, id, partition, text).lastrowid
        keys = " ".join(_partitioned(partition, term.key) for term in terms(text))
        self._run("INSERT INTO $_terms (docid, terms) VALUES (?, ?)", row, keys)
        self._run("UPDATE $_shelves SET added = added + 1 WHERE number = ?", partition)

    def _remove(self, id: str) -> None:
        for row, partition in self._read("SELECT row, shelf FROM $_documents WHERE id = ?", id):
            self._run("DELETE FROM $_documents WHERE row = ?", row)
            self._run("DELETE FROM $_vectors WHERE row = ?", row)
            self._run("DELETE FROM $_terms WHERE docid = ?", row)
            self._run("UPDATE $_shelves SET removed = removed + 1 WHERE number = ?", partition)

    def _partition_number(self, name: str) -> int:
        if found := self._run("SELECT number FROM $_shelves WHERE name = ?", name).fetchall():
            return int(found[0][0])
        return self._run("INSERT INTO $_shelves (name) VALUES (?)", name).lastrowid or 0

    def _exists(self) -> bool:
        return bool(self._read("SELECT 1 FROM sqlite_master WHERE name = '$_terms'"))

    def _create(self) -> None:
        if not self._exists():
            for statement in _SCHEMA:
                self._run(statement)

    def _rows(self, select: str, parameter: object, limit: int) -> list[int]:
        # One JSON array crosses into Python several times faster than thousands of rows.
        sql = f"SELECT json_group_array(row) FROM ({select} ORDER BY row DESC LIMIT ?)"
        rows: list[int] = json.loads(self._read(sql, parameter, limit)[0][0])
        return rows

    def _read(self, sql: str, *parameters: object) -> list[Any]:
        return self.database.read(sql.replace("$", self._name), parameters)

    def _run(self, sql: str, *parameters: object) -> sqlite3.Cursor:
        return self.database.connection.execute(sql.replace("$", self._name), parameters)


def _partitioned(partition: int, key: str) -> str:
    """Prefix a term with its partition, so a search never reads another project's postings."""
    return f"{partition}x{key}"
