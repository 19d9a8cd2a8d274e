from dataclasses import asdict

import click

from elf.cli.journal import entries_in_force, pass_journal, settings_of
from elf.cli.options import json_option
from elf.cli.output import print_json, say
from elf.learning.cleanup import clean_up
from elf.learning.reports.metrics import unused_entries
from elf.store.journal import Journal
from elf.workspace.project import Workspace


@click.command()
@click.option("--dry-run", is_flag=True, help="Only say what would be removed.")
@json_option
@pass_journal
def command(workspace: Workspace, journal: Journal, dry_run: bool, as_json: bool) -> None:
    """Remove expired private data, and name unused entries.

    It never changes a YAML file. ELF also does this by itself, once a day.

    \b
    Example:
      elf cleanup --dry-run
    """
    settings = settings_of(workspace)
    removed = clean_up(workspace, journal, settings, dry_run=dry_run)
    unused = unused_entries(workspace, journal, settings, entries_in_force(workspace))
    stale = [entry.id for entry in unused if entry.stale]
    if as_json:
        print_json({"dry_run": dry_run, **asdict(removed), "stale": stale})
        return
    counts = ", ".join(f"{n} {name.replace('_', ' ')}" for name, n in asdict(removed).items())
    verb = "Would remove" if dry_run else "Removed"
    say(f"{verb} what is over {settings.retention_days} days old: {counts}.")
    if stale:
        say(f"Unused by you for {settings.stale_days} days, and left as they are:")
        for id in stale:
            say(f"  {id}")
