import textwrap

import click

from elf.cli.options import json_option, project_option
from elf.cli.output import print_json, say
from elf.setup.demo import DemoLine, play

_MARGIN = 8
_COLOURS = {"user": "blue", "agent": "magenta", "elf": "green", "notice": "yellow"}


@click.command()
@json_option
@project_option
def command(as_json: bool) -> None:
    """Play a short conversation, and show what the agent is told.

    It runs the real engine on a temporary copy of an example team. Nothing is downloaded, no
    command in the story is run, and your own files are left alone.

    \b
    Example:
      elf demo | less
    """
    if as_json:
        print_json(list(play()))
        return
    for line in play():
        _show(line)
    say("\nTo start in your own project: elf init", bold=True)


def _show(line: DemoLine) -> None:
    if line.speaker == "scene":
        say(f"\n{line.text}", bold=True)
        return
    name = {"elf": "ELF", "result": ""}.get(line.speaker, line.speaker)
    say(f"{name:>{_MARGIN - 2}}  ", nl=False, fg=_COLOURS.get(line.speaker))
    say(textwrap.indent(line.text or "(says nothing)", " " * _MARGIN).lstrip(), dim=not line.text)
