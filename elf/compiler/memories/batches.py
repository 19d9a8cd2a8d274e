"""Update the cache's memories from their files, a batch at a time."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence

from elf.compiler.enclosing import adopted_file
from elf.compiler.overlay.versions import may_overlay, overlay
from elf.compiler.sources import SourceFile, any_unread
from elf.compiler.tree import files_from
from elf.model.entries import GLOBAL, PROJECT, Kind, Memory, is_enclosing
from elf.model.errors import Problem
from elf.model.frozen import frozen
from elf.model.progress import Progress
from elf.model.settings import Settings
from elf.policy.globs import anchor
from elf.store.audit import audit_if_due
from elf.store.cache import Cache
from elf.store.corpus import Corpus, IndexedText
from elf.store.memories import MemoryTables
from elf.workspace.paths import as_text
from elf.workspace.project import Workspace

Listing = Mapping[str, str]  # each file's stamp, by its name
Listings = Mapping[str, Listing]  # by origin
ProjectSettings = Mapping[str, Settings]  # by origin: the project's own, and each enclosing one's

_BATCH = 200  # files per commit, so that a short session still leaves the next one less to do


@frozen()
class Changes:
    changed: Sequence[SourceFile]
    removed: Sequence[str]
    problems: Sequence[Problem] = ()  # from laying git's versions over the work tree
    is_overlaid: bool = False  # some file in force is not simply the one on disk


class MemoryCompiler:
    def __init__(self, workspace: Workspace, cache: Cache) -> None:
        self._workspace = workspace
        self._cache = cache
        self.tables = MemoryTables(cache)
        self.corpus = Corpus(cache, "recall")

    def is_shared(self) -> bool:
        """Return whether another process can write to the same cache."""
        return not self._cache.in_memory

    def audit(self) -> None:
        """Now and then, check the whole cache. If it is damaged, discard it and raise."""
        audit_if_due(self._cache)

    def changes(self, listings: Listings, projects: ProjectSettings) -> Changes:
        compiled = self.tables.stamps()
        files = files_from(self._workspace, GLOBAL, _strike_off(GLOBAL, listings[GLOBAL], compiled))
        problems: Sequence[Problem] = ()
        is_overlaid = False
        for origin, settings in projects.items():
            workspace = self._workspace.at("" if origin == PROJECT else origin)
            listing = listings.get(origin, {})
            if origin == PROJECT and not may_overlay(workspace, settings):
                new = _strike_off(origin, listing, compiled)  # far quicker in a large store
                files = [*files_from(workspace, origin, new), *files]
                continue
            on_disk = files_from(workspace, PROJECT, listing)
            project = overlay(workspace, settings, on_disk, (Kind.MEMORY,))
            is_overlaid |= project.files is not on_disk
            if origin == PROJECT:  # the rulebook has the same problems of the others
                files, problems = [*project.files, *files], project.problems
            else:
                files += [adopted_file(file, origin) for file in project.files]
        changed = [f for f in files if compiled.pop(_key(f.origin, f.name), None) != f.stamp]
        return Changes(changed, list(compiled), problems, is_overlaid)

    def changes_since(self, before: Listings, listings: Listings) -> Changes:
        """Compare two listings. Fast, but valid only if the cache holds exactly `before`."""
        changed, removed = [], []
        for origin, listing in listings.items():
            old = before[origin]
            new = {name: seen for name, seen in listing.items() if old.get(name) != seen}
            if is_enclosing(origin):
                theirs = files_from(self._workspace.at(origin), PROJECT, new)
                changed += [adopted_file(file, origin) for file in theirs]
            else:
                changed += files_from(self._workspace, origin, new)
            removed += [_key(origin, name) for name in old.keys() - listing.keys()]
        return Changes(changed, removed)

    def apply(
        self, changes: Changes, *, seconds: float | None = None, progress: Progress | None = None
    ) -> bool:
        """Write the changes to the cache. Return whether that finished within `seconds`."""
        started, total = time.monotonic(), len(changes.changed)
        if changes.removed:
            with self._cache.transaction():
                self._index(self.tables.remove(changes.removed))
        for start in range(0, total, _BATCH):
            if start and seconds is not None and time.monotonic() - started > seconds:
                return False
            self._compile(changes.changed[start : start + _BATCH])
            if progress:
                progress(min(start + _BATCH, total), total)
        return True

    def _compile(self, files: Sequence[SourceFile]) -> None:
        parsed = [file.load() for file in files]  # slow, so not under the lock
        with self._cache.transaction():
            ids = self.tables.remove(_key(file.origin, file.name) for file in files)
            for file, content in zip(files, parsed, strict=True):
                stamp = "unread" if any_unread(content.problems) else file.stamp
                self.tables.add(_key(file.origin, file.name), stamp, content, anchor)
                ids.update(entry.id for entry in content.entries)
            self._index(ids)

    def _index(self, ids: set[str]) -> None:
        texts = defaultdict(list)  # two files may claim one id, and neither is lost
        for entry in self.tables.entries(ids):
            texts[entry.id].append(_searchable(entry.body))
        self.corpus.remove(ids - texts.keys())
        self.corpus.put(IndexedText(id, "\n".join(parts)) for id, parts in texts.items())


def _strike_off(origin: str, listing: Listing, compiled: dict[str, str]) -> Listing:
    """Remove the listed files from `compiled`, and return those whose stamps differ from it."""
    return {n: seen for n, seen in listing.items() if compiled.pop(_key(origin, n), None) != seen}


def _key(origin: str, name: str) -> str:
    return as_text(f"{origin}:{name}")


def _searchable(memory: Memory) -> str:
    parts = (memory.text, memory.hypothesis, memory.outcome, memory.why, *memory.cues, *memory.tags)
    return "\n".join(filter(None, parts))
