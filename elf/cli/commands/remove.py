import click

from elf.cli.options import json_option, pass_workspace
from elf.cli.output import print_json, progress_bar, say
from elf.compiler.catalog import Catalog
from elf.review.removal import HELD, removals
from elf.workspace.project import Workspace


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@json_option
@pass_workspace
def command(workspace: Workspace, ids: tuple[str, ...], as_json: bool) -> None:
    """Delete entries.

    An entry's file goes, or only its lines in a file that lists several. A file from which no
    entry can be read is deleted by the id that its name gives. If an id is wrong, nothing is
    deleted. With several ids, --json prints a list.

    \b
    Example:
      elf remove rules/money guards/no-deploy
    """
    removed = []
    with Catalog(workspace) as catalog, progress_bar("Compiling") as progress:
        catalog.compile(progress)
        for each in removals(catalog, ids):
            removed.append(each)
            if not as_json:
                say(f"Removed {each['id']} from {each['file']}")
                if each["held"]:
                    say(HELD)
    if as_json:
        print_json(removed if ids[1:] else removed[0])
