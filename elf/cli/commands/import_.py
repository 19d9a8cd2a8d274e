import sys
from collections import Counter
from pathlib import Path

import click

from elf.cli.options import json_option, pass_workspace
from elf.cli.output import print_json, progress_bar, say
from elf.exchange.report import FileReport, ImportReport, Outcome
from elf.workspace.project import Workspace

_MOST_SPANS = 500  # of one file; past that, as in a log, they are counted by reason
_MOST_ERRORS = 5


class _Command(click.Command):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from elf.exchange.formats.table import TITLES  # too slow for `elf --help`

        with formatter.section("Formats"):
            formatter.write_text(f"{TITLES}.")


@click.command(cls=_Command)
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path))
@click.option("--dry-run", is_flag=True, help="Report what would happen, and write nothing.")
@click.option("--again", is_flag=True, help="Also import what you have since edited or removed.")
@json_option
@pass_workspace
def command(
    workspace: Workspace, paths: tuple[Path, ...], dry_run: bool, again: bool, as_json: bool
) -> None:
    """Bring in the rules and memories that you already have.

    With no PATH it finds what the project has. Originals are never changed, and nothing is
    imported twice.

    \b
    Examples:
      elf import --dry-run
      elf import AGENTS.md ~/.opencode/elf/memory.db
    """
    from elf.exchange.importer import import_files

    with progress_bar("Importing") as progress:
        report = import_files(workspace, paths, dry_run=dry_run, again=again, progress=progress)
    if as_json:
        print_json(report.to_data())
    else:
        for file in report.files:
            _print_file(file)
        _print_summary(report)
    if report.failed:
        sys.exit(1)


def _print_file(file: FileReport) -> None:
    say(file.file + (f" ({file.format})" if file.format else ""), bold=True)
    spans = file.spans
    if len(spans) <= _MOST_SPANS:
        for first, last, (outcome, reason, entries) in spans:
            where = f"{file.unit} {first}" if first == last else f"{file.unit}s {first}-{last}"
            detail = f"{', '.join(entries)} ({reason})" if reason and entries else reason
            say(f"  {where:<16}{outcome:<10}{detail or ', '.join(entries)}")
    else:
        totals: Counter[tuple[Outcome, str]] = Counter()
        for first, last, fate in spans:
            totals[fate.outcome, fate.reason] += last - first + 1
        for (outcome, reason), total in totals.items():
            say(f"  {f'{total} {file.unit}s':<16}{outcome:<10}{reason}")
    for note in file.notes:
        say(f"  Note: {note}", fg="yellow")
    for error in file.errors[:_MOST_ERRORS]:
        say(f"  Error: {file.file}: {error}", fg="red")
    if more := len(file.errors[_MOST_ERRORS:]):
        say(f"  And {more} more. --json lists them all.", fg="red")
    say()


def _print_summary(report: ImportReport) -> None:
    if not report.files:
        say("Found nothing to import. To import another file, name it: elf import PATH")
    elif report.entries or report.records:
        verb = "Would import" if report.dry_run else "Imported"
        say(f"{verb}: entries {len(report.entries)}, private records {report.records}.")
    else:
        say("Nothing new to import.")
    for note in report.notes:
        say(note, fg="yellow")
