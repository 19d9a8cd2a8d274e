"""Look up compiled memories by id or by path, and say which are not in force."""

from collections.abc import Iterable, Sequence

from elf.compiler.assemble import in_scope, precedence
from elf.compiler.memories.batches import MemoryCompiler
from elf.compiler.memories.watch import MemoryWatch
from elf.model.entries import GLOBAL, PROJECT, Entry, Memory
from elf.model.errors import Problem
from elf.model.settings import Settings
from elf.policy import globs
from elf.store.cache import Cache
from elf.workspace.paths import project_path
from elf.workspace.project import Workspace


class CompiledMemories:
    def __init__(self, workspace: Workspace, cache: Cache, *, resident: bool) -> None:
        compiler = MemoryCompiler(workspace, cache)
        self._workspace = workspace
        self.tables = compiler.tables
        self.corpus = compiler.corpus
        self.watch = MemoryWatch(workspace, compiler, resident=resident)
        self._hidden: tuple[object, frozenset[str]] = (None, frozenset())

    def entries(self, ids: Iterable[str]) -> list[Entry[Memory]]:
        """Return these memories, except any whose edited file has yet to be compiled."""
        wanted = set(ids)
        return sorted(self.tables.entries(wanted - self.watch.outdated(wanted)), key=precedence)

    def about(self, paths: Sequence[str], settings: Settings) -> list[str]:
        """Return the ids of the memories whose globs match one of these paths."""
        root = self._workspace.root
        seen = {"": paths} | {
            base: [project_path(self._workspace.at(base).root, p, root.as_posix()) for p in paths]
            for base in self._workspace.above
        }
        anchors = {key for each in seen.values() for path in each for key in globs.anchors(path)}
        hidden = self.hidden(settings)
        found = (
            id
            for id, glob, base in self.tables.globs(anchors)
            if id not in hidden and any(globs.matches(glob, path) for path in seen.get(base, ()))
        )
        return list(dict.fromkeys(found))

    def hidden(self, settings: Settings) -> frozenset[str]:
        """Return the ids that are disabled, superseded, overridden or out of scope."""
        state = (self.tables.revision(), settings.disable, settings.scopes)
        if self._hidden[0] != state:
            self._hidden = state, frozenset(self._find_hidden(settings))
        return self._hidden[1]

    def problems(self) -> list[Problem]:
        return [*self.watch.problems, *self.tables.problems()]

    def _find_hidden(self, settings: Settings) -> Iterable[str]:
        yield from (id for origin, id in self.tables.retired() if in_scope(origin, settings))
        if in_scope(PROJECT, settings):
            yield from self.tables.replaced()
        if settings.disable or not {PROJECT, GLOBAL} <= set(settings.scopes):
            disabled = {id.casefold() for id in settings.disable}
            for origin, id in self.tables.origins():
                if id.casefold() in disabled or not in_scope(origin, settings):
                    yield id
