"""Print the file changes of `elf init` and `elf uninstall`."""

from collections.abc import Iterable

from elf.cli.output import say
from elf.workspace.changes import Change
from elf.workspace.project import Workspace


def changes_as_json(workspace: Workspace, changes: Iterable[Change]) -> list[dict[str, str]]:
    return [{"action": each.action, "path": workspace.shown(each.path)} for each in changes]


def print_changes(workspace: Workspace, changes: Iterable[Change], dry_run: bool) -> None:
    for change in changes:
        verb = f"Would {change.action}" if dry_run else f"{change.action.capitalize()}d"
        say(f"{verb} {workspace.shown(change.path)}")
