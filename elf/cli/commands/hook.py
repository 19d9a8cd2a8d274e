"""`elf hook`. The entry point goes straight to the runner; this gives it help and completion."""

import click

from elf.cli.options import project_option
from elf.hosts.table import HOOK_HOSTS
from elf.serve import hook


@click.command()
@click.argument("host", type=click.Choice(HOOK_HOSTS))
@project_option
@click.pass_context
def command(ctx: click.Context, host: str) -> None:
    """Answer one hook event of a host.

    `elf init --host HOST` sets the host up to call this, with the event as JSON on standard input.
    It always exits 0. Without --project, the project is the one that the host's environment names,
    such as CLAUDE_PROJECT_DIR, or else the event's cwd.

    \b
    Example:
      echo '{"hook_event_name": "SessionStart"}' | elf hook claude
    """
    folder = ctx.meta.get("elf.project")
    hook.main([host, "--project", folder] if folder else [host])
