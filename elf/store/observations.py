"""The log of what happened in a project's sessions."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from elf.model.learnings import Observation
from elf.store.journal import Journal
from elf.store.rows import LISTED, Rows, as_json, strings

_ROWS = Rows("observations", Observation, paths=strings, success=bool, details=json.loads)
# A tool's start adds no words to its end.
_SEARCHABLE = (
    "SELECT id, CASE WHEN type = 'tool_call_start' THEN ''"
    " ELSE trim(text || ' ' || error || ' ' || trim(paths, '[]')) END AS words, project"
    " FROM observations"
)
_MOST_SIGHTINGS = 2000
_MOST_SUCCESSES = 200


class Sighting(NamedTuple):
    """One time that a failure was met."""

    number: int  # of the observation
    session: str  # a subagent's counts as its parent's
    error_key: str
    command: str


class Observations:
    def __init__(self, journal: Journal, project: str) -> None:
        self._journal = journal
        self._project = project

    def add(self, observation: Observation) -> int:
        """Insert an observation, and return its number, which grows across all projects."""
        return _ROWS.insert(self._journal, self._project, observation)

    def latest(
        self, limit: int | None, session: str | None = None, types: Sequence[str] = ()
    ) -> list[Observation]:
        """Return the last `limit` observations, oldest first."""
        found = _ROWS.select(
            self._journal,
            "NOT INDEXED WHERE project = ?1 AND (?2 IS NULL OR session = ?2)"
            " AND (?3 = '[]' OR type IN (SELECT value FROM json_each(?3)))"
            " ORDER BY id DESC LIMIT ?4",
            (self._project, session, as_json(types), -1 if limit is None else limit),
        )
        found.reverse()
        return sorted(found, key=lambda observation: observation.at)  # imports arrive out of order

    def since(
        self, session: str, after: float, types: Sequence[str], limit: int
    ) -> list[Observation]:
        return _ROWS.select(
            self._journal,
            "WHERE project = ? AND session = ? AND at > ?"
            f" AND type IN {LISTED} ORDER BY at LIMIT ?",
            (self._project, session, after, as_json(types), limit),
        )

    def last_time(
        self, session: str, type_: str, call: str = "", within: int = 5000
    ) -> float | None:
        """Return the time of the last one of this type among the session's latest `within`."""
        at: float | None = self._journal.value(
            "SELECT at FROM (SELECT at, type, call FROM observations"
            " WHERE project = ? AND session = ? ORDER BY at DESC LIMIT ?)"
            " WHERE type = ? AND call = ? LIMIT 1",
            (self._project, session, within, type_, call),
        )
        return at

    def commands(self, limit: int) -> list[tuple[str, str, int]]:
        """Return each distinct shell command, its folder and its call count, newest first."""
        return self._journal.read(
            "SELECT text, cwd, max(sum(type != 'tool_call_end'), sum(type = 'tool_call_end'))"
            " FROM observations WHERE project = ? AND tool = 'bash' AND text != ''"
            " AND type IN ('tool_call_start', 'tool_call_end', 'block')"
            " GROUP BY text, cwd ORDER BY max(at) DESC LIMIT ?",
            (self._project, limit),
        )

    def solved_failures(self) -> list[Sighting]:
        """Return the latest sightings of the errors that have a fix, newest first."""
        rows = self._journal.read(
            "SELECT seen.id, coalesce(nullif(parent, ''), session), error_key, seen.text FROM"
            " (SELECT id, parent, session, text, learning FROM observations"
            "  WHERE project = ?1 AND learning != '' ORDER BY id DESC LIMIT ?2) AS seen"
            " CROSS JOIN learnings AS failure ON failure.id = learning AND kind = 'failure'"
            " WHERE EXISTS (SELECT 1 FROM learnings INDEXED BY fixes_by_error"
            "  WHERE project = ?1 AND error_key = failure.error_key AND fix != '')"
            " ORDER BY seen.id DESC",
            (self._project, _MOST_SIGHTINGS),
        )
        return [Sighting(*row) for row in rows]

    def successes_with(self, words: Sequence[str], after: int) -> list[Observation]:
        """Return one of each successful command after a number that holds these words in order."""
        pattern = "*".join(re.sub(r"[*?[]", r"[\g<0>]", word) for word in ("", *words, ""))
        return _ROWS.select(
            self._journal,
            "NOT INDEXED WHERE id > ? AND project = ? AND success AND text GLOB ?"
            " GROUP BY text, details ORDER BY length(text) LIMIT ?",
            (after, self._project, pattern, _MOST_SUCCESSES),
        )

    def by_number(self, numbers: Iterable[int]) -> dict[int, Observation]:
        where = "WHERE id = ? AND project = ?"
        found = {n: _ROWS.select(self._journal, where, (n, self._project)) for n in numbers}
        return {number: rows[0] for number, rows in found.items() if rows}


def searchable_after(journal: Journal, number: float, limit: int) -> list[tuple[int, str, str]]:
    """Return the number, text and project of the observations after `number`."""
    return journal.read(f"{_SEARCHABLE} WHERE id > ? ORDER BY id LIMIT ?", (int(number), limit))


def searchable_with(
    journal: Journal, project: str, after: float, word: str, limit: int
) -> list[tuple[int, str, str]]:
    """Return the number, text and project of the latest ones with `word`, by a full scan."""
    sql = f"{_SEARCHABLE} WHERE id > ? AND +project = ? AND words LIKE ? ORDER BY id DESC LIMIT ?"
    return journal.read(sql, (int(after), project, f"%{word}%", limit))
