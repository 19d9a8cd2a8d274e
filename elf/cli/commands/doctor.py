import shlex
import sys
import textwrap
from collections.abc import Sequence

import click

from elf.cli.options import json_option, pass_workspace
from elf.cli.output import print_json, printable, say
from elf.hosts.diagnosis import Diagnosis
from elf.setup.doctor import examine
from elf.workspace.project import Workspace

_COLOURS = {"ok": None, "warning": "yellow", "error": "red"}


@click.command()
@click.option("--trust", is_flag=True, help="Run the project's own `command` without asking.")
@json_option
@pass_workspace
def command(workspace: Workspace, trust: bool, as_json: bool) -> None:
    """Check that ELF really reaches your agent. Exits 1 if it finds an error.

    Starts the engine with the command that the host would use, and looks at the shim, the model,
    the entries, and when a hook last fired. It asks before it runs a command that the project's
    files name.

    \b
    Example:
      elf doctor --json
    """
    diagnoses = examine(workspace, lambda words: trust or (not as_json and _confirm(words)))
    healthy = all(diagnosis.status != "error" for diagnosis in diagnoses)
    if as_json:
        print_json({"ok": healthy, "findings": diagnoses})
    else:
        for diagnosis in diagnoses:
            _print(diagnosis)
    sys.exit(0 if healthy else 1)


def _confirm(words: Sequence[str]) -> bool:
    question = f"This project starts ELF with `{printable(shlex.join(words))}`. Run it?"
    return sys.stdin.isatty() and click.confirm(question, err=True)


def _print(diagnosis: Diagnosis) -> None:
    label = f"{diagnosis.status:8} {diagnosis.check:9}"
    text = textwrap.indent(f"{diagnosis.message}\n{diagnosis.suggestion}".strip(), " " * len(label))
    say(label + text.lstrip(), fg=_COLOURS[diagnosis.status])
