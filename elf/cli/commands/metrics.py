from collections.abc import Sequence
from dataclasses import asdict

import click

from elf.cli.journal import entries_in_force, pass_journal, settings_of
from elf.cli.options import count_option, json_option
from elf.cli.output import print_json, print_table, say
from elf.learning.capture.log import local_time
from elf.learning.reports.metrics import Metrics, metrics
from elf.store.journal import Journal
from elf.workspace.project import Workspace

_ENTRIES_SHOWN = 15


@click.command()
@count_option("--days", "How far back.", default=30, most=3650)
@json_option
@pass_journal
def command(workspace: Workspace, journal: Journal, days: int, as_json: bool) -> None:
    """Count what ELF has injected, blocked and learned here.

    The figures come from your own journal, and never leave this machine.

    \b
    Example:
      elf metrics --days 7
    """
    found = metrics(workspace, journal, settings_of(workspace), entries_in_force(workspace), days)
    if as_json:
        print_json(found)
    else:
        _show(found)


def _day(timestamp: str | None) -> str:
    return local_time(timestamp)[:10] if timestamp else ""


def _show(found: Metrics) -> None:
    totals = [(name.replace("_", " "), count) for name, count in asdict(found.totals).items()]
    latency = [(event, *asdict(times).values()) for event, times in found.latency.items()]
    uses = [(e.id, e.uses, e.repeat_failures, _day(e.last_used)) for e in found.entries]
    unused = [(e.id, _day(e.last_used) or "never") for e in found.unused]
    tables: dict[tuple[str, ...], Sequence[Sequence[object]]] = {
        (f"Last {found.days} days", "Count"): totals,
        ("Learnings", "Kept"): list(found.learnings.items()),
        ("Latency", "Events", "p50 ms", "p95 ms", "p99 ms"): latency,
        (f"Most used in {found.days} days", "Uses", "Repeat failures", "Last used"): uses[
            :_ENTRIES_SHOWN
        ],
        (f"Unused ({len(unused)})", "Last used"): unused[:_ENTRIES_SHOWN],
        ("Recent", ""): [(local_time(each.ts), each.text) for each in found.recent],
    }
    for headings, rows in tables.items():
        if rows:
            print_table(headings, rows)
            say()
