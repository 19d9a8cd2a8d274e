"""Wire ELF into OpenCode, through the shim's files and an entry in opencode.json."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from elf.hosts.diagnosis import Diagnosis, program_output
from elf.hosts.json_files import HostFile
from elf.hosts.opencode import shim
from elf.hosts.opencode.config import PLUGIN_OPTIONS, options_path, plugin_entries, with_variables
from elf.hosts.wiring import DEFAULT_COMMAND, Files, WiredFile, Wiring
from elf.syntax.jsonc import Jsonc, JsonError
from elf.syntax.yaml.document import fold
from elf.workspace.changes import Change
from elf.workspace.config_files import PROJECT_OPENCODE_CONFIGS, global_opencode_configs
from elf.workspace.home import opencode_config_folder
from elf.workspace.project import ENTRIES_FOLDER, Workspace

# OpenCode would add this key by itself, and so leave the file modified.
_BLANK = b'{\n  "$schema": "https://opencode.ai/config.json"\n}\n'
_OLDEST_VERSION = (1, 18, 29)  # the first that takes the shim's form of export
_NEWEST_MAJOR = 2


class OpenCodeWiring(Wiring):
    title = "OpenCode"
    team_configs = PROJECT_OPENCODE_CONFIGS
    folders = ("elf/plugin",)
    shim = f"{ENTRIES_FOLDER}/plugin/index.js"

    def files(self, workspace: Workspace, *, is_global: bool) -> list[HostFile]:
        project = [workspace.root / name for name in self.team_configs]
        paths = global_opencode_configs() if is_global else project
        return [HostFile(workspace, path, plugin_entries, _BLANK) for path in paths]

    def install(self, workspace: Workspace, *, is_global: bool) -> list[Change]:
        folder = _shim_folder(workspace, is_global)
        files = self.files(workspace, is_global=is_global)
        changes = [
            Change.to(folder / name, (shim.SHIPPED_SHIM / name).read_bytes())
            for name in shim.stale_shim_files(folder)
        ]
        if not any(plugin_entries(file.read()) for file in files):
            config = _config_to_edit(files, new=folder.parent.with_name("opencode.json"))
            name = f"./{folder.relative_to(config.path.parent).as_posix()}"
            changes.append(config.adding([(("plugin",), [name, {}])]))
        return changes

    def uninstall(self, workspace: Workspace, *, is_global: bool) -> list[Change]:
        folder = _shim_folder(workspace, is_global)
        removed = [Change.to(folder / name, None) for name in shim.SHIM_FILES]
        return super().uninstall(workspace, is_global=is_global) + removed

    def diagnose(self, workspace: Workspace, wired: Sequence[WiredFile]) -> Iterator[Diagnosis]:
        for path, config, is_global in wired:
            yield Diagnosis("wiring", "ok", f"{config.file} loads ELF in OpenCode.")
            for name in plugin_entries(config).values():
                folder = path.parent / _as_path(name)
                shown = workspace.shown(Path(os.path.normpath(folder)))
                yield shim.diagnose_shim(folder, shown, is_global=is_global)

    def diagnose_program(self, root: Path) -> Iterator[Diagnosis]:
        if (program := shutil.which("opencode")) is None:
            return
        found = None
        with suppress(OSError, subprocess.TimeoutExpired):
            found = re.search(r"(\d+)\.(\d+)\.(\d+)", program_output([program, "--version"], root))
        if found is None:
            yield Diagnosis("opencode", "warning", f"{program} did not give its version.")
        elif tuple(map(int, found.groups())) < _OLDEST_VERSION:
            advice = f"Upgrade to {'.'.join(map(str, _OLDEST_VERSION))} or later."
            yield Diagnosis("opencode", "error", f"OpenCode {found[0]} is unsupported.", advice)
        elif int(found[1]) > _NEWEST_MAJOR:
            text = f"OpenCode {found[0]} is unsupported: this ELF knows 1.x and {_NEWEST_MAJOR}.x."
            yield Diagnosis("opencode", "warning", text, "Upgrade ELF, then run `elf init`.")
        else:
            yield Diagnosis("opencode", "ok", f"OpenCode {found[0]} is supported.")

    def engine_command(self, wired: Sequence[WiredFile]) -> tuple[str, ...]:
        config = wired[-1].config
        place = options_path(config)
        given = config.get(*place, "command") if place else None
        words = given if isinstance(given, list) else [given]
        return tuple(map(str, words)) if given else DEFAULT_COMMAND

    def expanded(self, command: Sequence[str]) -> list[str]:
        return list(map(with_variables, command))

    def logs(self) -> list[Path]:
        """Return the shim's log. It has its own, since it must write when there is no engine."""
        data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
        return [data / "opencode" / "log" / "elf.log"]

    def options(self, files: Files) -> dict[str, Any]:
        found: dict[str, Any] = {"plugin": False}
        names = {fold(name): name for name in PLUGIN_OPTIONS}
        for name in filter(files.__contains__, self.team_configs):
            with suppress(JsonError, RecursionError):  # reading the settings reports it
                if plugin_entries(config := Jsonc(files[name].read(), name)):
                    given = config.get(*path) if (path := options_path(config)) else {}
                    items = given.items() if isinstance(given, dict) else ()
                    own = {names[fold(key)]: value for key, value in items if fold(key) in names}
                    found = {"plugin": True, **own}
        return found

    def unhookings(self, before: Files, after: Files) -> Iterator[tuple[str, str]]:
        old, new = self.options(before), self.options(after)
        if not old["plugin"]:
            return
        if not new["plugin"] or (self.shim in before and self.shim not in after):
            yield "plugin", "OpenCode no longer loads ELF, so no guard applies"
            return
        for option in ("command", "directory"):
            if old.get(option) != new.get(option):
                yield option, "the plugin now starts another engine, or for another folder"
        if _timeout_ms(new) < min(_timeout_ms(old), shim.DEFAULT_TIMEOUT_MS):
            yield "timeout_ms", "a call runs unchecked when its answer takes longer"


def _shim_folder(workspace: Workspace, is_global: bool) -> Path:
    return (opencode_config_folder() / "elf" if is_global else workspace.entries) / "plugin"


def _config_to_edit(files: Sequence[HostFile], new: Path) -> HostFile:
    """Prefer a file that lists plugins, since a second list could replace the first."""
    existing = [file for file in files if file.path.exists()]
    existing.sort(key=lambda file: "plugin" in file.read().value)
    return existing[-1] if existing else next(file for file in files if file.path == new)


def _as_path(name: str) -> str:
    from urllib.request import url2pathname  # slow to import, and `elf diff` never needs it

    is_url = name.startswith("file://")
    return url2pathname(urlsplit(name).path) if is_url else os.path.expanduser(name)


def _timeout_ms(options: Mapping[str, Any]) -> float:
    with suppress(TypeError, ValueError, OverflowError):
        if (timeout := float(options.get("timeout_ms", 0))) > 0:
            return timeout
    return shim.DEFAULT_TIMEOUT_MS
