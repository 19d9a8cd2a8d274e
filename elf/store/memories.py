"""The cache's tables of compiled memories, their files and their path globs."""

import json
from collections.abc import Callable, Iterable
from typing import NamedTuple

from elf.model.entries import GLOBAL, PROJECT, Entry, Memory, retired_by
from elf.model.errors import Problem
from elf.model.rulebook import Parsed
from elf.store.cache import Cache, pickled
from elf.store.rows import LISTED


class MemoryRevision(NamedTuple):
    generation: int
    number: int  # grows with every write, by any process
    files: int


class MemoryTables:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    def revision(self) -> MemoryRevision:
        match self._cache.read("SELECT number, files FROM revision"):
            case [(int(number), int(files))]:
                return MemoryRevision(self._cache.generation, number, files)
        raise self._cache.damaged("it has no revision")

    def stamps(self) -> dict[str, str]:
        return dict(self._cache.read("SELECT file, stamp FROM memory_files"))

    def files_of(self, ids: Iterable[str]) -> list[tuple[str, str, str]]:
        """Return each memory's id, its file, and the file's stamp when it was compiled."""
        sql = "SELECT id, file, stamp FROM memories JOIN memory_files USING (file)"
        return self._cache.read(f"{sql} WHERE id IN {LISTED}", (_as_list(ids),))

    def remove(self, files: Iterable[str]) -> set[str]:
        """Forget these files, and return the ids that they held."""
        names = (_as_list(files),)
        with self._cache.transaction() as db:
            rows = db.execute(f"SELECT id FROM memories WHERE file IN {LISTED}", names).fetchall()
            for table in ("memories", "memory_paths", "retired"):
                db.execute(f"DELETE FROM {table} WHERE file IN {LISTED}", names)
            gone = db.execute(f"DELETE FROM memory_files WHERE file IN {LISTED}", names).rowcount
            db.execute("UPDATE revision SET number = number + 1, files = files - ?", (gone,))
        return {id for (id,) in rows}

    def add(self, file: str, stamp: str, parsed: Parsed, anchor: Callable[[str], str]) -> None:
        with self._cache.transaction() as db:
            problems = pickled(parsed.problems) if parsed.problems else None
            db.execute("INSERT INTO memory_files VALUES (?, ?, ?)", (file, stamp, problems))
            db.execute("UPDATE revision SET number = number + 1, files = files + 1")
            for entry in parsed.entries:
                memory = entry.body
                assert isinstance(memory, Memory)
                row = (file, entry.id, entry.origin, entry.name.casefold(), pickled(entry))
                db.execute("INSERT INTO memories VALUES (?, ?, ?, ?, ?)", row)
                for glob in memory.paths:
                    sql = "INSERT INTO memory_paths VALUES (?, ?, ?, ?, ?)"
                    db.execute(sql, (file, entry.id, anchor(glob), glob, entry.base))
                for id in retired_by(entry.origin, entry.name, memory):
                    db.execute("INSERT INTO retired VALUES (?, ?, ?)", (file, entry.origin, id))

    def entries(self, ids: Iterable[str] | None = None) -> list[Entry[Memory]]:
        if ids is None:
            rows = self._cache.read("SELECT entry FROM memories")
        else:
            sql = f"SELECT entry FROM memories WHERE id IN {LISTED}"
            rows = self._cache.read(sql, (_as_list(ids),))
        return [self._cache.unpickle(entry) for (entry,) in rows]

    def globs(self, anchors: Iterable[str]) -> list[tuple[str, str, str]]:
        """Return the id, glob and base of each path trigger that has one of these anchors."""
        sql = f"SELECT id, glob, base FROM memory_paths WHERE anchor IN {LISTED} ORDER BY id"
        return self._cache.read(sql, (_as_list(anchors),))

    def problems(self) -> list[Problem]:
        rows = self._cache.read("SELECT problems FROM memory_files WHERE problems IS NOT NULL")
        return [problem for (problems,) in rows for problem in self._cache.unpickle(problems)]

    def retired(self) -> list[tuple[str, str]]:
        """Return each id that is no longer recalled, after the origin that retired it."""
        return self._cache.read("SELECT origin, id FROM retired")

    def replaced(self) -> list[str]:
        """Return the ids of the global memories that a project memory overrides by name."""
        sql = """
            SELECT id FROM memories AS personal WHERE origin = ? AND EXISTS
                (SELECT 1 FROM memories WHERE origin = ? AND name = personal.name)
        """
        return [id for (id,) in self._cache.read(sql, (GLOBAL, PROJECT))]

    def origins(self) -> list[tuple[str, str]]:
        """Return the origin and id of every memory."""
        return self._cache.read("SELECT origin, id FROM memories")


def _as_list(values: Iterable[str]) -> str:
    return json.dumps(list(values))
