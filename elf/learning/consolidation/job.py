"""Have a language model distil observations into lasting memories.

Observations count as distilled only once an answer has been understood. So a bad, late or missing
answer loses nothing: the next job covers them again.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from elf.learning import search
from elf.learning.capture.log import summary
from elf.learning.consolidation.answers import read_answer
from elf.learning.duplicates import find_duplicate
from elf.learning.fixes.symptoms import headline
from elf.learning.lessons import Lessons
from elf.model.errors import ElfError
from elf.model.learnings import Learning, Observation
from elf.privacy.redaction import redact
from elf.recall.cues import CUE_REQUEST
from elf.store.consolidations import Consolidations
from elf.store.learnings import Learnings
from elf.store.observations import Observations

MAX_MEMORIES = 10
_DEADLINE_SECONDS = 120  # after which another session's job takes over
_TYPES = ("user_message", "tool_call_end", "block")
_MAX_OBSERVATIONS = 600
_MAX_CHARS = 24_000
_LINE_CHARS = 400
_KNOWN_SHOWN, _KNOWN_COMPARED = 20, 500


@dataclass(frozen=True)
class Consolidated:
    added: tuple[Learning, ...]
    reinforced: tuple[Learning, ...]


class Consolidation:
    def __init__(self, learnings: Learnings) -> None:
        self._learnings = learnings
        self._progress = Consolidations(learnings.journal, learnings.project)
        self._observations = Observations(learnings.journal, learnings.project)

    def catch_up(self, ask: Callable[[dict[str, Any]], str], most_jobs: int) -> list[Consolidated]:
        """Run the jobs that are due, the latest session's first. `ask` gets a job's values."""
        results: list[Consolidated] = []
        for session in self._progress.unconsolidated():
            while len(results) < most_jobs and (values := self.job(session)):
                if (result := self.take_answer(session, ask(values))) is None:
                    raise ElfError("The model's answer held no list of memories. Nothing was lost.")
                results.append(result)
        return results

    def job(self, session: str) -> dict[str, Any] | None:
        """Return the template's values, or None when nothing has happened since the last answer."""
        lines: list[str] = []
        through: dict[str, float] = {}
        room = _MAX_CHARS
        abandoned = self._progress.unanswered(_job_name(session), time.time() - _DEADLINE_SECONDS)
        for each in dict.fromkeys((session, *abandoned)):
            done = self._progress.done_through(each)
            for seen in self._observations.since(each, done, _TYPES, _MAX_OBSERVATIONS):
                if room <= 0:
                    break
                through[each] = seen.at
                if (line := _line(seen)) not in lines[-1:]:
                    lines.append(line)
                    room -= len(line)
        if not lines:
            return None
        self._progress.ask(_job_name(session), through)
        known = [memory.text for memory in self._learnings.recent(["memory"], _KNOWN_SHOWN)]
        return {
            "observations": lines,
            "known": known,
            "limit": MAX_MEMORIES,
            "cue_request": CUE_REQUEST,
        }

    def take_answer(self, session: str, text: str) -> Consolidated | None:
        """Store an answer's memories. Return None when it cannot be parsed."""
        if (memories := read_answer(text)) is None:
            self._progress.release(_job_name(session))
            return None
        lessons = Lessons(self._learnings, "consolidation")
        added: list[Learning] = []
        reinforced: list[Learning] = []
        with self._learnings.journal.transaction():
            # Only new observations are new evidence, so an answer that comes twice counts once.
            is_evidence = self._progress.finish(_job_name(session))
            known = self._learnings.recent(["memory"], _KNOWN_COMPARED)
            for memory in memories[: MAX_MEMORIES * 2]:
                text = redact(memory.text)
                same = find_duplicate(text, known)
                if find_duplicate(text, added + reinforced) or (same and not is_evidence):
                    continue
                wording = same.text if same else memory.text
                if kept := lessons.memory(wording, *memory[1:]):
                    (reinforced if kept.count > 1 else added).append(kept)
            search.index_learnings(self._learnings, batches=1)
        return Consolidated(tuple(added), tuple(reinforced))


def _job_name(session: str) -> str:
    return f"job of {session}"  # never empty, though a session's name may be


def _line(seen: Observation) -> str:
    called = summary(seen).removesuffix(f"\n{seen.error}")[:_LINE_CHARS]
    return f"{called} -> {headline(seen.error)}" if seen.error else called
