"""`elf hook`. The entry point goes straight to the adapter; this gives it help and completion."""

import click

from elf.cli.options import project_option
from elf.serve import hook


@click.command()
@click.argument("host", type=click.Choice(["claude"]))
@project_option
@click.pass_context
def command(ctx: click.Context, host: str) -> None:
    """Answer one Claude Code hook event.

    `elf init --host claude` sets Claude Code up to call this, with the event as JSON on standard
    input. It always exits 0. Without --project, the project is CLAUDE_PROJECT_DIR, or else the
    event's cwd.

    \b
    Example:
      echo '{"hook_event_name": "SessionStart"}' | elf hook claude
    """
    folder = ctx.meta.get("elf.project")
    hook.main([host, "--project", folder] if folder else [host])
