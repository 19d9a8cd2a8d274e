"""Claude Code's capabilities. Every hook imports this, so the other parts load on first use."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from elf.hosts.base import HookHost, Json
from elf.hosts.claude import answers, config, payloads
from elf.model.actions import Action
from elf.workspace.project import Workspace

if TYPE_CHECKING:
    from elf.hosts.wiring import Wiring


class ClaudeCode(HookHost):
    max_chars = 10_000  # it replaces any longer string with a file's path
    decisions = {Action.WARN: "allow", Action.BLOCK: "block"}  # noqa: RUF012
    handlers = answers.HANDLERS
    project_variable = "CLAUDE_PROJECT_DIR"

    def session_fields(self, payload: Json) -> Json:
        return payloads.session_fields(payload)

    def denied_commands(self, root: Path) -> list[str]:
        return config.denied_commands(root)

    def instruction_files(self, workspace: Workspace, read: Sequence[str]) -> list[Path]:
        from elf.hosts.claude.instructions import instruction_files

        return instruction_files(workspace, read)

    def wiring(self) -> "Wiring":
        from elf.hosts.claude.wiring import ClaudeWiring

        return ClaudeWiring()
