"""The cache of a work tree's compiled entries. Deleting it loses nothing.

Values are pickled: only their owner can write the file, and only the build that wrote it reads it.
"""

import hashlib
import os
import pickle
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from elf.store.database import Database, StoreDamagedError, StoreError
from elf.workspace.project import Workspace
from elf.workspace.stamps import build_stamp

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
    file TEXT NOT NULL, id TEXT NOT NULL, anchor TEXT NOT NULL, glob TEXT NOT NULL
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
    return hashlib.blake2b(ascii(values).encode(), digest_size=12).hexdigest()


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

    def product(self, name: str, inputs: str) -> Any:
        """Return the value cached under `name` for these inputs, or None. An error is a miss."""
        with suppress(StoreError):  # guards must hold without a cache
            sql = "SELECT value FROM products WHERE name = ? AND inputs = ?"
            if (data := self.value(sql, (name, inputs))) is not None:
                return self.unpickle(data)
        return None

    def keep(self, name: str, inputs: str, value: object) -> None:
        """Cache a value, if the database can be written."""
        data = pickle.dumps(value)
        with suppress(StoreError):
            self.write("REPLACE INTO products VALUES (?, ?, ?)", (name, inputs, data))

    def unpickle(self, data: bytes) -> Any:
        try:
            return pickle.loads(data)
        except Exception as error:  # damage that SQLite cannot see fails in any way at all
            self.start_afresh()
            raise StoreDamagedError(f"{self.path} was damaged ({error!r}).") from error


def _delete_old_caches(folder: Path) -> None:
    """Delete all but the newest caches. An engine that still uses one builds it again."""
    with suppress(OSError):  # the next build tries again
        for database in sorted(folder.glob("cache-*.db"), key=os.path.getmtime)[
            :-OTHER_BUILDS_KEPT
        ]:
            for file in folder.glob(f"{database.stem}.*"):
                file.unlink()
