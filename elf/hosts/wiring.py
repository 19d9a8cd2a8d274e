"""The contract for a host's config files: what `init`, `uninstall`, `doctor` and `diff` need."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from elf.git.trees import Blob
from elf.hosts.config_file import ConfigFile
from elf.hosts.diagnosis import Diagnosis
from elf.hosts.json_files import HostFile
from elf.syntax.jsonc import Jsonc
from elf.workspace.changes import Change
from elf.workspace.project import Workspace

DEFAULT_COMMAND = ("elf",)
Files = Mapping[str, Blob]  # ELF's folder and the config files of a commit, by project path


class WiredFile(NamedTuple):
    """A config file that names ELF."""

    path: Path
    config: Jsonc
    is_global: bool


class Wiring(ABC):
    title: str  # "Claude Code"
    team_configs: tuple[str, ...]  # the config files that a team commits, by project path
    folders: tuple[str, ...]  # the path endings of those that `uninstall` removes when empty
    signs: tuple[str, ...] = ()  # the files and folders that show that a project uses the host
    first_use = ""  # what the person must do in the host before it calls ELF
    shim = ""  # the project path of a plugin that the host loads from the entries folder

    @abstractmethod
    def files(self, workspace: Workspace, *, is_global: bool) -> list[HostFile]:
        """Return the config files that may make the host call ELF, whether or not they exist."""

    def edited_files(self, workspace: Workspace, *, is_global: bool) -> Sequence[ConfigFile]:
        """Return `files`, and any other config file in which `install` puts something."""
        return self.files(workspace, is_global=is_global)

    @abstractmethod
    def install(self, workspace: Workspace, *, is_global: bool) -> list[Change]:
        """Plan the changes that make the host call ELF."""

    def uninstall(self, workspace: Workspace, *, is_global: bool) -> list[Change]:
        return [file.removing() for file in self.edited_files(workspace, is_global=is_global)]

    @abstractmethod
    def diagnose(self, workspace: Workspace, wired: Sequence[WiredFile]) -> Iterable[Diagnosis]:
        """Check the files that name ELF. There is at least one, and the global ones come first."""

    def diagnose_program(self, root: Path) -> Iterable[Diagnosis]:
        return ()

    def engine_command(self, wired: Sequence[WiredFile]) -> tuple[str, ...]:
        """Return the command with which the host starts ELF, as it is written."""
        return DEFAULT_COMMAND

    def expanded(self, command: Sequence[str]) -> list[str]:
        """Fill in the variables in a command, as the host does. Their values may be secret."""
        return list(command)

    def logs(self) -> list[Path]:
        """Return the files to which the host's side of ELF logs its faults."""
        return []

    def options(self, files: Files) -> dict[str, Any]:
        """Return the host's own options for ELF, which `elf diff` lists among the settings."""
        return {}

    @abstractmethod
    def unhookings(self, before: Files, after: Files) -> Iterable[tuple[str, str]]:
        """Yield the name and the reason of each change that lets a call bypass the guards."""
