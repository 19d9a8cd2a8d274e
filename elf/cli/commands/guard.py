import sys
from pathlib import Path

import click

from elf.cli.host_option import host_option
from elf.cli.options import json_option, pass_workspace
from elf.cli.output import print_json, say, warn
from elf.model.errors import UsageError
from elf.model.events import ToolCall
from elf.runtime.preview import CallPreview, Previewer
from elf.syntax.encoding import decode_argument
from elf.workspace.project import Workspace


@click.command()
@click.argument("line", metavar="COMMAND", required=False)
@click.option("--path", "paths", metavar="FILE", multiple=True, help="Try a file tool on it.")
@click.option("--tool", metavar="TOOL", help="Default: bash for a command, write for a path.")
@click.option(
    "--cwd", metavar="DIR", help="Where it would run, from the project root. Default: here."
)
@host_option
@json_option
@pass_workspace
def command(
    workspace: Workspace,
    line: str | None,
    paths: tuple[str, ...],
    tool: str | None,
    cwd: str | None,
    host: str,
    as_json: bool,
) -> None:
    """Explain what the guards and rewrites make of a command. Nothing is run.

    Exits 1 if it would be blocked. Quote the command, or give - to read it from standard input.

    \b
    Examples:
      elf guard "cd api && git reset --hard"
      elf guard --path db/migrations/0001_initial.sql
    """
    if line is None and not paths:
        raise UsageError("Give a command, or a --path.")
    text = sys.stdin.buffer.read().decode(errors="replace") if line == "-" else line or ""
    here = str(Path.cwd()) if Path.cwd().is_relative_to(workspace.root) else ""
    call = ToolCall(
        tool=tool or ("write" if line is None else "bash"),
        command=text,
        paths=paths,
        cwd=decode_argument(cwd or here),
    )
    with Previewer(workspace) as previewer:
        preview = previewer.call(call, host)
        notices = previewer.take_notices()
    if as_json:
        print_json({**preview.reply, **({"notices": notices} if notices else {})})
    else:
        for notice in notices:
            warn(notice)
        _show(preview)
    sys.exit(1 if preview.decision.blocked else 0)


def _show(preview: CallPreview) -> None:
    if preview.decision.blocked:
        say("Blocked. The model is told:", fg="red", bold=True)
        say(preview.reply["reason"])
        return
    runs = preview.reply.get("command")
    say(f"Allowed, and rewritten to: {runs}" if runs else "Allowed.", fg="green", bold=True)
    if preview.context.text:
        say("With the result, the model is told:")
        say(preview.context.text)
