import dataclasses
import json

import click

from elf.cli.options import json_option, pass_workspace
from elf.cli.output import print_json, print_table, warn
from elf.settings.resolution import explain
from elf.workspace.project import Workspace


@click.command()
@json_option
@pass_workspace
def command(workspace: Workspace, as_json: bool) -> None:
    """Show each setting and where its value came from.

    Later wins: defaults, the global config.yaml, the project's, the plugin's options in
    opencode.json, ELF_* variables.

    \b
    Example:
      ELF_LIMIT=5 elf config
    """
    settings, problems = explain(workspace)
    if as_json:
        print_json(settings)
    else:
        rows = ((name, _written(each.value), each.source) for name, each in settings.items())
        print_table(("Setting", "Value", "From"), rows)
    for problem in problems:
        warn(str(problem))


def _written(value: object) -> str:
    """Format a value as it could be written in config.yaml."""
    if isinstance(value, str):
        return value
    if value is None:
        return "none"
    return json.dumps(value, ensure_ascii=False, default=dataclasses.asdict)
