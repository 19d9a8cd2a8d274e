"""Give one project's rows to another key, which may have rows of its own."""

from elf.store.corpus import Corpus
from elf.store.journal import Journal
from elf.store.learnings import LEARNED_CORPUS, Learnings
from elf.store.upkeep import INDEXED_THROUGH, Upkeep

_TABLES_BY_PROJECT = """
    SELECT tables.name FROM sqlite_master AS tables, pragma_table_info(tables.name) AS columns
    WHERE tables.type = 'table' AND columns.name = 'project'
"""
_KNOWN_TO_BOTH = """
    SELECT old.id, new.id FROM learnings AS old JOIN learnings AS new USING (kind, key)
    WHERE old.project = ? AND new.project = ?
"""
_ADD_UP = (
    """INSERT INTO tallies SELECT ?2, day, name, count FROM tallies WHERE project = ?1
    ON CONFLICT DO UPDATE SET count = count + excluded.count""",
    """INSERT INTO uses SELECT ?2, item, count, repeat_failures, last_at FROM uses
    WHERE project = ?1 ON CONFLICT DO UPDATE SET count = count + excluded.count,
    repeat_failures = repeat_failures + excluded.repeat_failures""",
)


def hand_over(journal: Journal, old: str, new: str) -> None:
    with journal.transaction() as connection:
        _merge_duplicates(journal, old, new)
        _queue_reindex(journal, old)
        for statement in _ADD_UP:
            connection.execute(statement, (old, new))
        for (table,) in journal.read(_TABLES_BY_PROJECT):
            update = f"UPDATE OR IGNORE {table} SET project = ? WHERE project = ?"
            connection.execute(update, (new, old))
            connection.execute(f"DELETE FROM {table} WHERE project = ?", (old,))


def _merge_duplicates(journal: Journal, old: str, new: str) -> None:
    kept = dict(journal.read(_KNOWN_TO_BOTH, (old, new)))
    for learning in Learnings(journal, old).get(kept).values():
        if not Learnings(journal, new).record(learning).entry:
            Learnings(journal, new).settle([kept[learning.id]], learning.entry)
        for table, column in (("learnings", "failure"), ("observations", "learning")):
            sql = f"UPDATE {table} SET {column} = ? WHERE project = ? AND {column} = ?"
            journal.write(sql, (kept[learning.id], old, learning.id))
    Upkeep(journal).delete_learnings(old, list(kept))
    Corpus(journal, LEARNED_CORPUS).remove(kept)


def _queue_reindex(journal: Journal, project: str) -> None:
    """Queue a project's rows for reindexing, since the index is partitioned by project."""
    sql = "INSERT OR IGNORE INTO unindexed SELECT id FROM learnings WHERE project = ?"
    journal.write(sql, (project,))
    upkeep = Upkeep(journal)
    if first := journal.value("SELECT min(id) FROM observations WHERE project = ?", (project,)):
        upkeep.set_mark(INDEXED_THROUGH, min(first - 1, upkeep.mark(INDEXED_THROUGH)))
