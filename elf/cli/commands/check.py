import sys

import click

from elf.cli.options import json_option, pass_workspace
from elf.cli.output import print_json, progress_bar, say
from elf.model.errors import Problem
from elf.review.check.annotations import annotation
from elf.review.check.checker import check
from elf.workspace.project import Workspace


@click.command()
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json", "github"], case_sensitive=False),
    default="text",
    help="github prints annotations for GitHub Actions.",
)
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@json_option
@pass_workspace
def command(workspace: Workspace, style: str, strict: bool, as_json: bool) -> None:
    """Check the entries and settings, and run the examples.

    Each problem has a file, a line, a cause and a suggestion. An error exits 1.

    \b
    Example:
      elf check --format github
    """
    with progress_bar("Compiling") as progress:
        problems = check(workspace, progress)
    errors = sum(problem.severity == "error" for problem in problems)
    failed = bool(problems if strict else errors)
    if as_json or style == "json":
        print_json({"ok": not failed, "problems": problems})
    else:
        for problem in problems:
            if style == "github":
                say(annotation(workspace, problem))
            else:
                _describe(problem)
        say(_summary(errors, len(problems) - errors))
    sys.exit(int(failed))


def _describe(problem: Problem) -> None:
    place = f"{problem.file}:{problem.line}"
    line = f"{place}: {problem.severity}: {problem.message} [{problem.code}]"
    say(" ".join(line.splitlines()), fg="red" if problem.severity == "error" else "yellow")
    if problem.suggestion:
        say(f"    {' '.join(problem.suggestion.splitlines())}")


def _summary(errors: int, warnings: int) -> str:
    counts = {"error": errors, "warning": warnings}
    found = [f"{count} {name}{'s' * (count > 1)}" for name, count in counts.items() if count]
    return f"Found {' and '.join(found)}." if found else "All is well."
