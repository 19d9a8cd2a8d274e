"""What `elf init` does and says once the files are in place."""

import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path

from elf.exchange.discovery import importable
from elf.exchange.imported import LEDGER
from elf.exchange.importer import import_files
from elf.hosts.diagnosis import Diagnosis
from elf.hosts.table import wirings
from elf.hosts.wiring import DEFAULT_COMMAND
from elf.model.entries import Kind
from elf.model.errors import ElfError
from elf.recall.models import pull_model
from elf.settings.resolution import resolve
from elf.setup.connections import Connections
from elf.setup.engine_check import INSTALL_ADVICE
from elf.setup.ignores import ignored_files
from elf.setup.install import entries_folder
from elf.workspace.project import Workspace


def fetch_model(workspace: Workspace, progress: Callable[[int, int], None]) -> Diagnosis:
    """Download the embedding model. ELF works without one, so a failure is only a warning."""
    try:
        status = pull_model(workspace.home, resolve(workspace)[0].settings, progress)
    except (ElfError, OSError) as error:
        return Diagnosis("model", "warning", str(error))
    return Diagnosis("model", "ok", status.note)


def setup_warnings(
    workspace: Workspace, hosts: Collection[str], *, is_global: bool
) -> Iterator[Diagnosis]:
    connections = Connections(workspace)
    if DEFAULT_COMMAND in map(connections.commands.get, hosts) and not shutil.which("elf"):
        yield Diagnosis("engine", "warning", "`elf` is not on the PATH.", INSTALL_ADVICE)
    if not is_global and workspace.root == Path.home().resolve():
        message = "This is your home folder, and the projects below it do not read its entries."
        yield Diagnosis("wiring", "warning", message, "For all of them, run `elf init --global`.")
    if not is_global:
        yield from ignored_files(workspace, connections.team_files)


def other_hosts(workspace: Workspace) -> Iterator[str]:
    """Mention each host that the project has files for, and that does not call ELF."""
    connected = Connections(workspace).commands
    for name, wiring in wirings().items():
        sign = next((each for each in wiring.signs if (workspace.root / each).exists()), None)
        if sign and name not in connected:
            yield f"This project has {sign}. `elf init --host {name}` connects {wiring.title} too."


def next_steps(workspace: Workspace, hosts: Collection[str], *, is_global: bool) -> Iterator[str]:
    entries, flag = entries_folder(workspace, is_global=is_global), " --global" * is_global
    if not any((entries / kind.folder).is_dir() for kind in Kind):
        yield f"There are no entries yet. `elf add pack starter{flag}` copies a few useful ones."
    if found := [] if is_global else _not_imported(workspace):
        others = f" and {len(found) - 1} more" if found[1:] else ""
        yield f"`elf import` can bring in {found[0]}{others}."
    yield from filter(None, (wirings()[host].first_use for host in dict.fromkeys(hosts)))
    if not is_global:
        yield "Commit the files that ELF set up, so that your team gets it too."
    yield "Restart your agent and send it a prompt. `elf doctor` then shows that the hook fired."


def _not_imported(workspace: Workspace) -> list[str]:
    """Return the files from which `elf import` would take something."""
    if not (workspace.entries / LEDGER).exists():
        return [workspace.shown(path) for path in importable(workspace)]
    # The ledger alone cannot tell: it has no row for a file that is empty, or a copy of another.
    with suppress(ElfError):  # `elf import` itself explains
        files = import_files(workspace, (), dry_run=True).files
        return [f.file for f in files if any(fate.outcome == "imported" for *_, fate in f.spans)]
    return []
