"""Track which records have been imported into the journal."""

from elf.store.journal import Journal


def imported(journal: Journal, project: str) -> set[str]:
    rows = journal.read("SELECT fingerprint FROM imports WHERE project = ?", (project,))
    return {fingerprint for (fingerprint,) in rows}


def mark_imported(journal: Journal, project: str, fingerprint: str) -> None:
    journal.write("INSERT OR IGNORE INTO imports VALUES (?, ?)", (project, fingerprint))
