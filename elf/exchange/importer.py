"""`elf import`: bring in the rules and memories that a team already has."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

from elf.compiler.catalog import Catalog
from elf.exchange.backup import restore
from elf.exchange.discovery import ignored_by_git, is_ignored
from elf.exchange.entry_planner import EntryPlanner
from elf.exchange.gathering import Gatherer
from elf.exchange.markdown import parts
from elf.exchange.reading import Reading, Record
from elf.exchange.recording import JournalImport
from elf.exchange.report import ImportReport, Step
from elf.learning.search import index_learnings
from elf.model.entries import GLOBAL, PRIVATE, PROJECT, Memory
from elf.model.progress import Progress, unreported
from elf.store.learnings import Learnings
from elf.store.opening import open_journal
from elf.workspace.project import Workspace


def import_files(
    workspace: Workspace,
    paths: Sequence[Path] = (),
    *,
    dry_run: bool = False,
    again: bool = False,
    progress: Progress = unreported,
) -> ImportReport:
    """Import these files and folders, or with none, all that the project has."""
    readings = Gatherer(workspace).readings(paths, progress)
    report = ImportReport(dry_run, [reading.report for reading in readings])
    total = sum(len(each.passages) + len(each.records) + len(each.backed_up) for each in readings)
    done = count(1)

    def step() -> None:
        progress(next(done), total)

    with open_journal(workspace) as journal:
        for reading in readings:
            restore(workspace, journal, reading, report, step)
        _place(workspace, readings, report, step, again=again)
        recorder = JournalImport(workspace, journal, dry_run=dry_run)
        for reading in readings:
            recorder.record(reading, step)
        report.records += recorder.added
        if report.records and not dry_run:
            journal.require_on_disk("the private records were not kept")
            index_learnings(Learnings(journal, workspace.key))
        report.notes += journal.notices
    report.notes += _advice(workspace, report, searched=not paths)
    return report


def _place(
    workspace: Workspace,
    readings: Sequence[Reading],
    report: ImportReport,
    step: Step,
    *,
    again: bool,
) -> None:
    # A file with no text left in it still has a say on what was imported from it.
    readings = [each for each in readings if each.passages or each.report.status == "skipped"]
    if not readings:
        return
    with Catalog(workspace) as catalog:
        entries, rulebook = catalog.entries(), catalog.rulebook()
    rules = list(rulebook.rules)
    for origin in (PROJECT, GLOBAL):
        if own := [each for each in readings if each.source.origin == origin]:
            planner = EntryPlanner(
                workspace, origin, rulebook.settings, entries, rules, dry_run=report.dry_run
            )
            planner.place(own, again=again, step=step)
            report.entries += planner.written
    for reading in readings:
        if reading.source.origin == PRIVATE:
            _keep_private(reading, rulebook.settings.max_item_chars)


def _keep_private(reading: Reading, limit: int) -> None:
    """Turn passages into private memories: personal rules for one project have no folder."""
    for passage in reading.passages:
        paths = tuple(glob for when in passage.activation.when for glob in when.paths)
        reading.records += (
            Record((*passage.inherited, *passage.lines), Memory(text=text, paths=paths))
            for text in parts.split(passage.text, limit)
        )


def _advice(workspace: Workspace, report: ImportReport, *, searched: bool) -> list[str]:
    advice = []
    if report.entries and is_ignored(workspace.entries, ignored_by_git(workspace)):
        advice.append(
            "Git ignores .opencode/elf, so the team will not get these entries. "
            "`git check-ignore -v .opencode/elf` says why: opencode-learning, for one, "
            "writes a .opencode/.gitignore that hides everything."
        )
    if searched and (Path.home() / ".opencode/elf/memory.db").is_file():
        advice.append(
            "opencode-elf also has a store of your own. "
            "`elf import ~/.opencode/elf/memory.db` makes global entries of it."
        )
    return advice
