"""The contract that each host meets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from elf.model.actions import Action
from elf.workspace.project import Workspace


@dataclass(frozen=True)
class Host:
    """What the runtime needs to know of a host. The defaults describe an unknown one."""

    name: str  # as the host gave it: "opencode-2"

    max_chars: ClassVar[int | None] = None  # the longest text that it passes on to the model
    decisions: ClassVar[Mapping[Action, str]] = {Action.WARN: "allow", Action.BLOCK: "block"}

    def instruction_files(self, workspace: Workspace, read: Sequence[str]) -> list[Path]:
        """Return the files that it loads by itself, if they exist, once the agent read `read`."""
        return []

    def denied_commands(self, root: Path) -> list[str]:
        """Return globs for the commands that its own settings restrict, so none is rewritten."""
        return []
