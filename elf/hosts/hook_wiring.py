"""Wire ELF into a hook host: a hook for each event, and `elf mcp` among its MCP servers."""

import json
import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from elf.hosts.base import Json
from elf.hosts.config_file import ConfigFile
from elf.hosts.diagnosis import Diagnosis
from elf.hosts.hook_host import HookHost
from elf.hosts.json_files import HostFile
from elf.hosts.server_files import JsonServerFile, ServerFile, server_entries
from elf.hosts.wiring import Files, WiredFile, Wiring
from elf.model.errors import ElfError, KeyPath
from elf.syntax.jsonc import Jsonc
from elf.workspace.changes import Change, content
from elf.workspace.project import Workspace

# A teammate may have no `elf`, or another program of that name, whose exit code would refuse every
# prompt. Only 1 is shown and blocks nothing. This turns any failure into 1 both in sh, where $true
# is empty, and in PowerShell, where $? is a boolean and version 5.1 has no `||`.
_COMMAND = "elf hook {}; exit $((!!($? - $true + 0)))"
_FORMAT_1_COMMAND = "elf hook {} || exit 1"
_LABELS = ("name", "description", "statusMessage", "additionalContextLimit")  # no guard needs these
_MATCH_ALL = (None, "", "*", ".*")


class _InstalledHook(NamedTuple):
    event: str
    place: KeyPath
    fields: Json
    matcher: object


class HookWiring(Wiring):
    """The first of `team_configs` has the hooks, and so has the first of `hook_paths`."""

    timeout = 20  # in the host's own unit
    guard_events: tuple[str, ...]  # those that guards need; none applies without the first
    optional_events: tuple[str, ...] = ()  # ELF still does its main job without these

    def __init__(self, host: HookHost) -> None:
        self._host = host
        self._command = _COMMAND.format(host.name)
        self._older_command = _FORMAT_1_COMMAND.format(host.name)

    @abstractmethod
    def hook_paths(self, root: Path, *, is_global: bool) -> Sequence[Path]:
        """Return the files in which the host looks for hooks."""

    @abstractmethod
    def server_path(self, root: Path, *, is_global: bool) -> Path:
        """Return the file that lists the host's MCP servers."""

    @abstractmethod
    def off_switch(self, configs: Mapping[str, bytes]) -> str | None:
        """Say which of these config files, by name, switches ELF's hooks off, and how."""

    def hook(self, event: str) -> Json:
        return {"type": "command", "command": self._command, "timeout": self.timeout}

    def server_file(self, workspace: Workspace, *, is_global: bool) -> ServerFile:
        path = self.server_path(workspace.root, is_global=is_global)
        return JsonServerFile(workspace, path, self._items)

    def files(self, workspace: Workspace, *, is_global: bool) -> list[HostFile]:
        paths = self.hook_paths(workspace.root, is_global=is_global)
        return [HostFile(workspace, path, self._items) for path in paths]

    def edited_files(self, workspace: Workspace, *, is_global: bool) -> list[ConfigFile]:
        files = self.files(workspace, is_global=is_global)
        server = self.server_file(workspace, is_global=is_global)
        return list({file.path: file for file in (*files, server)}.values())

    def install(self, workspace: Workspace, *, is_global: bool) -> list[Change]:
        main, *others = self.files(workspace, is_global=is_global)
        planned = {file.path: file.read().data for file in others if file.names_elf()}
        planned[main.path] = self._with_every_event(main.read())
        old, new = (json.dumps(each).encode() for each in (self._older_command, self._command))
        planned = {path: data.replace(old, new) for path, data in planned.items()}
        servers = self.server_file(workspace, is_global=is_global)
        planned[servers.path] = servers.with_server(
            planned.get(servers.path, content(servers.path))
        )
        return [Change.to(path, data) for path, data in planned.items()]

    def diagnose(self, workspace: Workspace, wired: Sequence[WiredFile]) -> Iterator[Diagnosis]:
        configs = [file.config for file in wired]
        names = " and ".join(config.file for config in configs)
        advice = f"Run `elf init --host {self._host.name}{' --global' * wired[-1].is_global}`."
        missing = self._unhooked_events(*configs)
        faults = [f"has no hook for {', '.join(missing)}"] if missing else []
        hooks = [hook for config in configs for hook in self._hooks(config)]
        if any(hook.fields["command"] == self._older_command for hook in hooks):
            faults.append("has a hook command that PowerShell 5.1 cannot parse")
        if off := self.off_switch(self._configs_on_disk(workspace)):
            yield Diagnosis("wiring", "error", f"{off}.")
        elif faults:
            is_minor = set(missing) <= set(self.optional_events)
            message = f"{names} {', and '.join(faults)}."
            yield Diagnosis("wiring", "warning" if is_minor else "error", message, advice)
        else:
            yield Diagnosis("wiring", "ok", f"{names} calls ELF in {self.title}.")
        if not any(self._has_server(workspace, is_global) for is_global in (False, True)):
            message = f"{self.title} lacks ELF's tools, since none of its MCP servers is `elf mcp`."
            yield Diagnosis("tools", "warning", message, advice)

    def unhookings(self, before: Files, after: Files) -> Iterator[tuple[str, str]]:
        old, new = self._guard_hooks(before), self._guard_hooks(after)
        lost = [
            event
            for event in self.guard_events
            if self._terms(self.hook(event), None) not in new[event]
            and any(terms not in new[event] for terms in old[event])
        ]
        if self.guard_events[0] in lost and not new[self.guard_events[0]]:
            yield "hooks", f"{self.title} no longer asks ELF, so no guard applies"
        elif lost:
            yield "hooks", f"{self.title} no longer asks ELF at every {' and '.join(lost)}"

    def _with_every_event(self, config: Jsonc) -> bytes:
        """Add the missing hooks, with the command that the team has given the others."""
        command = next((hook.fields["command"] for hook in self._hooks(config)), self._command)
        for event in self._unhooked_events(config):
            hook = self.hook(event) | {"command": command}
            config = config.with_item(("hooks", event), {"hooks": [hook]})
        return config.data

    def _guard_hooks(self, files: Files) -> dict[str, list[Json]]:
        """Return the terms on which a commit's files call ELF at each of `guard_events`."""
        found: dict[str, list[Json]] = {event: [] for event in self.guard_events}
        configs = {name: files[name].read() for name in self.team_configs if name in files}
        if (name := self.team_configs[0]) in configs and not self.off_switch(configs):
            for hook in self._hooks(parsed_or_empty(configs[name])):
                found.setdefault(hook.event, []).append(self._terms(hook.fields, hook.matcher))
        return found

    def _terms(self, hook: Json, matcher: object) -> Json:
        """Return what limits when a hook is heard: a matcher, a short timeout, another command."""
        terms = {key: value for key, value in hook.items() if key not in _LABELS}
        if terms["command"] in (self._command, self._older_command):
            del terms["command"]
        timeout = terms.pop("timeout", self.timeout)
        if not isinstance(timeout, int | float) or timeout < self.timeout:
            terms["timeout"] = timeout
        return terms if matcher in _MATCH_ALL else {**terms, "matcher": matcher}

    def _configs_on_disk(self, workspace: Workspace) -> dict[str, bytes]:
        scopes = (self.edited_files(workspace, is_global=scope) for scope in (True, False))
        paths = (file.path for files in scopes for file in files)
        return {workspace.shown(path): content(path) or b"" for path in paths}

    def _has_server(self, workspace: Workspace, is_global: bool) -> bool:
        with suppress(ElfError):  # the host finds none in a broken file
            return self.server_file(workspace, is_global=is_global).has_server()
        return False

    def _unhooked_events(self, *configs: Jsonc) -> list[str]:
        hooked = {hook.event for config in configs for hook in self._hooks(config)}
        return [event for event in self._host.handlers if event not in hooked]

    def _items(self, config: Jsonc) -> list[KeyPath]:
        return [*(hook.place for hook in self._hooks(config)), *server_entries(config)]

    def _hooks(self, config: Jsonc) -> Iterator[_InstalledHook]:
        calls_elf = re.compile(rf"""\belf(?:\.exe)?["']? hook {self._host.name}\b""")
        for event in _keys(config.get("hooks")):
            for index in _keys(config.get("hooks", event)):
                group = ("hooks", event, index)
                for place in ((*group, "hooks", n) for n in _keys(config.get(*group, "hooks"))):
                    if calls_elf.search(str(config.get(*place, "command"))):
                        matcher = config.get(*group, "matcher")
                        yield _InstalledHook(event, place, config.get(*place), matcher)


def parsed_or_empty(data: bytes) -> Jsonc:
    """Parse a config file. The host finds nothing in a broken one, and so neither does ELF."""
    with suppress(ElfError, RecursionError):
        return Jsonc(data, "")
    return Jsonc(b"{}", "")


def _keys(value: object) -> list[Any]:
    if isinstance(value, list):
        return list(range(len(value)))
    return list(value) if isinstance(value, dict) else []
