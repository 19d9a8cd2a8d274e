"""What `elf init` does and says once the files are in place."""

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from elf.exchange.discovery import importable
from elf.exchange.imported import LEDGER, entry_sources
from elf.model.entries import Kind
from elf.model.errors import ElfError
from elf.recall.models import pull_model
from elf.settings.resolution import resolve
from elf.setup.findings import Finding
from elf.setup.ignores import hidden_files
from elf.setup.install import entries_folder
from elf.setup.programs import DEFAULT_COMMAND, INSTALL_ADVICE
from elf.setup.wiring import Wiring
from elf.workspace.project import Workspace


def fetch_model(workspace: Workspace, progress: Callable[[int, int], None]) -> Finding:
    """ELF works without one, so a failure is only a warning."""
    try:
        status = pull_model(workspace.home, resolve(workspace)[0].settings, progress)
    except (ElfError, OSError) as error:
        return Finding("model", "warning", str(error))
    return Finding("model", "ok", status.note)


def obstacles(workspace: Workspace, host: str, *, is_global: bool) -> Iterator[Finding]:
    wiring = Wiring.of(workspace)
    if wiring.commands.get(host) == DEFAULT_COMMAND and not shutil.which("elf"):
        yield Finding("engine", "warning", "`elf` is not on the PATH.", INSTALL_ADVICE)
    if not is_global and workspace.root == Path.home().resolve():
        message = "This is your home folder, and the projects below it do not read its entries."
        yield Finding("wiring", "warning", message, "For all of them, run `elf init --global`.")
    if not is_global:
        yield from hidden_files(workspace, wiring.shared_files)


def next_steps(workspace: Workspace, *, is_global: bool) -> Iterator[str]:
    entries, flag = entries_folder(workspace, is_global=is_global), " --global" * is_global
    if not any((entries / kind.folder).is_dir() for kind in Kind):
        yield f"There are no entries yet. `elf add pack starter{flag}` copies a few useful ones."
    imported = {workspace.root / source for source in entry_sources(entries / LEDGER).values()}
    found = [] if is_global else [path for path in importable(workspace) if path not in imported]
    if found:
        others = f" and {len(found) - 1} more" if found[1:] else ""
        yield f"`elf import` can bring in {workspace.shown(found[0])}{others}."
    yield "Restart your agent and send it a prompt. `elf doctor` then shows that the hook fired."
