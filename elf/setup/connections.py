"""Find the hosts that are set up to call ELF, in the project or globally, and check their files."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from elf.hosts.diagnosis import Diagnosis
from elf.hosts.table import DEFAULT_HOST, HOSTS, wirings
from elf.hosts.wiring import DEFAULT_COMMAND, WiredFile, Wiring
from elf.model.errors import ElfError
from elf.workspace.project import Workspace


class Connections:
    def __init__(self, workspace: Workspace) -> None:
        self.diagnoses: list[Diagnosis] = []
        self.commands: dict[str, tuple[str, ...]] = {}  # what each connected host runs as ELF
        self.project_commands: set[tuple[str, ...]] = set()  # those that the project's files chose
        self.team_files: list[Path] = []  # the config files that the team needs
        for name, wiring in wirings().items():
            if wired := list(self._wired_files(workspace, wiring)):
                command = self.commands[name] = wiring.engine_command(wired)
                if command != DEFAULT_COMMAND and not wired[-1].is_global:
                    self.project_commands.add(command)
                self.diagnoses += wiring.diagnose(workspace, wired)
                self.team_files += _team_files(workspace, wiring)
        if not self.commands:
            others = "|".join(name for name in HOSTS if name != DEFAULT_HOST)
            advice = f"Run `elf init`, or `elf init --host {others}`."
            self.diagnoses.append(Diagnosis("wiring", "error", "No agent calls ELF here.", advice))

    def _wired_files(self, workspace: Workspace, wiring: Wiring) -> Iterator[WiredFile]:
        for is_global in (True, False):
            for file in wiring.files(workspace, is_global=is_global):
                try:
                    if file.names_elf():
                        yield WiredFile(file.path, file.read(), is_global)
                except (ElfError, OSError) as error:
                    self.diagnoses.append(Diagnosis("wiring", "error", str(error)))


def _team_files(workspace: Workspace, wiring: Wiring) -> Iterator[Path]:
    for file in wiring.edited_files(workspace, is_global=False):
        with suppress(ElfError, OSError):  # another check reports it
            if workspace.shown(file.path) in wiring.team_configs and file.names_elf():
                yield file.path
