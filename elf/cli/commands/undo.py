from datetime import datetime
from pathlib import Path
from typing import Any

import click

from elf.cli.options import json_option, pass_workspace
from elf.cli.output import print_json, print_table, say
from elf.losses.copies import Copies, Copy
from elf.losses.objections import listed
from elf.losses.restoring import restore
from elf.model.errors import UsageError
from elf.workspace.project import Workspace

_COMMAND_CHARS = 60


@click.command()
@click.argument("id", required=False)
@click.option("--list", "lists", is_flag=True, help="Show the copies, the newest first.")
@click.option("--clear", is_flag=True, help="Delete this project's copies.")
@json_option
@pass_workspace
def command(workspace: Workspace, id: str | None, lists: bool, clear: bool, as_json: bool) -> None:
    """Put back what a command destroyed, from the copy that ELF saved.

    Without an ID it takes the newest copy. What it would overwrite is saved first.

    \b
    Examples:
      elf undo
      elf undo --list
    """
    if bool(id) + lists + clear > 1:
        raise UsageError("Give only one of an ID, --list and --clear.")
    copies = Copies(workspace)
    if lists:
        _list(copies.all(), workspace, as_json)
    elif clear:
        count = copies.clear()
        if as_json:
            print_json({"deleted": count})
        else:
            say(f"Deleted {count} cop{'y' if count == 1 else 'ies'}.")
    else:
        _restore(copies, copies.find(id), workspace, as_json)


def _list(copies: list[Copy], workspace: Workspace, as_json: bool) -> None:
    if as_json:
        print_json([_described(copy, workspace) for copy in copies])
    elif not copies:
        say("ELF has no copies for this project.")
    else:
        rows = [
            (copy.id, f"{_time(copy):%Y-%m-%d %H:%M}", _brief(copy), _holds(copy, workspace))
            for copy in copies
        ]
        print_table(("Id", "Saved", "Before", "Holds"), rows)


def _restore(copies: Copies, copy: Copy, workspace: Workspace, as_json: bool) -> None:
    files, refs, overwritten = restore(copies, copy)
    if as_json:
        restored = [workspace.shown(Path(path)) for path in files]
        saved = overwritten.id if overwritten else None
        print_json({"id": copy.id, "restored": restored, "refs": refs, "overwritten": saved})
        return
    if files:
        say(f"Restored {listed(files, workspace.root)}, from before: {_brief(copy)}")
    for ref in refs:
        say(f"The commits are back, as {ref}.")
    if not (files or refs):
        say(f"The files are already as they were before: {_brief(copy)}")
    if overwritten:
        say(f"What was there instead is saved. To bring it back: elf undo {overwritten.id}")


def _described(copy: Copy, workspace: Workspace) -> dict[str, Any]:
    return {
        "id": copy.id,
        "at": _time(copy).isoformat(timespec="seconds"),
        "command": copy.command,
        "files": [workspace.shown(Path(path)) for path in copy.files],
        "refs": [each.ref for each in copy.commits],
        "bytes": copy.size,
    }


def _time(copy: Copy) -> datetime:
    return datetime.fromtimestamp(copy.at).astimezone()


def _brief(copy: Copy) -> str:
    line = " ".join(copy.command.split())
    return line if len(line) <= _COMMAND_CHARS else f"{line[: _COMMAND_CHARS - 1]}…"


def _holds(copy: Copy, workspace: Workspace) -> str:
    refs = [each.ref.removeprefix("refs/").removeprefix("heads/") for each in copy.commits]
    return ", ".join(filter(None, [listed(copy.files, workspace.root), *refs]))
