import sys
import threading
import webbrowser
from contextlib import suppress

import click

from elf.cli.options import pass_workspace
from elf.cli.output import progress_bar, say
from elf.runtime.preview import Previewer
from elf.workspace.project import Workspace


@click.command()
@click.option(
    "--port", metavar="N", type=click.IntRange(0, 65535), default=0, help="Default: any free port."
)
@click.option("--no-open", is_flag=True, help="Do not open a browser.")
@pass_workspace
def command(workspace: Workspace, port: int, no_open: bool) -> None:
    """Open a local page of entries, drafts and activity.

    It listens on 127.0.0.1 only, and needs the token in the address that it prints.

    \b
    Example:
      elf ui --port 8765 --no-open
    """
    from elf.web.app import listening  # `elf --help` need not wait for Flask

    with (
        suppress(KeyboardInterrupt),
        Previewer(workspace) as previewer,
        listening(previewer, port) as server,
    ):
        say(server.url)
        with progress_bar("Compiling") as progress:
            server.warm_up(progress)
        if sys.stdout.isatty():
            say("Press Ctrl-C to stop.", dim=True, err=True)
            if not no_open:  # in a thread, since opening some browsers waits until they close
                threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.run()
