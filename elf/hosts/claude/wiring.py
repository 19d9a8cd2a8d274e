"""Wiring ELF into Claude Code: its hooks in settings.json."""

from elf.hosts.claude.config import elf_hooks, hooked_events
from elf.hosts.claude.payloads import settings_files
from elf.hosts.json_files import HostFile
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


class ClaudeCode:
    def __init__(self, workspace: Workspace, *, is_global: bool) -> None:
        own, *project = settings_files(workspace.root)
        self.files = [
            HostFile(workspace, path, elf_hooks) for path in ([own] if is_global else project)
        ]

    def install(self) -> list[Change]:
        settings = self.files[0]
        hooked = hooked_events(settings.read())
        missing = [event for event in EVENTS if event not in hooked]
        return [settings.adding((("hooks", event), {"hooks": [_HOOK]}) for event in missing)]

    def uninstall(self) -> list[Change]:
        return [file.removing() for file in self.files]
