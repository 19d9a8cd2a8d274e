"""The cache of a work tree's compiled entries. Deleting it loses nothing.

Values are pickled: only their owner can write the file, and only the build that wrote it reads it.
Each carries a checksum, since SQLite does not notice a changed byte in one.
"""

import os
import pickle
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from elf.model.hashing import blake2b
from elf.store.database import Database, StoreDamagedError, StoreError, error_code
from elf.workspace.project import Workspace
from elf.workspace.stamps import build_stamp

_CHECKSUM_BYTES = 8
OTHER_BUILDS_KEPT = 2  # two installations may take turns in one work tree

_SCHEMA = """
-- Anything worth keeping that is worked out from inputs: settings, the rulebook, parsed files.
CREATE TABLE products (name TEXT PRIMARY KEY, inputs TEXT NOT NULL, value BLOB NOT NULL);

CREATE TABLE memory_files (
    file TEXT PRIMARY KEY, stamp TEXT NOT NULL, problems BLOB
) WITHOUT ROWID;
CREATE INDEX memory_files_with_problems ON memory_files (file) WHERE problems IS NOT NULL;

CREATE TABLE memories (
    file TEXT NOT NULL,
    id TEXT NOT NULL,
    origin TEXT NOT NULL,
    name TEXT NOT NULL,
    entry BLOB NOT NULL
);
CREATE INDEX memories_by_file ON memories (file);
CREATE INDEX memories_by_id ON memories (id);
CREATE INDEX memories_by_name ON memories (origin, name, id);

CREATE TABLE memory_paths (
    file TEXT NOT NULL, id TEXT NOT NULL, anchor TEXT NOT NULL, glob TEXT NOT NULL,
    base TEXT NOT NULL
);
CREATE INDEX memory_paths_by_file ON memory_paths (file);
CREATE INDEX memory_paths_by_anchor ON memory_paths (anchor);

-- Memories that are not recalled, each with the file that says so and that file's origin.
CREATE TABLE retired (file TEXT NOT NULL, origin TEXT NOT NULL, id TEXT NOT NULL);
CREATE INDEX retired_by_file ON retired (file);

CREATE TABLE revision (number INTEGER NOT NULL, files INTEGER NOT NULL);
INSERT INTO revision VALUES (0, 0);
"""


def digest(*values: object) -> str:
    return blake2b(ascii(values).encode(), digest_size=12).hexdigest()


def cache_folder(workspace: Workspace) -> Path:
    """Return the folder that holds this work tree's caches."""
    return workspace.home.cache / digest(str(workspace.root))


class Cache(Database):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(cache_folder(workspace) / f"cache-{build_stamp()}.db")
        if not os.path.exists(self.path):
            _delete_old_caches(self.path.parent)

    def migrations(self) -> Sequence[str]:
        return [_SCHEMA]

    def is_damage(self, error: Exception) -> bool:
        """A cache is cheap to rebuild, so a missing column, bad text or a broken index counts."""
        codes = (sqlite3.SQLITE_OK, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT)
        is_odd = isinstance(error, sqlite3.OperationalError | sqlite3.IntegrityError)
        return super().is_damage(error) or (is_odd and error_code(error) in codes)

    def damaged(self, sign: str) -> StoreDamagedError:
        """Discard the file, and return the error that makes the caller start again."""
        self.start_afresh()
        return StoreDamagedError(f"{self.path} was damaged ({sign}).")

    def product(self, name: str, inputs: str) -> Any:
        """Return the value cached under `name` for these inputs, or None. An error is a miss."""
        with suppress(StoreError):  # guards must hold without a cache
            sql = "SELECT value FROM products WHERE name = ? AND inputs = ?"
            if (data := self.value(sql, (name, inputs))) is not None:
                return self.unpickle(data)
        return None

    def keep(self, name: str, inputs: str, value: object) -> None:
        """Cache a value, if the database can be written."""
        data = pickled(value)
        with suppress(StoreError):
            self.write("REPLACE INTO products VALUES (?, ?, ?)", (name, inputs, data))

    def unpickle(self, data: bytes) -> Any:
        if not has_checksum(data):
            raise self.damaged("a wrong checksum")
        return pickle.loads(data)  # which stops before the checksum


def pickled(value: object) -> bytes:
    data = pickle.dumps(value)
    return data + _checksum(data)


def has_checksum(data: object) -> bool:
    """Return whether `data` is an unchanged result of `pickled`."""
    return isinstance(data, bytes) and data[-_CHECKSUM_BYTES:] == _checksum(data[:-_CHECKSUM_BYTES])


def _checksum(data: bytes) -> bytes:
    return blake2b(data, digest_size=_CHECKSUM_BYTES).digest()


def _delete_old_caches(folder: Path) -> None:
    """Delete all but the newest caches. An engine that still uses one builds it again."""
    with suppress(OSError):  # the next build tries again
        for database in sorted(folder.glob("cache-*.db"), key=os.path.getmtime)[
            :-OTHER_BUILDS_KEPT
        ]:
            for file in folder.glob(f"{database.stem}.*"):
                file.unlink()
