"""Plan and apply the file changes of `elf init` and `elf uninstall`."""

from collections.abc import Collection
from pathlib import Path

from elf.hosts.table import DEFAULT_HOST, HOSTS, wirings
from elf.model.version import FORMAT
from elf.settings.resolution import pending_settings
from elf.workspace.changes import Change, content, refuse_outside
from elf.workspace.config_files import ELF_CONFIGS
from elf.workspace.project import Workspace

_FOLDERS = (".opencode", "opencode/elf")  # the path endings of ELF's own
_CONFIG = f"# ELF's settings. `elf config` lists them all.\nformat: {FORMAT}\n".encode()


def default_hosts(workspace: Workspace, *, is_global: bool) -> list[str]:
    """Return the hosts of a plain `elf init`: the default one, and those that it must refresh."""
    return [
        name
        for name, wiring in wirings().items()
        if name == DEFAULT_HOST or wiring.files(workspace, is_global=is_global)[0].names_elf()
    ]


def install(
    workspace: Workspace, hosts: Collection[str], *, is_global: bool, dry_run: bool
) -> list[Change]:
    chosen = [wiring for name, wiring in wirings().items() if name in hosts]
    entries = entries_folder(workspace, is_global=is_global)
    planned = [new for each in chosen for new in each.install(workspace, is_global=is_global)]
    is_proposed = not is_global and pending_settings(workspace)  # a second would stop the pull
    if not (is_proposed or any((entries / name).exists() for name in ELF_CONFIGS)):
        planned.insert(0, Change.to(entries / "config.yaml", _CONFIG))
    changes = _checked(workspace, planned, is_global=is_global)
    files = {
        file.path: file
        for wiring in chosen
        for file in wiring.edited_files(workspace, is_global=is_global)
    }
    for change in () if dry_run else changes:
        if change.path in files:
            files[change.path].keep_receipt(change)
        change.apply()
    return changes


def uninstall(
    workspace: Workspace, hosts: Collection[str], *, is_global: bool, dry_run: bool
) -> list[Change]:
    chosen = [wiring for name, wiring in wirings().items() if name in hosts]
    planned = [new for each in chosen for new in each.uninstall(workspace, is_global=is_global)]
    # config.yaml goes only if it is still as init wrote it, and nothing else is left to configure.
    config = entries_folder(workspace, is_global=is_global) / "config.yaml"
    others = {file for file in config.parent.rglob("*") if file.is_file()} - {config}
    if (
        set(hosts) == set(HOSTS)
        and content(config) == _CONFIG
        and others <= {change.path for change in planned}
    ):
        planned.append(Change.to(config, None))
    changes = _checked(workspace, planned, is_global=is_global)
    folders = (*_FOLDERS, *(folder for wiring in chosen for folder in wiring.folders))
    for change in () if dry_run else changes:
        change.apply(prune=folders)
    return changes


def entries_folder(workspace: Workspace, *, is_global: bool) -> Path:
    return workspace.home.entries if is_global else workspace.entries


def _checked(workspace: Workspace, planned: list[Change], *, is_global: bool) -> list[Change]:
    changes = [change for change in planned if change.before != change.after]
    if not is_global:
        refuse_outside(workspace.root, changes)
    return changes
