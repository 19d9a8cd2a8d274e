"""Put records into the private journal, once each. The learning package redacts them."""

import time
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import asdict
from typing import TypeVar

from elf.exchange.ledger import fingerprint
from elf.exchange.reading import (
    ImportedCorrection,
    ImportedDraft,
    ImportedFailure,
    ImportedLesson,
    Reading,
    Record,
)
from elf.exchange.report import Step
from elf.learning.cleanup import delete_learnings
from elf.learning.drafts.queue import offer_draft
from elf.learning.lessons import Lessons
from elf.model.entries import Memory
from elf.model.errors import UsageError
from elf.model.learnings import Learning, Observation
from elf.store.imported_notes import ImportedNote, ImportedNotes
from elf.store.imports import imported, mark_imported
from elf.store.journal import Journal
from elf.store.learnings import Learnings
from elf.store.observations import Observations
from elf.store.usage import Usage
from elf.workspace.project import Workspace

T = TypeVar("T")

_BATCH = 200  # in one transaction, which a running agent's hooks must wait for
_REASONS = {
    Observation: "to the private log, until it is `retention_days` old",
    ImportedDraft: "as a draft, out of force until `elf review` accepts it",
    Memory: "as a private memory",
}


def batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))


class JournalImport:
    def __init__(self, workspace: Workspace, journal: Journal, *, dry_run: bool) -> None:
        self._journal = journal
        self._project = workspace.key
        self._dry_run = dry_run
        self._learnings = Learnings(journal, workspace.key)
        self._observations = Observations(journal, workspace.key)
        self._notes = ImportedNotes(journal, workspace.key)
        self._known = imported(journal, workspace.key) if journal.path.exists() else set()
        self.added = 0

    def drop_outdated(self, readings: Sequence[Reading]) -> list[str]:
        """Delete the private memories whose text has left these files, and return their ids."""
        read = {_file_of(each) for each in readings if each.is_whole}
        files = {
            _digest(record): _file_of(reading)
            for reading in readings
            for record in reading.records
            if isinstance(record.value, Memory)
        }
        notes = self._notes.all() if self._journal.path.exists() else []
        gone = {note for note in notes if note.file in read and note.fingerprint not in files}
        shared = {note.learning for note in notes if note not in gone}
        ids = sorted({note.learning for note in gone} - shared)
        if notes and not self._dry_run:
            with self._journal.transaction():
                for note in notes:
                    if note in gone:
                        self._notes.drop(note)
                    elif (file := files.get(note.fingerprint, note.file)) != note.file:
                        self._notes.keep(note._replace(file=file))
                delete_learnings(self._journal, self._project, ids)
        return ids

    def record(self, reading: Reading, step: Step) -> None:
        for batch in batches(reading.records):
            with nullcontext() if self._dry_run else self._journal.transaction():
                for record in batch:
                    self._record(reading, record)
                    step()

    def _record(self, reading: Reading, record: Record) -> None:
        lines, value = record
        digest = _digest(record)
        if digest in self._known or (isinstance(value, Observation) and self._is_logged(value)):
            reading.report.account(lines, "unchanged", "imported before")
            return
        if not self._dry_run:
            try:
                self._store(reading, record)
            except UsageError as error:
                reading.report.account(lines, "skipped", str(error))
                return
            mark_imported(self._journal, self._project, digest)
        self._known.add(digest)
        self.added += 1
        reading.report.account(
            lines, "imported", _REASONS.get(type(value), "as a private learning")
        )

    def _is_logged(self, seen: Observation) -> bool:
        """Return whether the log has it: ELF's `observations_file` cuts times to milliseconds."""
        return self._journal.path.exists() and any(
            abs(own.at - seen.at) < 0.001 and (own.call, own.text) == (seen.call, seen.text)
            for own in self._observations.since(seen.session, seen.at - 0.001, [seen.type], 10)
        )

    def _store(self, reading: Reading, record: Record) -> None:
        value = record.value
        if isinstance(value, Observation):
            self._observations.add(value)
        elif isinstance(value, ImportedDraft):
            offer_draft(self._learnings, value.body, f"Imported from {reading.source.name}.")
        else:
            at = None if isinstance(value, Memory) else value.at
            learned = _learn(Lessons(self._learnings, reading.report.format, at), value)
            if learned is None:
                raise UsageError("nothing is left of it once it is redacted")
            # The same words may have been saved before by the agent, and are then not the file's.
            if isinstance(value, Memory) and learned.source == reading.report.format:
                self._notes.keep(ImportedNote(_digest(record), _file_of(reading), learned.id))
            # Retention runs from the last use, and an old lesson must not expire on arrival.
            Usage(self._journal, self._project).count_uses(time.time(), [learned.id])


def _digest(record: Record) -> str:
    return fingerprint(asdict(record.value))


def _file_of(reading: Reading) -> str:
    """Identify a file by its whole path, since a repository's work trees share their memories."""
    return fingerprint(str(reading.source.path.resolve()))


def _learn(
    lessons: Lessons, value: ImportedFailure | ImportedLesson | ImportedCorrection | Memory
) -> Learning | None:
    if isinstance(value, ImportedLesson):
        return lessons.note(value.kind, value.text)
    if isinstance(value, ImportedCorrection):
        type_ = value.type or "other"
        return lessons.correction(value.original, value.corrected, type_, value.context)
    if isinstance(value, Memory):
        return lessons.memory(value.text, paths=value.paths, cues=value.cues)
    failure = lessons.failure(value.command, value.error, value.exit_code)
    return lessons.fix(failure, value.fix) if value.fix else failure
