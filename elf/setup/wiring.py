"""Which hosts are set up to call ELF, in the project and globally, and whether they can."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from elf.hosts.claude.config import hooked_events
from elf.hosts.claude.wiring import EVENTS, ClaudeCode
from elf.hosts.opencode.config import options_path, plugin_entries, with_variables
from elf.hosts.opencode.wiring import SHIPPED_SHIM, OpenCode, shim_version, stale_shim_files
from elf.setup.findings import Finding
from elf.setup.programs import DEFAULT_COMMAND
from elf.syntax.jsonc import Jsonc, JsonError
from elf.workspace.project import Workspace


@dataclass
class Wiring:
    workspace: Workspace
    findings: list[Finding] = field(default_factory=list)
    commands: dict[str, tuple[str, ...]] = field(default_factory=dict)  # each host's engine
    shared_files: list[Path] = field(default_factory=list)  # those that the team needs

    @classmethod
    def of(cls, workspace: Workspace) -> "Wiring":
        wiring = cls(workspace)
        wiring._inspect_opencode()
        wiring._inspect_claude()
        if not wiring.commands:
            advice = "Run `elf init`, or `elf init --host claude`."
            wiring.findings.append(Finding("wiring", "error", "No agent calls ELF here.", advice))
        return wiring

    def _inspect_opencode(self) -> None:
        for path, config, is_global in self._wired(OpenCode):
            place = options_path(config)
            given = with_variables(config.get(*place, "command")) if place else None
            words = given if isinstance(given, list) else [given]
            self.commands["opencode"] = tuple(map(str, words)) if given else DEFAULT_COMMAND
            self.findings.append(Finding("wiring", "ok", f"{config.file} loads ELF in OpenCode."))
            for name in plugin_entries(config).values():
                self.findings.append(self._shim(path.parent / _as_path(name), is_global))

    def _shim(self, folder: Path, is_global: bool) -> Finding:
        shown = self.workspace.shown(Path(os.path.normpath(folder)))
        advice = f"Run `elf init{' --global' if is_global else ''}`."
        if folder.name == "index.js":
            message = f"OpenCode 2 skips {shown}: it loads only a folder."
            return Finding("shim", "warning", message, "Drop `/index.js` from the path.")
        version, shipped = shim_version(folder), shim_version(SHIPPED_SHIM) or 0
        if version is None:
            message = f"ELF's shim is missing from {shown}, and OpenCode will not say so."
            return Finding("shim", "error", message, advice)
        message = f"The shim in {shown} is version {version}"
        if version > shipped:
            return Finding("shim", "warning", f"{message}, newer than this ELF's.", "Upgrade ELF.")
        if stale_shim_files(folder):
            message += f", and differs from this ELF's version {shipped}."
            return Finding("shim", "warning", message, advice)
        return Finding("shim", "ok", f"{message}.")

    def _inspect_claude(self) -> None:
        files = [settings for _, settings, _ in self._wired(ClaudeCode)]
        if not files:
            return
        self.commands["claude"] = DEFAULT_COMMAND
        names = " and ".join(settings.file for settings in files)
        hooked = set().union(*map(hooked_events, files))
        if missing := ", ".join(event for event in EVENTS if event not in hooked):
            message, advice = f"{names} has no hook for {missing}.", "Run `elf init --host claude`."
            self.findings.append(Finding("wiring", "error", message, advice))
        elif off := next((each for each in files if each.get("disableAllHooks")), None):
            self.findings.append(Finding("wiring", "error", f"{off.file} sets disableAllHooks."))
        else:
            self.findings.append(Finding("wiring", "ok", f"{names} calls ELF in Claude Code."))

    def _wired(self, host: type[OpenCode | ClaudeCode]) -> Iterator[tuple[Path, Jsonc, bool]]:
        """The host's files that name ELF, the global ones first."""
        for is_global in (True, False):
            for file in host(self.workspace, is_global=is_global).files:
                try:
                    document = file.read()
                except (JsonError, OSError) as error:
                    self.findings.append(Finding("wiring", "error", str(error)))
                    continue
                if list(file.find(document)):
                    if not is_global and ".local." not in file.path.name:
                        self.shared_files.append(file.path)
                    yield file.path, document, is_global


def _as_path(name: str) -> str:
    is_url = name.startswith("file://")
    return url2pathname(urlsplit(name).path) if is_url else os.path.expanduser(name)
