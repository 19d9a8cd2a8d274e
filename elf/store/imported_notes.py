"""Track which file each imported private memory came from."""

from typing import NamedTuple

from elf.store.journal import Journal


class ImportedNote(NamedTuple):
    fingerprint: str
    file: str  # a fingerprint of its path
    learning: str


class ImportedNotes:
    def __init__(self, journal: Journal, project: str) -> None:
        self._journal = journal
        self._project = project

    def all(self) -> list[ImportedNote]:
        sql = "SELECT fingerprint, file, learning FROM imported_notes WHERE project = ?"
        return [ImportedNote(*row) for row in self._journal.read(sql, (self._project,))]

    def keep(self, note: ImportedNote) -> None:
        sql = "INSERT OR REPLACE INTO imported_notes VALUES (?, ?, ?, ?)"
        self._journal.write(sql, (self._project, *note))

    def drop(self, note: ImportedNote) -> None:
        """Forget that the note was imported, so that its text can come back."""
        for table in ("imported_notes", "imports"):
            sql = f"DELETE FROM {table} WHERE project = ? AND fingerprint = ?"
            self._journal.write(sql, (self._project, note.fingerprint))
