"""Notice changed memory files, and decide when and where they are compiled.

A small store is scanned at every event. In a large one a scan would cost more than the event, so
an event checks only the folders and the files that it is about to deliver, and `scan` does the
rest between turns.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from elf.compiler.memories.batches import Changes, Listings, MemoryCompiler, ProjectSettings
from elf.compiler.sources import Compiled
from elf.compiler.tree import folder_of
from elf.model.entries import GLOBAL, PROJECT, Kind
from elf.model.errors import Problem
from elf.model.progress import Progress
from elf.workspace.project import Workspace
from elf.workspace.stamps import MISSING, StampCheck, stamp, survey

if TYPE_CHECKING:
    from elf.compiler.memories.background import BackgroundCompile

SMALL_STORE = 400  # files
_FOLDERS = (Kind.MEMORY.folder,)
_INLINE_SECONDS = 1.0
_SCAN_STEP = 200  # files between pauses


class _Settled(NamedTuple):
    """The state when the cache was last fully up to date."""

    state: object
    listings: Listings
    is_overlaid: bool


class MemoryWatch:
    def __init__(self, workspace: Workspace, compiler: MemoryCompiler, *, resident: bool) -> None:
        self.behind = False  # some files have yet to be compiled
        self.problems: Sequence[Problem] = ()
        self._workspace = workspace
        self._compiler = compiler
        self._may_fork = resident
        self._roots = {origin: folder_of(workspace, origin) for origin in (PROJECT, GLOBAL)}
        self._roots |= {base: workspace.at(base).entries for base in workspace.above}
        self._listings: dict[str, dict[str, str]] = {}
        self._stamp_check = StampCheck({})
        self._settled: _Settled | None = None
        self._child: BackgroundCompile | None = None

    def is_large(self) -> bool:
        listed = sum(map(len, self._listings.values()))
        return (listed or self._compiler.tables.revision().files) > SMALL_STORE

    def refresh(self, compiled: Compiled, *, hurried: bool = False) -> None:
        """Compile what an event has time for. With `hurried`, skip a large first scan."""
        if not (hurried or self._listings):
            self._compiler.audit()
        large = self.is_large()
        if large and hurried and not self._listings:
            return
        if not (self._listings and self._stamp_check.is_intact()):
            self._list(self._listings if large else {})
        self._catch_up(compiled)

    def scan(self, compiled: Compiled) -> Iterator[None]:
        """Stat every file, pausing often so that the caller can answer an event meanwhile."""
        self._compiler.audit()
        before, listings = self._listings, {}
        for origin, root in self._roots.items():
            listings[origin] = listing = dict[str, str]()
            for name, seen in survey(root, _FOLDERS):
                listing[name] = seen
                if len(listing) % _SCAN_STEP == 0:
                    yield
        if self._listings is before:  # else an event has seen something newer
            self._accept(listings)
            self._catch_up(compiled)

    def complete(self, compiled: Compiled, progress: Progress | None = None) -> None:
        """Scan and compile everything, however long it takes."""
        if not self._listings:
            self._compiler.audit()
        self._list(trusted={})
        if changes := self._changes(compiled):
            self._compiler.apply(changes, progress=progress)
            self._settle(changes, compiled)

    def verify(self, ids: Iterable[str], compiled: Compiled) -> bool:
        """Return whether these memories' files are unchanged, and recompile any that is not."""
        stale = []
        for _, origin, name, seen in self._files_of(ids):
            listed = self._listings[origin].get(name, MISSING) if self._listings else seen
            if stamp(f"{self._roots[origin]}/{name}") != listed:
                stale.append((origin, name))
        if stale:
            trusted = {origin: dict(listing) for origin, listing in self._listings.items()}
            for origin, name in stale:
                trusted.get(origin, {}).pop(name, None)
            self._list(trusted)
            self._catch_up(compiled)
        return not stale

    def outdated(self, ids: Iterable[str]) -> set[str]:
        """Return those of `ids` that a running compile has yet to reach."""
        files = self._files_of(ids) if self.behind else ()
        return {id for id, origin, name, seen in files if stamp(self._roots[origin] / name) != seen}

    def wait(self, seconds: float) -> None:
        """Wait up to `seconds` for a background compile to finish."""
        if self._child and (code := self._child.wait(seconds)) is not None:
            self.close()
            self._may_fork = code == 0  # after a failure, work here, where the error will show

    def close(self) -> None:
        if self._child:
            self._child.stop()
            self._child = None

    def _files_of(self, ids: Iterable[str]) -> Iterator[tuple[str, str, str, str]]:
        """Yield the id, origin, file name and compiled stamp of each memory that is on disk."""
        for id, file, seen in self._compiler.tables.files_of(ids):
            origin, _, name = file.partition(":")
            if origin in self._roots:
                yield id, origin, name, seen

    def _list(self, trusted: Listings) -> None:
        roots = self._roots.items()
        self._accept({key: dict(survey(root, _FOLDERS, trusted.get(key))) for key, root in roots})

    def _accept(self, listings: dict[str, dict[str, str]]) -> None:
        if listings == self._listings:
            return
        self._listings = listings
        large = self.is_large()
        stamps = {
            f"{self._roots[origin]}/{name}": seen
            for origin, listing in listings.items()
            for name, seen in listing.items()
            if name[-1] == "/" or not large
        }
        self._stamp_check = StampCheck(stamps)

    def _catch_up(self, compiled: Compiled) -> None:
        self.wait(0)
        if self._child or (changes := self._changes(compiled)) is None:
            return
        self.behind = True
        if len(changes.changed) > SMALL_STORE and self._may_fork and self._compiler.is_shared():
            from elf.compiler.memories.background import BackgroundCompile

            self._child = BackgroundCompile(self._workspace, self._listings, _projects(compiled))
        elif self._compiler.apply(changes, seconds=_INLINE_SECONDS):
            self._settle(changes, compiled)

    def _settle(self, changes: Changes, compiled: Compiled) -> None:
        self.behind = False
        self._settled = _Settled(self._state(compiled), self._listings, changes.is_overlaid)

    def _changes(self, compiled: Compiled) -> Changes | None:
        """Return the files to compile and to remove, or None if the cache is up to date."""
        if (settled := self._settled) and settled.state == self._state(compiled):
            if settled.listings is self._listings:
                return None
            if not settled.is_overlaid:
                return self._compiler.changes_since(settled.listings, self._listings)
        changes = self._compiler.changes(self._listings, _projects(compiled))
        self.problems = changes.problems
        return changes

    def _state(self, compiled: Compiled) -> object:
        overlays = {key: (each.follow, each.sources) for key, each in _projects(compiled).items()}
        return self._compiler.tables.revision(), compiled.watched, overlays


def _projects(compiled: Compiled) -> ProjectSettings:
    above = {base: settings for base, settings in compiled.others.items() if base.startswith("..")}
    return {PROJECT: compiled.rulebook.settings, **above}
