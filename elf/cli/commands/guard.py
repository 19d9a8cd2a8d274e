import sys
from pathlib import Path
from typing import get_args

import click

from elf.cli.host_option import host_option
from elf.cli.options import json_option, pass_workspace
from elf.cli.output import print_json, say, warn
from elf.hosts.shells import default_shell
from elf.losses.guards import may_pass_in_a_session
from elf.model.actions import Action
from elf.model.errors import UsageError
from elf.model.events import Shell, ToolCall
from elf.policy.writes import edit_of
from elf.runtime.preview import CallPreview, Previewer
from elf.syntax.encoding import decode_argument
from elf.syntax.inline import named_values
from elf.workspace.project import Workspace

_STOPPED: dict[Action | None, str] = {
    Action.REMIND: "Stopped once, and a retry runs.",
    Action.ASK: "It waits for the person.",
    Action.BLOCK: "Blocked.",
}


@click.command()
@click.argument("line", metavar="COMMAND", required=False)
@click.option("--path", "paths", metavar="FILE", multiple=True, help="Try a file tool on it.")
@click.option("--old", metavar="TEXT", help="The text that an edit of the file replaces.")
@click.option("--new", metavar="TEXT", help="What replaces it. Alone, the file's whole text.")
@click.option(
    "--input", "arguments", metavar="NAME=VALUE", multiple=True, help="A tool's argument."
)
@click.option("--agent", metavar="NAME", default="", help="The host's name for the agent.")
@click.option("--tool", metavar="TOOL", help="Default: bash for a command, write for a path.")
@click.option(
    "--cwd", metavar="DIR", help="Where it would run, from the project root. Default: here."
)
@click.option(
    "--shell",
    type=click.Choice(get_args(Shell)),
    default=default_shell,
    help="The shell that would run the command. Default: yours.",
)
@host_option
@json_option
@pass_workspace
def command(
    workspace: Workspace,
    line: str | None,
    paths: tuple[str, ...],
    old: str | None,
    new: str | None,
    arguments: tuple[str, ...],
    agent: str,
    tool: str | None,
    cwd: str | None,
    shell: Shell,
    host: str,
    as_json: bool,
) -> None:
    """Show whether a call would be blocked or rewritten. Nothing is run.

    Exits 1 if it would be blocked. Put the command in quotes. Give - as the command, or as --new,
    to read that text from standard input. Guards see the files and the branch as they are now.

    \b
    Examples:
      elf guard "cd api && git reset --hard"
      elf guard --path db/migrations/0001_initial.sql
      elf guard --path app/cart.py --new "print(total)"
      elf guard --tool execute_sql --input "query=DROP TABLE orders"
    """
    if line is None and not (paths or tool):
        raise UsageError("Give a command, a --path or a --tool.")
    is_written = old is not None or new is not None
    if is_written and not paths:
        raise UsageError("--old and --new need the --path of the file.")
    written = _text(new)
    here = str(Path.cwd()) if Path.cwd().is_relative_to(workspace.root) else ""
    call = ToolCall(
        tool=tool or ("bash" if line is not None else "edit" if old else "write"),
        command=_text(line),
        shell=shell,
        edits=tuple(edit_of(path, old or "", written) for path in paths if is_written),
        input=named_values(arguments, "--input"),
        agent=agent,
        paths=paths,
        cwd=decode_argument(cwd or here),
    )
    with Previewer(workspace) as previewer:
        preview = previewer.call(call, host)
        notices = previewer.take_notices()
        may_differ = may_pass_in_a_session(preview.decision, previewer.catalog.rulebook().settings)
    if as_json:
        extras = {"notices": notices, "session_may_differ": may_differ}
        print_json({**preview.reply, **{key: value for key, value in extras.items() if value}})
    else:
        for notice in notices:
            warn(notice)
        _show(preview)
        if may_differ:
            say(
                "This judged the text alone. In a session the answer could differ: the command "
                "runs if it would destroy nothing, or only the session's own work."
            )
    sys.exit(1 if preview.decision.blocked else 0)


def _text(given: str | None) -> str:
    return sys.stdin.buffer.read().decode(errors="replace") if given == "-" else given or ""


def _show(preview: CallPreview) -> None:
    if verdict := _STOPPED.get(preview.decision.action):
        say(f"{verdict} The model is told:", fg="red", bold=True)
        say(preview.reply["reason"])
        return
    runs = preview.reply.get("command")
    say(f"Allowed, and rewritten to: {runs}" if runs else "Allowed.", fg="green", bold=True)
    if preview.context.text:
        say("With the result, the model is told:")
        say(preview.context.text)
