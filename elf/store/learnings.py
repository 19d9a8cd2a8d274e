"""A project's failures, fixes, corrections and private memories."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from elf.model.learnings import KINDS, Attempt, Learning
from elf.store.journal import Journal
from elf.store.rows import LISTED, Rows, as_json, strings

LEARNED_CORPUS = "learned"
_ROWS = Rows("learnings", Learning, tags=strings, paths=strings, cues=strings)
_ATTEMPTS = Rows("attempts", Attempt, edited=bool, remedies=strings)
_MOST_FIXES = 50  # of one error
_MOST_COMPARED = 2000  # fixes, with one prompt
_MOST_LABELS = 12


class Learnings:
    def __init__(self, journal: Journal, project: str) -> None:
        self.journal = journal
        self.project = project

    def record(self, learning: Learning) -> Learning:
        """Insert a learning, or add to the count of a known one. Return it as stored."""
        with self.journal.transaction() as connection:
            if (known := self.by_key(learning.kind, learning.key)) is None:
                _ROWS.insert(self.journal, self.project, learning)
                return learning
            count, last_at = known.count + learning.count, max(known.last_at, learning.last_at)
            sql = "UPDATE learnings SET count = ?, last_at = ? WHERE id = ?"
            connection.execute(sql, (count, last_at, known.id))
            return self._add_labels(replace(known, count=count, last_at=last_at), learning)

    def count_failed(self, fix: str) -> None:
        self.journal.write("UPDATE learnings SET failed = failed + 1 WHERE id = ?", (fix,))

    def unkeyed(self, limit: int) -> list[Learning]:
        """Return the failures and fixes that an older ELF wrote, the newest fixes first."""
        where = "signature IS NULL AND command != '' ORDER BY fix != '' DESC, last_at DESC LIMIT ?"
        return self._select(where, limit)

    def rekey(self, learning: Learning) -> None:
        """Store the fields that are derived from a learning's command, error and fix."""
        names = ("error_key", "signature", "type", "original", "corrected")
        sql = f"UPDATE learnings SET {' = ?, '.join(names)} = ? WHERE id = ?"
        self.journal.write(sql, (*(getattr(learning, name) for name in names), learning.id))

    def add_cues(self, known: Learning, cues: tuple[str, ...]) -> None:
        self._add_labels(known, replace(known, cues=cues))

    def settle(self, ids: Sequence[str], entry: str) -> None:
        """Record that a person has turned these learnings into `entry`."""
        sql = f"UPDATE learnings SET entry = ? WHERE id IN {LISTED}"
        self.journal.write(sql, (entry, as_json(ids)))

    def by_key(self, kind: str, key: str) -> Learning | None:
        return next(iter(self._select("kind = ? AND key = ?", kind, key)), None)

    def get(self, ids: Iterable[str]) -> dict[str, Learning]:
        where = f"WHERE id IN {LISTED} AND +project = ?"
        found = _ROWS.select(self.journal, where, (as_json(list(ids)), self.project))
        return {learning.id: learning for learning in found}

    def ending_with(self, suffix: str) -> list[Learning]:
        return self._select("substr(id, -length(?2)) = ?2 LIMIT 2", suffix)

    def recent(
        self, kinds: Sequence[str], limit: int | None, containing: str = ""
    ) -> list[Learning]:
        """Return the newest learnings of these kinds that contain this exact text."""
        where = (
            "kind = ?2 AND (?3 = '' OR instr(text, ?3) OR instr(command, ?3) OR instr(error, ?3))"
            " ORDER BY last_at DESC LIMIT ?4"
        )
        most = -1 if limit is None else limit
        found = [each for kind in kinds for each in self._select(where, kind, containing, most)]
        return sorted(found, key=lambda learning: -learning.last_at)[:limit]

    def counts(self) -> dict[str, int]:
        sql = "SELECT kind, count(*) FROM learnings WHERE project = ? GROUP BY kind"
        return dict(self.journal.read(sql, (self.project,)))

    def uncued(self, limit: int) -> list[Learning]:
        """Return the newest memories and corrections that have no cues, and are no entry yet."""
        kinds = "kind IN ('memory', 'correction')"
        return self._select(
            f"{kinds} AND cues = '[]' AND entry = '' ORDER BY last_at DESC LIMIT ?", limit
        )

    def changed_since(self, at: float) -> bool:
        """Return whether anything but a failure with no fix has been learned or met again."""
        return bool(
            self.journal.value(
                f"SELECT 1 FROM learnings AS new WHERE project = ?1 AND kind IN {LISTED}"
                " AND last_at > ? AND (kind != 'failure' OR EXISTS (SELECT 1 FROM learnings"
                " WHERE project = ?1 AND error_key = new.error_key AND fix != '')) LIMIT 1",
                (self.project, as_json(KINDS), at),
            )
        )

    def fixes_for(self, error_key: str) -> list[Learning]:
        """Return the latest fixes of an error, newest first."""
        where = "error_key = ? AND fix != '' ORDER BY last_at DESC LIMIT ?"
        return self._select(where, error_key, _MOST_FIXES)

    def general_fixes(self) -> list[Learning]:
        """Return those of the latest fixes that corrected a name, or ran another command first."""
        latest = "SELECT id FROM learnings WHERE project = ?1 AND kind = 'success'"
        where = f"WHERE id IN ({latest} ORDER BY last_at DESC LIMIT ?2) AND type != 'instead'"
        return _ROWS.select(self.journal, where, (self.project, 4 * _MOST_FIXES))

    def errors_quoted_in(self, words: str) -> list[str]:
        """Return the keys of the recently solved errors whose signature is part of `words`."""
        rows = self.journal.read(
            "SELECT DISTINCT error_key FROM (SELECT error_key, signature FROM learnings"
            " WHERE project = ? AND kind = 'success' ORDER BY last_at DESC LIMIT ?)"
            " WHERE signature != '' AND instr(?, ' ' || signature || ' ')",
            (self.project, _MOST_COMPARED, f" {words} "),
        )
        return [key for (key,) in rows]

    def fixes_of(self, failures: Sequence[str]) -> list[Learning]:
        where = f"WHERE failure IN {LISTED} AND fix != ''"
        return _ROWS.select(self.journal, where, (as_json(failures),))

    def anchored(self, anchors: Iterable[str]) -> list[tuple[str, str]]:
        """Return the id and glob of each memory whose glob has one of these anchors."""
        sql = f"SELECT learning, glob FROM learning_paths WHERE project = ? AND anchor IN {LISTED}"
        return self.journal.read(sql, (self.project, as_json(list(anchors))))

    def unindexed(self, limit: int) -> list[Learning]:
        where = (
            "WHERE id IN (SELECT learning FROM unindexed CROSS JOIN learnings ON id = learning"
            " WHERE project = ? LIMIT ?)"
        )
        return _ROWS.select(self.journal, where, (self.project, limit))

    def mark_indexed(self, ids: Sequence[str], paths: Iterable[tuple[str, str, str]]) -> None:
        """Mark learnings as indexed, and store their `paths`: each an id, a glob and an anchor."""
        with self.journal.transaction() as connection:
            for table in ("unindexed", "learning_paths"):
                sql = f"DELETE FROM {table} WHERE learning IN {LISTED}"
                connection.execute(sql, (as_json(ids),))
            sql = "INSERT OR IGNORE INTO learning_paths VALUES (?, ?, ?, ?)"
            connection.executemany(sql, [(*path, self.project) for path in paths])

    def attempts(self, session: str) -> list[Attempt]:
        """Return the session's open attempts, newest first."""
        where = "WHERE project = ? AND session = ? ORDER BY at DESC"
        return _ATTEMPTS.select(self.journal, where, (self.project, session))

    def awaited_tools(self, session: str) -> set[str]:
        """Return the tools whose failures in this session still wait for a fix."""
        sql = (
            "SELECT tool FROM attempts CROSS JOIN learnings ON id = attempts.failure"
            " WHERE attempts.project = ? AND session = ?"
        )
        return {tool for (tool,) in self.journal.read(sql, (self.project, session))}

    def keep_attempt(self, attempt: Attempt) -> None:
        _ATTEMPTS.insert(self.journal, self.project, attempt, "REPLACE")

    def close_attempt(self, attempt: Attempt) -> None:
        sql = "DELETE FROM attempts WHERE project = ? AND session = ? AND failure = ?"
        self.journal.write(sql, (self.project, attempt.session, attempt.failure))

    def _select(self, where: str, *parameters: object) -> list[Learning]:
        rest = f"WHERE project = ?1 AND {where}"
        return _ROWS.select(self.journal, rest, (self.project, *parameters))

    def _add_labels(self, known: Learning, new: Learning) -> Learning:
        labelled = replace(
            known,
            tags=_union(known.tags, new.tags),
            paths=_union(known.paths, new.paths),
            cues=_union(known.cues, new.cues),
        )
        if labelled != known:
            self.journal.write(
                "UPDATE learnings SET tags = ?, paths = ?, cues = ? WHERE id = ?",
                (*map(as_json, (labelled.tags, labelled.paths, labelled.cues)), known.id),
            )
        return labelled


def _union(old: tuple[str, ...], new: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(old + new))[:_MOST_LABELS]
