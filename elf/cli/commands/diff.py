import sys

import click

from elf.cli.options import json_option, pass_workspace
from elf.cli.output import print_json, say, warn
from elf.model.errors import UsageError
from elf.review.diff.comparison import diff
from elf.review.diff.formats import NO_CHANGE, markdown
from elf.review.diff.outline import notes, outline, parts
from elf.review.diff.report import DiffReport
from elf.workspace.project import Workspace


@click.command()
@click.argument("base", required=False)
@click.option("--committed", is_flag=True, help="Leave out uncommitted changes.")
@click.option("--replay", is_flag=True, help="Also try the commands that ELF has recorded for you.")
@click.option("--strict", is_flag=True, help="Exit 1 if a guard is weakened.")
@click.option("--markdown", "as_markdown", is_flag=True, help="Print a pull-request comment.")
@json_option
@pass_workspace
def command(
    workspace: Workspace,
    base: str | None,
    committed: bool,
    replay: bool,
    strict: bool,
    as_markdown: bool,
    as_json: bool,
) -> None:
    """Show what this branch makes the agent do differently.

    Compares HEAD with the commit where it left BASE, by default the default branch. Uncommitted
    changes get a report of their own. Weakened guards come first. Examples are only evaluated:
    nothing is run or checked out.

    \b
    Examples:
      elf diff
      elf diff origin/main --markdown --strict
    """
    if as_json and as_markdown:
        raise UsageError("Choose one of --json and --markdown.")
    report = diff(workspace, base, committed=committed, replay=replay)
    if as_json:
        print_json(report)
    elif as_markdown:
        say(markdown(report))
    else:
        _describe(report)
    sys.exit(int(strict and report.weakens))


def _describe(report: DiffReport) -> None:
    for index, (scope, part) in enumerate(parts(report)):
        say("\n" * bool(index) + f"{scope}:", underline=True)
        sections = outline(part)
        for section in sections:
            say(f"\n{section.heading}", bold=True, fg="red" if section.is_alarming else None)
            for line in section.lines:
                say("  " + "".join(line))
        if not sections:
            say(f"\n{NO_CHANGE}")
    for note in notes(report):
        warn(note)
