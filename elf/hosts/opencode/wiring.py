"""Wiring ELF into OpenCode: the shim's files, and its entry in opencode.json."""

import re
from pathlib import Path

from elf.hosts.json_files import HostFile
from elf.hosts.opencode.config import plugin_entries
from elf.workspace.changes import Change, content
from elf.workspace.config_files import PROJECT_OPENCODE_CONFIGS, global_opencode_configs
from elf.workspace.files import PACKAGE
from elf.workspace.home import opencode_config_folder
from elf.workspace.project import Workspace

SHIPPED_SHIM = PACKAGE / "hosts" / "opencode" / "plugin"
SHIM_FILES = ("index.js", "tui.js")
# OpenCode would add this key by itself, and so leave the file modified.
_BLANK = b'{\n  "$schema": "https://opencode.ai/config.json"\n}\n'


class OpenCode:
    def __init__(self, workspace: Workspace, *, is_global: bool) -> None:
        if is_global:
            self._folder, paths = opencode_config_folder(), global_opencode_configs()
        else:
            self._folder = workspace.root / ".opencode"
            paths = [workspace.root / name for name in PROJECT_OPENCODE_CONFIGS]
        self._shim = self._folder / "elf" / "plugin"
        self.files = [HostFile(workspace, path, plugin_entries, _BLANK) for path in paths]

    def install(self) -> list[Change]:
        changes = [
            Change.to(self._shim / name, (SHIPPED_SHIM / name).read_bytes())
            for name in stale_shim_files(self._shim)
        ]
        if not any(plugin_entries(file.read()) for file in self.files):
            config = self._config()
            shim = f"./{self._shim.relative_to(config.path.parent).as_posix()}"
            changes.append(config.adding([(("plugin",), [shim, {}])]))
        return changes

    def uninstall(self) -> list[Change]:
        shim = [Change.to(self._shim / name, None) for name in SHIM_FILES]
        return [*(file.removing() for file in self.files), *shim]

    def _config(self) -> HostFile:
        """Best, one that lists plugins: a second list could replace the first."""
        existing = [file for file in self.files if file.path.exists()]
        existing.sort(key=lambda file: "plugin" in file.read().value)
        new = (file for file in self.files if file.path == self._folder / "opencode.json")
        return existing[-1] if existing else next(new)


def shim_version(folder: Path) -> int | None:
    found = re.match(rb".*\bshim (\d+)", content(folder / "index.js") or b"")
    return int(found[1]) if found else None


def stale_shim_files(folder: Path) -> list[str]:
    """Those that differ from this ELF's. A teammate's newer shim is left alone."""
    if (shim_version(folder) or 0) > (shim_version(SHIPPED_SHIM) or 0):
        return []
    return [name for name in SHIM_FILES if _lines(folder / name) != _lines(SHIPPED_SHIM / name)]


def _lines(file: Path) -> list[bytes]:
    return (content(file) or b"").splitlines()  # git may have changed the line endings
