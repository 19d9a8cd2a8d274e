"""Compile a rulebook, reading again only what has changed."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

from elf.compiler.assemble import assemble
from elf.compiler.overlay.versions import committed, overlay, watched
from elf.compiler.sources import SMALL_KINDS, Compiled, Inputs, SourceFile, any_unread
from elf.compiler.tree import files_from
from elf.model.entries import BUILTIN, GLOBAL, PROJECT, Kind
from elf.model.errors import ElfError, Problem
from elf.model.rulebook import Parsed
from elf.model.settings import Configuration, Settings
from elf.store.cache import Cache, digest
from elf.workspace.config_files import PROJECT_CONFIGS, inherited_configs
from elf.workspace.project import ENTRIES_FOLDER, Workspace
from elf.workspace.proposals import proposal_files
from elf.workspace.stamps import stamps_of


class Build:
    """One compile. Each step's result is cached, so the next compile seldom needs pydantic."""

    def __init__(self, workspace: Workspace, cache: Cache) -> None:
        self._workspace = workspace
        self._cache = cache
        self._earlier: dict[str, Any] = {}
        self._steps: dict[str, Any] = {}
        self._git_problems: list[Problem] = []

    def run(self, inputs: Inputs, options: Mapping[str, Any], variant: str) -> Compiled:
        name = f"steps {digest(self._workspace.root)}"
        self._earlier = self._cache.product(name, "") or {}
        config = self._git_step(digest("config", inputs.head), self._committed_config)
        proposals = stamps_of(proposal_files(self._workspace))
        key = digest("settings", inputs.config, variant, config, proposals)
        configuration, config_problems = self._step(key, partial(self._resolve, options, config))
        if any_unread(config_problems):
            del self._steps[key]
        settings = configuration.settings
        both = watched(self._workspace, settings), watched(self._workspace, configuration.committed)
        dependencies = stamps_of(chain(*both))
        key = digest("guards", inputs.head, dependencies, configuration.committed)
        guards = self._git_step(key, partial(self._committed_guards, configuration.committed))
        if self._git_problems:
            self._steps.pop(key, None)
        on_disk = {
            origin: [self._cached(file) for file in files_from(self._workspace, origin, listing)]
            for origin, listing in inputs.listings.items()
        }
        current = overlay(self._workspace, settings, on_disk[PROJECT], SMALL_KINDS)
        files = [*map(self._cached, current.files), *on_disk[GLOBAL], *on_disk[BUILTIN]]
        rulebook = assemble(
            (file.load() for file in files),
            configuration,
            guards or (),
            (*config_problems, *self._git_problems, *current.problems),
        )
        if self._steps.keys() != self._earlier.keys():
            self._cache.keep(name, "", self._steps)
        return Compiled(rulebook, dependencies)

    def _step(self, key: str, work: Callable[[], Any]) -> Any:
        if key not in self._steps:
            self._steps[key] = self._earlier[key] if key in self._earlier else work()
        return self._steps[key]

    def _git_step(self, key: str, work: Callable[[], Any]) -> Any:
        try:
            return self._step(key, work)
        except ElfError as error:
            self._head_unreadable(str(error))
            return None

    def _cached(self, file: SourceFile) -> SourceFile:
        key = f"{file.origin}:{file.name}:{file.stamp}"

        def load() -> Parsed:
            parsed: Parsed = self._step(key, file.load)
            if any_unread(parsed.problems):
                del self._steps[key]
            return parsed

        return replace(file, load=load)

    def _resolve(
        self, options: Mapping[str, Any], at_head: Mapping[str, bytes] | None
    ) -> tuple[Configuration, list[Problem]]:
        from elf.settings.resolution import resolve

        return resolve(self._workspace, options, at_head)

    def _committed_config(self) -> dict[str, bytes] | None:
        """Read HEAD's settings files, by path from the project root. None without a HEAD."""
        workspace = self._workspace
        if workspace.checkout is None:
            return None
        from elf.git.links import linked_files_at

        found: dict[str, bytes] = {}
        for name in (*inherited_configs(workspace), *PROJECT_CONFIGS):
            blobs = linked_files_at(workspace.top, "HEAD", workspace.in_repository(name))
            if blobs is None:
                return None
            found.update((name, blob.read()) for blob in blobs.values())
        return found

    def _committed_guards(self, settings: Settings) -> list[Parsed]:
        files = committed(self._workspace, settings, (Kind.GUARD,)).files
        guards = [self._cached(file).load() for file in files]
        for problem in (problem for parsed in guards for problem in parsed.problems):
            if problem.code == "unreadable":
                self._head_unreadable(f"{problem.file}: {problem.message}")
        return guards

    def _head_unreadable(self, cause: str) -> None:
        message = f"A committed guard may not hold, because HEAD cannot be read. {cause}"
        self._git_problems = [Problem(ENTRIES_FOLDER, 1, "git-unreadable", message, "", "warning")]
