from typing import get_args

import click

from elf.cli.options import count_option, json_option, pass_workspace
from elf.cli.output import print_json, progress_bar, say, warn
from elf.runtime.handlers.prompts import SEARCH_LIMIT
from elf.runtime.memories import SearchSource
from elf.runtime.outcome import described
from elf.runtime.preview import Previewer
from elf.workspace.project import Workspace


@click.command()
@click.argument("query", nargs=-1, required=True)
@count_option("--limit", "The most to show.", default=SEARCH_LIMIT)
@click.option(
    "--source",
    type=click.Choice(get_args(SearchSource)),
    default="ltm",
    show_default=True,
    help="Entries and learnings (ltm), recorded activity, or both.",
)
@json_option
@pass_workspace
def command(
    workspace: Workspace, query: tuple[str, ...], limit: int, source: SearchSource, as_json: bool
) -> None:
    """Find memories, rules, heuristics and guards, best first.

    A memory is listed however weak the match.

    \b
    Examples:
      elf search "UPS 120202"
      elf search "git push --force"
    """
    with Previewer(workspace) as previewer, progress_bar("Compiling") as progress:
        items = previewer.search(" ".join(query), limit, source, progress)
        for notice in previewer.take_notices():
            warn(notice)
    if as_json:
        print_json([{**described(item), "text": item.text} for item in items])
        return
    for item in items:
        say(f"{item.id}  {item.match or ''} {item.score or 0:.2f}", bold=True)
        say(f"{item.text}\n")
    if not items:
        say("Nothing was found.")
