"""What `elf init` and `elf uninstall` do to files."""

from collections.abc import Collection
from pathlib import Path

from elf.compiler.overlay.versions import pending_settings
from elf.hosts.claude.wiring import ClaudeCode
from elf.hosts.opencode.wiring import OpenCode
from elf.model.version import FORMAT
from elf.workspace.changes import Change, content, refuse_outside
from elf.workspace.config_files import ELF_CONFIGS
from elf.workspace.project import Workspace

HOSTS: dict[str, type[OpenCode | ClaudeCode]] = {"opencode": OpenCode, "claude": ClaudeCode}
_CONFIG = f"# ELF's settings. `elf config` lists them all.\nformat: {FORMAT}\n".encode()


def install(workspace: Workspace, host: str, *, is_global: bool, dry_run: bool) -> list[Change]:
    wiring = HOSTS[host](workspace, is_global=is_global)
    entries = entries_folder(workspace, is_global=is_global)
    planned = wiring.install()
    is_proposed = not is_global and pending_settings(workspace)  # a second would stop the pull
    if not (is_proposed or any((entries / name).exists() for name in ELF_CONFIGS)):
        planned.insert(0, Change.to(entries / "config.yaml", _CONFIG))
    changes = _checked(workspace, planned, is_global=is_global)
    files = {file.path: file for file in wiring.files}
    for change in () if dry_run else changes:
        if change.path in files:
            files[change.path].keep_receipt(change)
        change.apply()
    return changes


def uninstall(
    workspace: Workspace, hosts: Collection[str], *, is_global: bool, dry_run: bool
) -> list[Change]:
    wirings = (HOSTS[host](workspace, is_global=is_global) for host in hosts)
    planned = [change for wiring in wirings for change in wiring.uninstall()]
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
    for change in () if dry_run else changes:
        change.apply()
    return changes


def entries_folder(workspace: Workspace, *, is_global: bool) -> Path:
    return workspace.home.entries if is_global else workspace.entries


def _checked(workspace: Workspace, planned: list[Change], *, is_global: bool) -> list[Change]:
    changes = [change for change in planned if change.before != change.after]
    if not is_global:
        refuse_outside(workspace.root, changes)
    return changes
