import click

from elf.cli.options import json_option, pass_workspace
from elf.cli.output import print_json, say
from elf.cli.setup_output import changes_as_json, print_changes
from elf.hosts.table import HOSTS
from elf.setup.install import uninstall
from elf.workspace.project import Workspace


@click.command()
@click.option(
    "--host",
    "hosts",
    type=click.Choice(HOSTS),
    multiple=True,
    help="Only this one; may be repeated. Default: all.",
)
@click.option("--global", "is_global", is_flag=True, help="Undo `elf init --global`.")
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@json_option
@pass_workspace
def command(
    workspace: Workspace, hosts: tuple[str, ...], is_global: bool, dry_run: bool, as_json: bool
) -> None:
    """Undo `elf init`. Your entries and private data stay.

    \b
    Example:
      elf uninstall --dry-run
    """
    changes = uninstall(workspace, hosts or HOSTS, is_global=is_global, dry_run=dry_run)
    if as_json:
        print_json({"changes": changes_as_json(workspace, changes)})
    elif changes:
        print_changes(workspace, changes, dry_run)
        say(f"Your entries stay, and so does your private data in {workspace.home.data}.")
    else:
        say("There is nothing to undo." + " For a global set-up, add --global." * (not is_global))
