"""Keep the rulebook fresh. Every event asks for it, so an unchanged one costs only some stats."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from elf.compiler.sources import SMALL_KINDS, Compiled, Inputs, any_unread
from elf.model.entries import BUILTIN, GLOBAL, PROJECT, Kind
from elf.store.cache import Cache, digest
from elf.workspace.config_files import config_files, config_variables
from elf.workspace.files import BUILTIN_ENTRIES
from elf.workspace.project import Workspace
from elf.workspace.stamps import StampCheck, stamps_of, survey, walk

_FOLDERS = tuple(kind.folder for kind in SMALL_KINDS)
CACHE_WAIT = 0.05  # seconds; a guard's answer matters more than keeping it


class _Latest(NamedTuple):
    inputs: Inputs
    compiled: Compiled
    stamp_checks: Mapping[Kind | None, StampCheck]  # None is for what all kinds depend on
    is_whole: bool  # all could be read

    def is_intact(self, kinds: Iterable[Kind]) -> bool:
        return self.is_whole and all(self.stamp_checks[kind].is_intact() for kind in (None, *kinds))


class Rulebooks:
    """The rulebook of one project. The caller holds a lock."""

    def __init__(self, workspace: Workspace, cache: Cache, options: Mapping[str, Any]) -> None:
        self._workspace = workspace
        self._cache = cache
        self._options = options
        self._builtin = _files(walk(BUILTIN_ENTRIES, _FOLDERS))
        self._latest: _Latest | None = None

    def current(self, kinds: Iterable[Kind] = SMALL_KINDS) -> Compiled:
        """Return the rulebook, recompiled if settings or files of these kinds have changed."""
        if self._latest is None or not self._latest.is_intact(kinds):
            self._latest = self._refresh()
        return self._latest.compiled

    def _refresh(self) -> _Latest:
        workspace, latest = self._workspace, self._latest
        listings = {BUILTIN: self._builtin}
        stamps: dict[Kind | None, dict[str, str]] = {kind: {} for kind in (None, *SMALL_KINDS)}
        for origin, root in ((PROJECT, workspace.entries), (GLOBAL, workspace.home.entries)):
            listing = dict(survey(root, _FOLDERS))
            listings[origin] = _files(listing.items())
            for name, seen in listing.items():
                stamps[Kind.of_name(name)][f"{root}/{name}"] = seen
        config = stamps_of(config_files(workspace))
        head = stamps_of(workspace.checkout.head_files() if workspace.checkout else ())
        inputs = Inputs(listings, tuple(config.values()), tuple(head.values()))
        if latest and latest.is_whole and latest.inputs == inputs and latest.compiled.is_fresh():
            compiled = latest.compiled  # only a folder's times have changed
        else:
            with self._cache.waiting(CACHE_WAIT):
                compiled = self._load(inputs)
        stamps[None] |= {**compiled.watched, **config, **head}
        checks = {kind: StampCheck(each) for kind, each in stamps.items()}
        return _Latest(inputs, compiled, checks, not any_unread(compiled.rulebook.problems))

    def _load(self, inputs: Inputs) -> Compiled:
        variant = digest(self._options, config_variables(self._workspace))
        name, key = f"rulebook {digest(self._workspace.root)} {variant}", digest(inputs)
        cached: Compiled | None = self._cache.product(name, key)
        if cached and cached.is_fresh():
            return cached
        from elf.compiler.build import Build

        compiled = Build(self._workspace, self._cache).run(inputs, self._options, variant)
        if not any_unread(compiled.rulebook.problems):
            self._cache.keep(name, key, compiled)
        return compiled


def _files(listing: Iterable[tuple[str, str]]) -> dict[str, str]:
    return {name: seen for name, seen in listing if name[-1] != "/"}
