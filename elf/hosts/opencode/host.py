"""OpenCode's capabilities. Every hook imports this, so the other parts load on first use."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from elf.hosts.base import SupportedHost
from elf.model.actions import Action
from elf.workspace.project import Workspace

if TYPE_CHECKING:
    from elf.hosts.wiring import Wiring


class OpenCode(SupportedHost):
    decisions = {Action.WARN: "allow", Action.BLOCK: "block"}  # noqa: RUF012

    def denied_commands(self, root: Path) -> list[str]:
        from elf.hosts.opencode.config import denied_commands

        return denied_commands(root)

    def instruction_files(self, workspace: Workspace, read: Sequence[str]) -> list[Path]:
        from elf.hosts.opencode.instructions import instruction_files

        return instruction_files(workspace, read, is_v2=self.name.startswith("opencode-2"))

    def wiring(self) -> "Wiring":
        from elf.hosts.opencode.wiring import OpenCodeWiring

        return OpenCodeWiring()
