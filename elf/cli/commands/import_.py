import sys
from collections import Counter
from pathlib import Path

import click

from elf.cli.options import json_option, pass_workspace
from elf.cli.output import print_json, progress_bar, say
from elf.exchange.report import FileReport, ImportReport, Outcome
from elf.model.errors import UsageError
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
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if a source has changed.")
@click.option("--detach", is_flag=True, help="Keep the entries, and stop following the source.")
@click.option("--again", is_flag=True, help="Also import what you have since edited or removed.")
@click.option("--managed", is_flag=True, help="Also import the blocks that other tools manage.")
@click.option("--prune", is_flag=True, help="Remove entries from ELF 0.1 whose section is gone.")
@json_option
@pass_workspace
def command(
    workspace: Workspace,
    paths: tuple[Path, ...],
    check: bool,
    detach: bool,
    as_json: bool,
    **flags: bool,
) -> None:
    """Bring in the rules and memories that you already have.

    With no PATH it finds what the project has. Originals are never changed, and nothing is
    imported twice. Run it again when a source changes: its entries change or go with it, unless
    you have edited them.

    \b
    Examples:
      elf import --dry-run
      elf import AGENTS.md ~/.opencode/elf/memory.db
      elf import --check
    """
    from elf.exchange.importer import check_imports, detach_files, import_files

    dry_run, again, managed, prune = (flags[n] for n in ("dry_run", "again", "managed", "prune"))
    if check and (detach or again or managed or prune):
        raise UsageError("--check changes nothing, so it takes no option that would.")
    if detach and (again or prune):
        raise UsageError("--detach keeps the entries as they are: run --again or --prune first.")
    if check:
        report = check_imports(workspace, paths)
    elif detach:
        report = detach_files(workspace, paths, dry_run=dry_run, managed=managed)
    else:
        with progress_bar("Importing") as progress:
            report = import_files(workspace, paths, progress=progress, **flags)
    if as_json:
        print_json(report.to_data())
    elif check:
        _print_drift(report)
    else:
        for file in report.files:
            _print_file(file)
        _print_summary(report, detach=detach)
    if report.failed or (check and report.drift):
        sys.exit(1)


def _print_drift(report: ImportReport) -> None:
    for file in report.files:
        for error in file.errors[:_MOST_ERRORS]:
            say(f"Error: {file.file}: {error}", fg="red")
    for line in (*map(str, report.drift), *dict.fromkeys(each.advice for each in report.drift)):
        say(line)
    if not (report.drift or report.failed):
        say("No entry has drifted from its source.")
    for note in report.notes:
        say(note, fg="yellow")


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


def _print_summary(report: ImportReport, *, detach: bool) -> None:
    def did(done: str, would: str, what: str) -> None:
        say(f"{f'Would {would}' if report.dry_run else done}: {what}.")

    added = [
        f"{count} {one if count == 1 else many}"
        for count, one, many in (
            (len(report.entries), "entry", "entries"),
            (report.records, "private record", "private records"),
        )
        if count
    ]
    if added:
        did("Imported", "import", " and ".join(added))
    elif report.files:
        say("Nothing new to import.")
    elif not detach:
        say("Found nothing to import. To import another file, name it: elf import PATH")
    if report.removed:
        did("Removed", "remove", ", ".join(report.removed))
    if report.detached:
        did("Detached", "detach", ", ".join(report.detached))
    elif detach:
        say("No entry follows a source, so there is nothing to detach.")
    for conflict in (each for each in report.drift if each.change == "conflict"):
        say(f"{conflict} {conflict.advice}", fg="yellow")
    for note in report.notes:
        say(note, fg="yellow")
