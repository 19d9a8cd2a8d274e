"""The fresh, cached view of a project's entries that every command and hook starts from."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypeVar

from elf.compiler.nesting import NestedRulebooks
from elf.compiler.sources import SMALL_KINDS, Compiled
from elf.model.entries import Body, Entry, Kind
from elf.model.errors import ElfError, Problem
from elf.model.rulebook import Rulebook
from elf.store.cache import Cache
from elf.workspace.project import Workspace

if TYPE_CHECKING:
    from elf.compiler.entry_file import EntryFile
    from elf.compiler.memories.compiled import CompiledMemories
    from elf.model.progress import Progress

Named = TypeVar("Named", bound="Entry[Body] | EntryFile")


def match_id(id: str, candidates: Sequence[Named]) -> Named | None:
    """Find the candidate with this id, ignoring case. A unique last part of an id matches too."""
    wanted = id.casefold()
    suffixes = f"/{wanted}", f":{wanted}"
    found = (
        [each for each in candidates if each.id == id][:1]
        or [each for each in candidates if each.id.casefold() == wanted][:1]
        or [each for each in candidates if each.id.casefold().endswith(suffixes)]
    )
    if len(found) > 1:
        raise ElfError(f"{id} could be any of {', '.join(each.id for each in found)}.")
    return found[0] if found else None


class Catalog:
    def __init__(
        self,
        workspace: Workspace,
        options: Mapping[str, Any] | None = None,
        *,
        resident: bool = False,
    ) -> None:
        """Open the cache. A `resident` (long-lived) process leaves large compiles to a child."""
        self.workspace = workspace
        self.cache = Cache(workspace)
        self._rulebooks = NestedRulebooks(workspace, self.cache, options or {})
        self._resident = resident
        self._in_force: frozenset[tuple[str, str]] = frozenset()
        self._entries: list[Entry[Body]] = []
        self._listed_for: object = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def compiled(self, kinds: Iterable[Kind] = SMALL_KINDS) -> Compiled:
        return self._rulebooks.current(kinds)

    def rulebook(self) -> Rulebook:
        return self.compiled().rulebook

    @cached_property
    def memories(self) -> "CompiledMemories":
        from elf.compiler.memories.compiled import (
            CompiledMemories,  # a guard's answer needs none of it
        )

        return CompiledMemories(self.workspace, self.cache, resident=self._resident)

    def compile(self, progress: "Progress | None" = None) -> None:
        """Bring everything up to date, however long that takes."""
        self.cache.recovering(lambda: self.memories.watch.complete(self.compiled(), progress))

    def entries(self, progress: "Progress | None" = None) -> list[Entry[Body]]:
        """Return every entry on file, in force or not, and the guards that only HEAD has."""
        self.compile(progress)
        return list(self.cache.recovering(self._listed))

    def in_force(self, entry: Entry[Body]) -> bool:
        """Return whether an entry from `entries` or `find` applies."""
        return (entry.id, entry.file) in self._in_force

    def problems(self) -> list[Problem]:
        def read() -> list[Problem]:
            self.compile()
            return list(dict.fromkeys([*self.rulebook().problems, *self.memories.problems()]))

        return self.cache.recovering(read)

    def find(self, id: str) -> Entry[Body]:
        """Return the entry that `id` names. Raise, with a hint, if there is none."""
        entries = self.entries()
        if found := match_id(id, entries):
            return found
        hint = self._hint(id.casefold(), [entry.id for entry in entries])
        raise ElfError(f"There is no entry {id}. {hint}")

    def close(self) -> None:
        if "memories" in vars(self):
            self.memories.watch.close()
        self.cache.close()

    def _hint(self, wanted: str, ids: Sequence[str]) -> str:
        """Return the error in a file of that name, or else suggest a similar id."""
        import difflib

        for problem in self.problems():
            stem = problem.file.casefold().rpartition(".")[0]
            if problem.severity == "error" and stem.endswith(f"/{wanted}"):
                return str(problem)
        holding = [id for id in ids if wanted and wanted in id.casefold()]
        close = holding or difflib.get_close_matches(wanted, ids, n=1)
        return f"Did you mean {close[0]}?" if close else "`elf list` shows them all."

    def _listed(self) -> list[Entry[Body]]:
        from elf.compiler.assemble import precedence

        book, revision = self.rulebook(), self.memories.tables.revision()
        if self._listed_for != (book, revision):
            memories = self.memories.tables.entries()
            hidden = self.memories.hidden(book.settings)
            recalled = [memory for memory in memories if memory.id not in hidden]
            live: list[Entry[Body]] = [*book.rules, *book.heuristics, *book.guards, *book.rewrites]
            self._in_force = frozenset((entry.id, entry.file) for entry in (*live, *recalled))
            on_file = {entry.id for entry in book.on_file}
            at_head = [guard for guard in book.guards if guard.id not in on_file]
            order = {kind.body_type: place for place, kind in enumerate(Kind)}
            self._entries = [*book.on_file, *at_head, *memories]
            self._entries.sort(key=lambda entry: (order[type(entry.body)], precedence(entry)))
            self._listed_for = book, revision
        return self._entries
