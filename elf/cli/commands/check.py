import sys

import click

from elf.cli.options import json_option, pass_workspace
from elf.cli.output import print_json, progress_bar, say
from elf.exchange.drift import drift_problems
from elf.model.errors import Problem
from elf.review.check.annotations import annotation, notice
from elf.review.check.change import ChangeReport, check_change
from elf.review.check.checker import check
from elf.review.packages import package_notes
from elf.workspace.project import Workspace


@click.command()
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json", "github"], case_sensitive=False),
    default="text",
    help="github prints annotations for GitHub Actions.",
)
@click.option("--base", metavar="REF", help="Also judge the change since REF by the guards.")
@click.option("--staged", is_flag=True, help="Also judge the staged change by the guards.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@json_option
@pass_workspace
def command(
    workspace: Workspace, style: str, base: str | None, staged: bool, strict: bool, as_json: bool
) -> None:
    """Check the entries and settings, and run the examples.

    Each problem has a file, a line, a cause and a suggestion. An error exits 1.

    \b
    Examples:
      elf check
      elf check --base origin/main --format github
    """
    has_change = staged or base is not None
    change = (
        check_change(workspace, base, staged=staged) if has_change else ChangeReport([], [], ())
    )
    with progress_bar("Compiling") as progress:
        problems = check(workspace, progress) + drift_problems(workspace) + change.problems
    errors = sum(problem.severity == "error" for problem in problems)
    failed = bool(problems if strict else errors)
    packages = package_notes(workspace)
    if as_json or style == "json":
        extra = {"not_checkable": change.not_checkable, "notices": change.notices}
        extra = (extra if has_change else {}) | ({"packages": packages} if packages else {})
        print_json({"ok": not failed, "problems": problems, **extra})
    else:
        for problem in problems:
            if style == "github":
                say(annotation(workspace, problem))
            else:
                _describe(problem)
        for note in (*_notes(change), *packages):
            say(notice(note) if style == "github" else note)
        say(_summary(errors, len(problems) - errors))
    sys.exit(int(failed))


def _describe(problem: Problem) -> None:
    place = f"{problem.file}:{problem.line}"
    line = f"{place}: {problem.severity}: {problem.message} [{problem.code}]"
    say(" ".join(line.splitlines()), fg="red" if problem.severity == "error" else "yellow")
    if problem.suggestion:
        say(f"    {' '.join(problem.suggestion.splitlines())}")


def _notes(change: ChangeReport) -> list[str]:
    ids = ", ".join(change.not_checkable)
    return [*change.notices, *[f"Not checkable outside a session: {ids}."] * bool(ids)]


def _summary(errors: int, warnings: int) -> str:
    counts = {"error": errors, "warning": warnings}
    found = [f"{count} {name}{'s' * (count > 1)}" for name, count in counts.items() if count]
    return f"Found {' and '.join(found)}." if found else "All is well."
