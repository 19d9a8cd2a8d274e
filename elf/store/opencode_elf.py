"""Read the memory.db of the opencode-elf plugin, without touching it."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

from elf.model.errors import ElfError

SQLITE_MAGIC = b"SQLite format 3\0"
_TABLES = {"golden_rules": "content", "heuristics": "suggestion", "learnings": "content"}


def read_rows(path: Path) -> list[tuple[str, dict[str, Any]]]:
    """Return each row's table and values, without its embedding, in order of insertion."""
    # Even a read-only connection leaves files beside a database in WAL mode, so open a copy.
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "memory.db")
        for suffix in ("", "-wal", "-journal"):
            if (part := Path(f"{path}{suffix}")).is_file():
                shutil.copyfile(part, f"{copy}{suffix}")
        try:
            with closing(sqlite3.connect(copy)) as connection:
                return _rows(connection)
        except sqlite3.DatabaseError as error:
            raise ElfError(f"it is damaged, truncated or no SQLite database ({error})") from error


def _rows(connection: sqlite3.Connection) -> list[tuple[str, dict[str, Any]]]:
    connection.row_factory = sqlite3.Row
    connection.text_factory = lambda data: data.decode(errors="replace")
    described = "SELECT 1 FROM pragma_table_info(?) WHERE name = ?"
    present = [
        pair[0] for pair in _TABLES.items() if connection.execute(described, pair).fetchall()
    ]
    if not present:
        raise ElfError("it is an SQLite database, but not opencode-elf's")
    return [
        (table, {name: value for name, value in dict(row).items() if name != "embedding"})
        for table in present
        for row in connection.execute(f"SELECT * FROM {table} ORDER BY rowid")
    ]
