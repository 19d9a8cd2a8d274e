"""OpenCode as a host. Each part is imported on first use, since every hook imports this."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from elf.hosts.base import Host
from elf.model.actions import Action
from elf.workspace.project import Workspace


class OpenCode(Host):
    decisions: ClassVar[Mapping[Action, str]] = {Action.WARN: "allow", Action.BLOCK: "block"}

    def instruction_files(self, workspace: Workspace, read: Sequence[str]) -> list[Path]:
        from elf.hosts.opencode.instructions import instruction_files

        return instruction_files(workspace, read, is_v2=self.name.startswith("opencode-2"))
