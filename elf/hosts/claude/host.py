"""Claude Code as a host. Each part is imported on first use, since every hook imports this."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from elf.hosts.base import Host
from elf.model.actions import Action
from elf.workspace.project import Workspace


class ClaudeCode(Host):
    max_chars = 10_000  # it replaces any longer string with a file's path
    decisions: ClassVar[Mapping[Action, str]] = {Action.WARN: "allow", Action.BLOCK: "block"}

    def instruction_files(self, workspace: Workspace, read: Sequence[str]) -> list[Path]:
        from elf.hosts.claude.instructions import instruction_files

        return instruction_files(workspace, read)

    def denied_commands(self, root: Path) -> list[str]:
        from elf.hosts.claude.payloads import denied_commands

        return denied_commands(root)
