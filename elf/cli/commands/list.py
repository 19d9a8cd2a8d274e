import shutil
import sys
from dataclasses import replace

import click

from elf.cli.options import json_option, pass_workspace
from elf.cli.output import print_json, progress_bar, say, warn
from elf.compiler.catalog import Catalog
from elf.exchange.following import withheld_test
from elf.model.entries import Kind
from elf.review.listing import Listed, listed, selected
from elf.workspace.project import Workspace

_KINDS = {name: kind for kind in Kind for name in (kind.folder, str(kind))}
_PIPE_COLUMNS = 180
_LEAST_ROOM = 10  # for the text, beside a long id


@click.command()
@click.argument(
    "kind", required=False, metavar="[KIND]", type=click.Choice(_KINDS, case_sensitive=False)
)
@click.option("--tag", help="Only entries with this tag.")
@click.option("--scope", help="Only entries from project, global, builtin or the named source.")
@click.option("--search", metavar="WORDS", help="Only entries that hold all these words.")
@json_option
@pass_workspace
def command(workspace: Workspace, kind: str | None, as_json: bool, **filters: str | None) -> None:
    """List the entries.

    Those that are uncommitted, pending or not in force are marked. KIND is rules, heuristics,
    memories, guards or rewrites. ELF's built-in guards are listed only when you ask for guards.

    \b
    Example:
      elf list memories --tag billing
    """
    with Catalog(workspace) as catalog, progress_bar("Compiling") as progress:
        entries = selected(catalog.entries(progress), kind=_KINDS.get(kind or ""), **filters)
        rows, problems = listed(catalog, entries), catalog.problems()
        withheld = withheld_test(catalog)
    rows = [replace(row, in_force=False) if withheld(row.entry) else row for row in rows]
    if as_json:
        print_json([row.to_json() for row in rows])
    elif rows:
        _print_rows(rows)
    elif any(filters.values()):
        say("No entry matches.")
    else:
        say('No entries. Write one with `elf add rule "..."`, or try `elf add pack starter`.')
    if broken := {problem.file for problem in problems if problem.severity == "error"}:
        files = "1 file has" if len(broken) == 1 else f"{len(broken)} files have"
        warn(f"{files} errors, so entries may be missing. Run `elf check`.")


def _print_rows(rows: list[Listed]) -> None:
    """Print one line for each entry. A table would take seconds to lay out for a large store."""
    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else _PIPE_COLUMNS
    width = min(max(len(row.entry.id) for row in rows), columns // 3)
    for row in rows:
        start = f"{row.entry.id:<{width}}  "
        marks = f"  [{', '.join(row.marks)}]" if row.marks else ""
        text, room = row.summary, max(columns - len(start + marks), _LEAST_ROOM)
        say(start + (text if len(text) <= room else f"{text[: room - 3]}...") + marks)
