import json

import click

from elf.cli.journal import pass_journal
from elf.cli.options import count_option
from elf.cli.output import say
from elf.learning.capture.log import local_time, summary, to_line
from elf.store.journal import Journal
from elf.store.observations import Observations
from elf.workspace.project import Workspace

_SHOWN = 50


@click.command()
@click.option("--session", metavar="ID", help="Only this session.")
@count_option("--recent", f"Only the latest N. Default: {_SHOWN}, or all with --json.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object on each line.")
@pass_journal
def command(
    workspace: Workspace, journal: Journal, session: str | None, recent: int | None, as_json: bool
) -> None:
    """Show what ELF has observed in this project, oldest first.

    \b
    Examples:
      elf log --recent 20
      elf log --json > observations.jsonl
    """
    limit = recent or (None if as_json else _SHOWN)
    observations = Observations(journal, workspace.key).latest(limit, session)
    for seen in observations:
        if as_json:
            click.echo(json.dumps(to_line(seen)))
        else:
            when = local_time(seen.at)
            say(f"{when}  {seen.session[-8:]}  " + summary(seen).replace("\n", "\n    "))
    if not observations and not as_json:
        say("Nothing has been observed yet.")
