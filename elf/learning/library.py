"""List, search and forget learnings, and add corrections."""

import json
from collections.abc import Sequence
from typing import Any

from elf.learning import cleanup, search
from elf.learning.capture import log
from elf.learning.fixes.symptoms import headline, signature
from elf.learning.lessons import Lessons
from elf.model.errors import ElfError
from elf.model.learnings import KINDS, Learning
from elf.model.settings import Settings
from elf.recall.models import load_model
from elf.store.journal import Journal
from elf.store.learnings import Learnings
from elf.store.observations import Observations
from elf.store.upkeep import Upkeep
from elf.workspace.project import Workspace

_SHORTEST_QUOTE = 12  # a shorter phrase, such as "make", is in much that does not quote it
_SHORTEST_ID = 6
_FIELDS = {
    "failure": ("tool", "command", "cwd", "exit_code", "error"),
    "success": ("tool", "command", "cwd", "exit_code", "error", "failure", "fix", "failed"),
    "correction": ("original", "corrected", "type"),
    "memory": ("type", "tags", "paths", "cues"),
}


class Library:
    """One project's learnings and private memories."""

    def __init__(self, workspace: Workspace, journal: Journal, settings: Settings) -> None:
        self._workspace = workspace
        self._journal = journal
        self._settings = settings
        self._learnings = Learnings(journal, workspace.key)

    def recent(self, kinds: Sequence[str] = KINDS, limit: int | None = None) -> list[Learning]:
        return self._learnings.recent(kinds, limit)

    def search(self, query: str, limit: int, *, exact: bool = False) -> list[Learning]:
        """Return the learnings that contain `query`, then (unless `exact`) the nearest others."""
        found = {each.id: each for each in self._learnings.recent(KINDS, limit, query)}
        if not exact:
            embedder = load_model(self._workspace.home, self._settings)
            for near, _ in search.search_learnings(self._learnings, query, limit, embedder):
                found.setdefault(near.id, near)
        return list(found.values())[:limit]

    def correct(self, original: str, corrected: str, type_: str, context: str = "") -> Learning:
        learning = Lessons(self._learnings, "user").correction(original, corrected, type_, context)
        self._journal.require_on_disk()
        search.index_learnings(self._learnings, batches=1)
        return learning

    def find(self, id: str) -> Learning:
        """Return the learning with this id. The part after its last slash will do."""
        found = list(self._learnings.get([id]).values())
        if not found and len(id) >= _SHORTEST_ID:
            found = self._learnings.ending_with(id)
        if len(found) != 1:
            raise ElfError(f"There is no learning {id}. `elf learn list` shows them all.")
        return found[0]

    def forget(self, ids: Sequence[str]) -> list[Learning]:
        """Erase these for good, with all that quotes them. A failure and its fixes go together."""
        project, upkeep = self._workspace.key, Upkeep(self._journal)
        with self._journal.transaction():
            named = [self.find(id) for id in ids]
            failures = [each.failure or each.id for each in named]
            related = (*named, *self._learnings.get(failures).values())
            gone = {each.id: each for each in (*related, *self._learnings.fixes_of(failures))}
            whole = [phrase for each in gone.values() for phrase in _phrases(each) if phrase]
            parts = [phrase for phrase in whole if len(phrase) >= _SHORTEST_QUOTE]
            numbers = upkeep.observations_quoting(project, list(gone), whole, parts)
            self._drop_from_file(numbers, parts)
            cleanup.delete_observations(self._journal, numbers)
            cleanup.delete_learnings(self._journal, project, list(gone))
            upkeep.delete_other_quotes(project, parts)
        cleanup.erase_traces(self._journal)
        return list(gone.values())

    def _drop_from_file(self, numbers: Sequence[int], phrases: Sequence[str]) -> None:
        if not (setting := self._settings.observations_file):
            return
        erased = Observations(self._journal, self._workspace.key).by_number(numbers).values()
        lines = {log.encoded(seen) for seen in erased}
        spellings = [json.dumps(phrase, ensure_ascii=False)[1:-1].encode() for phrase in phrases]
        log.drop_lines(
            log.file_named(setting, self._workspace.root),
            lambda line: line in lines or any(each in line for each in spellings),
        )


def to_json(learning: Learning) -> dict[str, Any]:
    """Return a learning as `--json` prints it."""
    return {
        **{name: getattr(learning, name) for name in ("id", "kind", "text", "count", "confidence")},
        **{name: getattr(learning, name) for name in _FIELDS[learning.kind]},
        "source": learning.source,
        "entry": learning.entry or None,
        "first_seen": log.timestamp(learning.first_at),
        "last_seen": log.timestamp(learning.last_at),
    }


def _phrases(learning: Learning) -> list[str]:
    if learning.kind == "correction":
        # Its sides are ordinary commands, unless they are long enough to be its own.
        sides = (learning.original, learning.corrected)
        return [side for side in sides if len(side) >= _SHORTEST_QUOTE]
    if not learning.command:
        return [learning.text]
    steps = (*learning.fix.split(" && "), learning.fix, learning.command)
    return [*steps, headline(learning.error) if signature(headline(learning.error)) else ""]
