"""The two sides of a diff. Nothing personal goes into them, so every reader sees the same."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from elf.compiler.assemble import assemble
from elf.compiler.overlay.merge import blob_file
from elf.compiler.overlay.versions import Overlaid, add_sources, is_of_kinds
from elf.compiler.sources import SourceFile
from elf.compiler.tree import entry_files
from elf.git.remotes import fetching
from elf.git.trees import Blob, files_at
from elf.hosts.claude.config import hooked_events
from elf.hosts.opencode.config import options_path, plugin_entries
from elf.model.entries import BUILTIN, Kind
from elf.model.errors import ElfError
from elf.model.rulebook import Parsed, Rulebook
from elf.model.settings import Configuration, Settings
from elf.settings.layers import PLUGIN_ONLY, setting_name
from elf.settings.resolution import project_settings
from elf.syntax.jsonc import Jsonc, JsonError
from elf.workspace.config_files import (
    CLAUDE_SETTINGS,
    HOST_CONFIGS,
    PROJECT_CONFIGS,
    PROJECT_OPENCODE_CONFIGS,
)
from elf.workspace.project import ENTRIES_FOLDER, Workspace

Files = Mapping[str, Blob]  # ELF's folder and the settings files, by path from the project root


@dataclass(frozen=True)
class Side:
    files: Files
    rulebook: Rulebook  # its `on_file` has only those memories whose files differ
    plugin: dict[str, Any] | None  # the plugin's own options; None if OpenCode does not load it
    unread_sources: frozenset[str]

    @property
    def guards_claude_code(self) -> bool:
        if blob := self.files.get(CLAUDE_SETTINGS):
            with suppress(JsonError, RecursionError):  # Claude Code finds no hook in it either
                settings = Jsonc(blob.read(), CLAUDE_SETTINGS)
                is_hooked = "PreToolUse" in hooked_events(settings)
                return is_hooked and not settings.get("disableAllHooks")
        return False


def committed_files(workspace: Workspace, revision: str | None) -> dict[str, Blob]:
    top, prefix = workspace.require_top(), workspace.prefix
    if not revision:
        return {}
    return {
        path.removeprefix(prefix): fetching(top, blob)
        for name in (ENTRIES_FOLDER, *HOST_CONFIGS)
        for path, blob in (files_at(top, revision, prefix + name) or {}).items()
    }


def with_changes(files: Files, changes: Mapping[str, Blob | None]) -> dict[str, Blob]:
    return {name: blob for name, blob in {**files, **changes}.items() if blob}


def entry_name(path: str, kinds: Iterable[Kind] = Kind) -> str | None:
    """An entry file's name below the entries folder. None for any other file."""
    name = path.removeprefix(f"{ENTRIES_FOLDER}/")
    return name if is_of_kinds(name, tuple(kinds)) else None


def read_sides(workspace: Workspace, before: Files, after: Files) -> tuple[Side, Side]:
    old, new = _Unparsed(workspace, before), _Unparsed(workspace, after)
    shared = old.sources.keys() & new.sources.keys()
    parsed = {
        key: _load(file)
        for key, file in (old.sources | new.sources).items()
        if key not in shared or Kind.of_name(file.name) is not Kind.MEMORY
    }
    return old.side(parsed), new.side(parsed)


class _Unparsed:
    def __init__(self, workspace: Workspace, files: Files) -> None:
        self._files = files
        configs = {name: files[name].read() for name in PROJECT_CONFIGS if name in files}
        self._plugin = _plugin_options(configs)
        self._settings, self._problems = project_settings(configs)
        self._unread: set[str] = set()
        found = [
            blob_file(name, blob) for path, blob in files.items() if (name := entry_name(path))
        ]
        for source in self._settings.sources:
            fetched = Overlaid([])
            add_sources(fetched, workspace, [source], tuple(Kind))
            found += fetched.files
            self._problems += fetched.problems
            if fetched.problems:
                self._unread.add(source.name)
        found += entry_files(workspace, BUILTIN, Kind)
        self.sources = {(file.origin, file.name, file.stamp): file for file in found}

    def side(self, parsed: Mapping[tuple[str, str, str], Parsed]) -> Side:
        settings = self._settings
        rulebook = assemble(
            (parsed[key] for key in self.sources if key in parsed),
            Configuration(settings=settings, personal=Settings(), committed=settings),
            problems=self._problems,
        )
        return Side(self._files, rulebook, self._plugin, frozenset(self._unread))


def _load(file: SourceFile) -> Parsed:
    """To take a file that git cannot give for an empty one could hide a weakened guard."""
    parsed = file.load()
    for problem in parsed.problems:
        if problem.code == "unreadable":
            raise ElfError(str(problem))
    return parsed


def _plugin_options(configs: Mapping[str, bytes]) -> dict[str, Any] | None:
    found: dict[str, Any] | None = None
    for name in filter(configs.__contains__, PROJECT_OPENCODE_CONFIGS):
        with suppress(JsonError, RecursionError):  # reading the settings reports it
            config = Jsonc(configs[name], name)
            if plugin_entries(config):
                options = config.get(*path) if (path := options_path(config)) else {}
                named = options.items() if isinstance(options, dict) else ()
                found = {str(setting_name(key)): value for key, value in named}
                found = {key: value for key, value in found.items() if key in PLUGIN_ONLY}
    return found
