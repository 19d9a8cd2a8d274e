"""Wire ELF into Claude Code, through the hooks in its settings.json."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from elf.hosts.claude.config import TEAM_SETTINGS, settings_files
from elf.hosts.diagnosis import Diagnosis
from elf.hosts.json_files import HostFile
from elf.hosts.wiring import Files, WiredFile, Wiring
from elf.model.errors import KeyPath
from elf.syntax.jsonc import Jsonc, JsonError
from elf.workspace.changes import Change
from elf.workspace.project import Workspace

EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PreCompact",
)
# A teammate may have no `elf`, or another program of that name, whose exit code 2 would refuse
# every prompt. Exit code 1 is shown and blocks nothing.
_HOOK = {"type": "command", "command": "elf hook claude || exit 1", "timeout": 20}
_ELF_HOOK = re.compile(r"""\belf(?:\.exe)?["']? hook claude\b""")


class ClaudeWiring(Wiring):
    title = "Claude Code"
    team_configs = (TEAM_SETTINGS,)
    folders = (".claude",)

    def files(self, workspace: Workspace, *, is_global: bool) -> list[HostFile]:
        own, *project = settings_files(workspace.root)
        return [HostFile(workspace, path, _elf_hooks) for path in ([own] if is_global else project)]

    def install(self, workspace: Workspace, *, is_global: bool) -> list[Change]:
        settings = self.files(workspace, is_global=is_global)[0]
        missing = _unhooked_events(settings.read())
        return [settings.adding((("hooks", event), {"hooks": [_HOOK]}) for event in missing)]

    def diagnose(self, workspace: Workspace, wired: Sequence[WiredFile]) -> Iterator[Diagnosis]:
        files = [file.config for file in wired]
        names = " and ".join(settings.file for settings in files)
        if missing := ", ".join(_unhooked_events(*files)):
            advice = "Run `elf init --host claude`."
            yield Diagnosis("wiring", "error", f"{names} has no hook for {missing}.", advice)
        elif off := next((each for each in files if each.get("disableAllHooks")), None):
            yield Diagnosis("wiring", "error", f"{off.file} sets disableAllHooks.")
        else:
            yield Diagnosis("wiring", "ok", f"{names} calls ELF in Claude Code.")

    def unhookings(self, before: Files, after: Files) -> Iterator[tuple[str, str]]:
        if _is_guarded(before) and not _is_guarded(after):
            yield "hooks", "Claude Code no longer asks ELF, so no guard applies"


def _is_guarded(files: Files) -> bool:
    if blob := files.get(TEAM_SETTINGS):
        with suppress(JsonError, RecursionError):  # Claude Code finds no hook in it either
            settings = Jsonc(blob.read(), TEAM_SETTINGS)
            is_hooked = "PreToolUse" not in _unhooked_events(settings)
            return is_hooked and not settings.get("disableAllHooks")
    return False


def _unhooked_events(*files: Jsonc) -> list[str]:
    hooked = {path[1] for settings in files for path in _elf_hooks(settings)}
    return [event for event in EVENTS if event not in hooked]


def _elf_hooks(settings: Jsonc) -> Iterator[KeyPath]:
    for event in _keys(settings.get("hooks")):
        for group in _keys(settings.get("hooks", event)):
            hooks = ("hooks", event, group, "hooks")
            for index in _keys(settings.get(*hooks)):
                if _ELF_HOOK.search(str(settings.get(*hooks, index, "command"))):
                    yield (*hooks, index)


def _keys(value: object) -> list[Any]:
    if isinstance(value, list):
        return list(range(len(value)))
    return list(value) if isinstance(value, dict) else []
