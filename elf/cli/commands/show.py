from dataclasses import replace

import click

from elf.cli.options import json_option, pass_workspace
from elf.cli.output import print_json, progress_bar, say
from elf.compiler.catalog import Catalog
from elf.exchange.following import withheld_test
from elf.review.listing import listed
from elf.syntax.yaml.writer import to_yaml
from elf.workspace.project import Workspace


@click.command()
@click.argument("id")
@json_option
@pass_workspace
def command(workspace: Workspace, id: str, as_json: bool) -> None:
    """Print one entry as ELF understands it.

    The last part of the id is enough, if only one entry has it.

    \b
    Example:
      elf show rules/money
    """
    with Catalog(workspace) as catalog, progress_bar("Compiling") as progress:
        catalog.compile(progress)
        (row,) = listed(catalog, [catalog.find(id)])
        row = replace(row, in_force=False) if withheld_test(catalog)(row.entry) else row
    if as_json:
        print_json(row.to_json())
        return
    entry = row.entry
    say(f"# {', '.join([entry.id, f'{entry.file}:{entry.line}', *row.marks])}", dim=True)
    say(to_yaml(entry.body), nl=False)
