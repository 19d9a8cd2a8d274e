import click

from elf.cli.options import pass_workspace
from elf.serve.stdio import serve
from elf.workspace.project import Workspace


@click.command()
@click.option("--options", metavar="JSON", help="Settings, as the plugin's options give them.")
@pass_workspace
def command(workspace: Workspace, options: str | None) -> None:
    """Answer a host's events, one JSON object per line.

    The OpenCode plugin runs this. It ends when its input does.

    \b
    Example:
      echo '{"id": 1, "event": "system", "session": "s"}' | elf serve
    """
    serve(str(workspace.opened or workspace.root), options)
