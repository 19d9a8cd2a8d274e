"""Find the hosts that are set up to call ELF, in the project or globally, and check their files."""

from collections.abc import Iterator
from pathlib import Path

from elf.hosts.diagnosis import Diagnosis
from elf.hosts.table import DEFAULT_HOST, HOSTS, wirings
from elf.hosts.wiring import WiredFile, Wiring
from elf.syntax.jsonc import JsonError
from elf.workspace.project import Workspace


class Connections:
    def __init__(self, workspace: Workspace) -> None:
        self.diagnoses: list[Diagnosis] = []
        self.commands: dict[str, tuple[str, ...]] = {}  # what each connected host runs as ELF
        self.team_files: list[Path] = []  # the config files that the team needs
        for name, wiring in wirings().items():
            if wired := list(self._wired_files(workspace, wiring)):
                self.commands[name] = wiring.engine_command(wired)
                self.diagnoses += wiring.diagnose(workspace, wired)
        if not self.commands:
            others = "".join(f", or `elf init --host {n}`" for n in HOSTS if n != DEFAULT_HOST)
            advice = f"Run `elf init`{others}."
            self.diagnoses.append(Diagnosis("wiring", "error", "No agent calls ELF here.", advice))

    def _wired_files(self, workspace: Workspace, wiring: Wiring) -> Iterator[WiredFile]:
        for is_global in (True, False):
            for file in wiring.files(workspace, is_global=is_global):
                try:
                    config = file.read()
                except (JsonError, OSError) as error:
                    self.diagnoses.append(Diagnosis("wiring", "error", str(error)))
                    continue
                if list(file.find(config)):
                    if not is_global and workspace.shown(file.path) in wiring.team_configs:
                        self.team_files.append(file.path)
                    yield WiredFile(file.path, config, is_global)
