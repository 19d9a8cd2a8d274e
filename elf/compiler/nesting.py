"""Find the projects whose entries apply together, and keep their combined rulebook fresh."""

import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from elf.compiler.rulebooks import CACHE_WAIT, Rulebooks
from elf.compiler.sources import Compiled
from elf.model.entries import Kind
from elf.model.errors import ElfError
from elf.store.cache import Cache, digest
from elf.workspace.config_files import ELF_CONFIGS
from elf.workspace.project import ENTRIES_FOLDER, Workspace
from elf.workspace.stamps import StampCheck, stamps_of


class NestedRulebooks:
    """The rulebook of a project, with those of the projects around it up to the git root."""

    def __init__(self, workspace: Workspace, cache: Cache, options: Mapping[str, Any]) -> None:
        self._workspace = workspace
        self._cache = cache
        self._options = options
        self._own = Rulebooks(workspace, cache, options)
        self._others: dict[str, Rulebooks] = {}
        self._layout: StampCheck | None = None
        self._latest: tuple[list[int], list[Compiled], Compiled] | None = None
        self._lock = threading.Lock()

    def current(self, kinds: Iterable[Kind]) -> Compiled:
        """Return the rulebook, recompiled if settings or files of these kinds have changed."""
        with self._lock:
            if self._layout is None or not self._layout.is_intact():
                self._layout = self._find_projects()
            own = self._own.current(kinds)
            if not self._others:
                return own
            from elf.compiler.enclosing import combined

            others = {base: each.current(kinds) for base, each in self._others.items()}
            parts = [own, *others.values()]  # kept, so that their identities stay theirs
            identities = list(map(id, parts))
            if self._latest is None or self._latest[0] != identities:
                self._latest = identities, parts, combined(own, others)
            return self._latest[2]

    def _find_projects(self) -> StampCheck | None:
        """Update the projects. Return the check that tells when to look again, or None for now."""
        workspace = self._workspace
        if workspace.checkout is None and self._layout is not None:  # `git init` has run
            checkout = Workspace.find(workspace.root, workspace.home).checkout
            workspace = self._workspace = replace(workspace, checkout=checkout)
            self._own = Rulebooks(workspace, self._cache, self._options)
        if workspace.checkout is None:
            return StampCheck({str(file): "" for file in workspace.signs_of_git()})
        if not workspace.bases:
            return StampCheck({})
        head = stamps_of(workspace.checkout.head_files())
        folders = stamps_of(workspace.at(base).entries for base in workspace.bases)
        on_disk = workspace.enclosing()
        held = self._at_head([base for base in workspace.bases if base not in on_disk], head)
        # The relayed options may be the package's own, so the other projects get none.
        self._others = {
            base: self._others.get(base) or Rulebooks(workspace.at(base), self._cache, {})
            for base in workspace.bases
            if base in on_disk or base in (held or ())
        }
        return None if held is None else StampCheck(head | folders)

    def _at_head(self, bases: list[str], head: Mapping[str, str]) -> list[str] | None:
        """Return the bases at which HEAD has guards or settings, or None if it cannot be read."""
        name, key = f"projects {digest(bases)}", digest(head)
        with self._cache.waiting(CACHE_WAIT), suppress(ElfError):  # the compile reports it
            held: list[str] | None = self._cache.product(name, key) if bases else []
            if held is None:
                held = [base for base in bases if _has_committed_guards(self._workspace.at(base))]
                self._cache.keep(name, key, held)
            return held
        return None


def _has_committed_guards(workspace: Workspace) -> bool:
    from elf.git.links import linked_files_at

    folder, wanted = workspace.in_repository(ENTRIES_FOLDER), {Kind.GUARD.folder, *ELF_CONFIGS}
    return bool(linked_files_at(workspace.top, "HEAD", folder, only=wanted))
