"""Open the journal for work on one project."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from elf.store.database import StoreDamagedError, StoreError
from elf.store.journal import Journal
from elf.workspace.project import Workspace

_HAS_ROWS = " OR ".join(
    f"EXISTS (SELECT 1 FROM {table} WHERE project = ?1)"
    for table in ("heartbeats", "learnings", "observations", "mutes", "drafts")
)


def journal_of(workspace: Workspace) -> Journal:
    """Return the journal, after moving rows from before the repository had an origin to its key."""
    journal, former = Journal(workspace.home.journal), workspace.key_without_origin
    with suppress(StoreError, OSError):  # the next to open it tries again
        is_due = former != workspace.key and journal.path.exists()
        if is_due and journal.value(f"SELECT {_HAS_ROWS}", (former,)):
            from elf.store.handover import hand_over  # brings the search index

            hand_over(journal, former, workspace.key)
    return journal


@contextmanager
def open_journal(workspace: Workspace) -> Iterator[Journal]:
    """Open the journal for one command. A damage error also says where the old file is kept."""
    with closing(journal_of(workspace)) as journal:
        try:
            yield journal
        except StoreDamagedError as error:
            raise StoreDamagedError(" ".join([str(error), *journal.take_notices()])) from error


@contextmanager
def read_journal(workspace: Workspace) -> Iterator[Journal]:
    """Open the journal for reading. Raise if it fell back to an empty in-memory database."""
    with open_journal(workspace) as journal:
        yield journal
        journal.require_on_disk("SQLite cannot open it. Make its folder writable")
