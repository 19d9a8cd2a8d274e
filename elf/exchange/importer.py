"""`elf import`: bring in the rules and memories that a team already has, and keep them current."""

from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path

from elf.compiler.catalog import Catalog
from elf.exchange.advice import advise, advise_on_leftovers
from elf.exchange.backup import restore
from elf.exchange.entry_planner import Choices, EntryPlanner
from elf.exchange.imported import LEDGER, RowState
from elf.exchange.ledger import Ledger, left_out_of_checkout
from elf.exchange.markdown import parts
from elf.exchange.reading import Reading, Record
from elf.exchange.recording import JournalImport
from elf.exchange.report import ImportReport, Step
from elf.exchange.selection import Selection
from elf.learning.search import index_learnings
from elf.model.entries import GLOBAL, PRIVATE, PROJECT, Memory
from elf.model.errors import ElfError
from elf.model.progress import Progress, unreported
from elf.model.settings import Settings
from elf.store.learnings import Learnings
from elf.store.opening import open_journal
from elf.workspace.project import Workspace


def import_files(
    workspace: Workspace,
    paths: Sequence[Path] = (),
    *,
    dry_run: bool = False,
    again: bool = False,
    prune: bool = False,
    managed: bool = False,
    progress: Progress = unreported,
) -> ImportReport:
    """Import these files and folders, or with none, all that the project has."""
    selection = Selection(_ledgers(workspace), managed=managed)
    readings = selection.read(selection.named(paths) if paths else selection.everything(), progress)
    readings += [] if paths else selection.named_earlier(readings)
    # Undoing --detach takes the file's name, since --again also serves to settle conflicts.
    readings = readings if again and paths else selection.without_detached(readings)
    report = ImportReport(dry_run, [reading.report for reading in readings])
    total = sum(len(each.passages) + len(each.records) + len(each.backed_up) for each in readings)
    done = count(1)

    def step() -> None:
        progress(next(done), total)

    with open_journal(workspace) as journal:
        for reading in readings:
            restore(workspace, journal, reading, report, step)
        settings = _place(workspace, readings, Choices(again, prune), report, step)
        recorder = JournalImport(workspace, journal, dry_run=dry_run)
        for reading in readings:
            _keep_private(reading, settings.max_item_chars)
        report.removed += recorder.drop_outdated(readings)
        for reading in readings:
            recorder.record(reading, step)
        report.records += recorder.added
        if report.records and not dry_run:
            journal.require_on_disk("the private records were not kept")
            index_learnings(Learnings(journal, workspace.key))
        report.notes += journal.notices
    advise(workspace, readings, settings, report, searched=not paths)
    return report


def check_imports(workspace: Workspace, paths: Sequence[Path] = ()) -> ImportReport:
    """Report how entries differ from these sources, or from all of the project's. Write nothing."""
    ledgers = _ledgers(workspace)
    selection, report = Selection(ledgers, managed=False), ImportReport(dry_run=True)
    sources = selection.named(paths) if paths else selection.followed()
    if not paths and any(row.state is RowState.OLDER for row in ledgers[PROJECT].rows.values()):
        sources = selection.everything()
    if sources:
        known = {row.root for ledger in ledgers.values() for row in ledger.rows.values()}
        readings = selection.without_detached(selection.read(sources, unreported))
        readings = [each for each in readings if known & {each.source.identity, each.source.via}]
        report.files += [reading.report for reading in readings]
        _place(workspace, readings, Choices(), report, lambda: None)
        advise_on_leftovers(report)
    return report


def detach_files(
    workspace: Workspace,
    paths: Sequence[Path] = (),
    *,
    dry_run: bool = False,
    managed: bool = False,
) -> ImportReport:
    """Stop entries following these files, or any. A file that is new is imported first."""
    ledgers = _ledgers(workspace)
    selection, report = Selection(ledgers, managed=managed), ImportReport(dry_run)
    rows = [row for ledger in ledgers.values() for row in ledger.rows.values()]
    known = {name for row in rows for name in (row.source, row.via)}
    named = selection.named(paths)
    new = [source.path for source in named if source.identity not in known]
    if new or not (paths or ledgers[PROJECT].rows):
        report = import_files(workspace, new, dry_run=dry_run, managed=managed)
    for origin, ledger in _ledgers(workspace).items():
        attached = {row.root for row in ledger.rows.values() if row.state is not RowState.DETACHED}
        wanted = {source.identity for source in named if source.origin == origin}
        sources = attached if origin == PROJECT and not paths else wanted
        ledger.note_deleted_sources()
        report.detached += ledger.detach(sources)
        if not dry_run:
            ledger.save()
    return report


def _ledgers(workspace: Workspace) -> Mapping[str, Ledger]:
    if left_out_of_checkout(workspace, [workspace.entries / LEDGER]):
        raise ElfError(
            f"This sparse checkout leaves out {workspace.shown(workspace.entries)}, which records "
            "earlier imports. Add it with `git sparse-checkout add`, and try again."
        )
    return {origin: Ledger(workspace, origin) for origin in (PROJECT, GLOBAL)}


def _place(
    workspace: Workspace,
    readings: Sequence[Reading],
    choices: Choices,
    report: ImportReport,
    step: Step,
) -> Settings:
    """Bring the entries in line with the readings. Return the settings that this went by."""
    with Catalog(workspace) as catalog:
        entries, settings = catalog.entries(), catalog.rulebook().settings
    for origin in (PROJECT, GLOBAL):
        own = [each for each in readings if each.source.origin == origin]
        if own or origin == PROJECT:
            ledger = Ledger(workspace, origin, entries)
            ledger.note_deleted_sources()
            ledger.reattach({each.source.identity for each in own if each.is_whole})
            EntryPlanner(ledger, settings, entries, choices, report).place(own, step)
    return settings


def _keep_private(reading: Reading, limit: int) -> None:
    """Turn personal passages into private memories: they have no folder for one project."""
    for passage in reading.passages if reading.source.origin == PRIVATE else ():
        paths = tuple(glob for when in passage.activation.when for glob in when.paths)
        reading.records += (
            Record((*passage.inherited, *passage.lines), Memory(text=text, paths=paths))
            for text in parts.split(passage.text, limit)
        )
