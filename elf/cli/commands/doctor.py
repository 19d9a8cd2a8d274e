import sys
import textwrap

import click

from elf.cli.options import json_option, pass_workspace
from elf.cli.output import print_json, say
from elf.hosts.diagnosis import Diagnosis
from elf.setup.doctor import examine
from elf.workspace.project import Workspace

_COLOURS = {"ok": None, "warning": "yellow", "error": "red"}


@click.command()
@json_option
@pass_workspace
def command(workspace: Workspace, as_json: bool) -> None:
    """Check that ELF really reaches your agent. Exits 1 if it finds an error.

    Starts the engine with the command that the host would use, and looks at the shim, the model,
    the entries, and when a hook last fired.

    \b
    Example:
      elf doctor --json
    """
    diagnoses = examine(workspace)
    healthy = all(diagnosis.status != "error" for diagnosis in diagnoses)
    if as_json:
        print_json({"ok": healthy, "findings": diagnoses})
    else:
        for diagnosis in diagnoses:
            _print(diagnosis)
    sys.exit(0 if healthy else 1)


def _print(diagnosis: Diagnosis) -> None:
    label = f"{diagnosis.status:8} {diagnosis.check:9}"
    text = textwrap.indent(f"{diagnosis.message}\n{diagnosis.suggestion}".strip(), " " * len(label))
    say(label + text.lstrip(), fg=_COLOURS[diagnosis.status])
