"""List drafts: the entries that ELF suggests, and that only a person can accept.

They are worked out from the learnings whenever they are asked for. So forgetting a learning leaves
no draft that quotes it, and only the verdicts need keeping.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from elf.compiler.writer import body_from
from elf.learning.capture.log import local_time
from elf.learning.drafts.candidates import for_correction, for_memory, for_workflow
from elf.learning.drafts.from_fixes import for_lesson, is_lasting, lessons_among, varied
from elf.learning.duplicates import fact_key
from elf.learning.fixes.standing import has_worked
from elf.learning.lessons import Lessons
from elf.learning.reports.extract import Workflow
from elf.model.entries import Body, Entry, Kind, Memory, Rewrite
from elf.model.errors import UsageError
from elf.model.learnings import Learning
from elf.model.text import map_texts
from elf.policy.examples import failures
from elf.privacy.identity import anonymous
from elf.privacy.redaction import redact
from elf.store.cache import digest
from elf.store.drafts import Drafts, Verdict
from elf.store.learnings import Learnings
from elf.store.observations import Observations
from elf.syntax.yaml.writer import to_data

ENOUGH_SIGHTINGS = 2
_ENOUGH_RUNS = 3  # of a workflow
_CONSIDERED = 1000  # of each kind of learning, the latest
_MAX_EXAMPLES = 3
_MAX_EVIDENCE = 10


@dataclass(frozen=True)
class Draft:
    id: str  # its kind and its gist, so that a verdict holds when more evidence comes
    body: Body
    evidence: tuple[str, ...]
    sightings: int = 1
    learnings: tuple[str, ...] = ()
    other_gists: frozenset[str] = frozenset()  # of the other ways to put the same lesson

    @property
    def gists(self) -> frozenset[str]:
        return self.other_gists | {self.id.partition("-")[2], gist_of(self.body)}

    def verdicts_among(self, verdicts: Mapping[str, Verdict]) -> dict[str, Verdict]:
        """Return the verdicts on this lesson, whatever kind of entry it was drafted as."""
        ids = (f"{kind}-{gist}" for kind in Kind for gist in self.gists)
        return {id: verdicts[id] for id in ids if id in verdicts}


def drafts_with(verdict: Verdict | None, learnings: Learnings, root: Path) -> list[Draft]:
    """Return the drafts that have this verdict, or none yet, the best supported first."""
    store = Drafts(learnings.journal, learnings.project)
    promoted = store.promoted()
    sources = (_from_fixes, _from_corrections, _from_memories)
    derived = (draft for source in sources for draft in source(learnings, root, promoted))
    verdicts, wanted = store.verdicts(), {verdict} - {None}
    drafts = _merged([*_offered(store, root), *derived])
    found = (each for each in drafts if set(each.verdicts_among(verdicts).values()) == wanted)
    return sorted(found, key=lambda draft: -draft.sightings)


def offer_draft(learnings: Learnings, body: Body, *evidence: str) -> str:
    """Put an entry up for review, unless it has a verdict. Return the draft's id."""
    data = map_texts(to_data(body), redact)
    stored = {"kind": Kind.of(body), "entry": data, "evidence": redact("\n".join(evidence))}
    Drafts(learnings.journal, learnings.project).offer(draft_id(body), stored)
    return draft_id(body)


def offer_workflows(learnings: Learnings, workflows: Iterable[Workflow]) -> None:
    for each in workflows:
        if each.count >= _ENOUGH_RUNS:
            evidence = f"Run {_times(each.count)}; sessions: {each.sessions}."
            offer_draft(learnings, for_workflow(each.steps), evidence)


def draft_id(body: Body) -> str:
    return f"{Kind.of(body)}-{gist_of(body)}"


def gist_of(body: Body) -> str:
    """Return a digest of what an entry says. Journals store it: keep it stable."""
    return digest((body.from_, body.to) if isinstance(body, Rewrite) else fact_key(body.text))[:8]


def _from_fixes(learnings: Learnings, root: Path, promoted: Set[str]) -> Iterator[Draft]:
    Lessons(learnings, "").rekey(_CONSIDERED)
    observations = Observations(learnings.journal, learnings.project)
    fixes = {fix.id: fix for fix in learnings.recent(["success"], _CONSIDERED)}
    fixes |= learnings.get(promoted)
    settled = {fix.error_key for fix in fixes.values() if fix.entry}
    sightings = observations.solved_failures() if fixes else []
    asked = [fix for fix in fixes.values() if fix.fix and fix.id in promoted and not fix.entry]
    taken = settled.union(fix.error_key for fix in asked)
    rest = (fix for fix in fixes.values() if fix.fix and fix.error_key not in taken)
    for lesson in lessons_among([*asked, *filter(is_lasting, rest)]):
        keys = {fix.error_key for fix in lesson}
        seen = [each for each in sightings if each.error_key in keys]
        sessions, worked = len({each.session for each in seen}), sum(fix.count for fix in lesson)
        is_asked_for = any(fix.id in promoted for fix in lesson)
        if max(sessions, worked) < ENOUGH_SIGHTINGS and not is_asked_for:
            continue
        shareable = [_shareable(fix, root) for fix in varied(lesson, _MAX_EVIDENCE)]
        candidates = for_lesson(shareable, partial(has_worked, observations))
        # Trouble that one session had is mostly that session's, unless a command does not exist.
        if sessions == 1 and len(candidates) == 1 and not is_asked_for:
            continue
        tally = f"It failed {_times(max(len(seen), worked))}, and the fix worked {_times(worked)}"
        gists = {*(digest(key)[:8] for key in keys), *map(_released_gist, shareable)}
        evidence, count = f"{lesson[0].text}\n{tally}", max(sessions, worked)
        for draft in _draft(candidates, lesson, evidence, count, root):
            id = f"{Kind.of(draft.body)}-{digest((lesson[0].type, lesson[0].corrected))[:8]}"
            yield replace(draft, id=id, other_gists=draft.other_gists | gists)


def _released_gist(fix: Learning) -> str:
    """Return the gist under which the first release drafted this fix, and stored its verdict."""
    line = re.search(r"(?m)^[^`]*` failed.*?: (.*)$", fix.text[1:])
    error = f' with "{line[1]}"' if line else ""
    return gist_of(Memory(text=f"If `{fix.command}` fails{error}, run `{fix.fix}`."))


def _from_corrections(learnings: Learnings, root: Path, promoted: Set[str]) -> Iterator[Draft]:
    if corrections := [c for c in learnings.recent(["correction"], _CONSIDERED) if not c.entry]:
        run = Observations(learnings.journal, learnings.project).commands(_CONSIDERED)
        commands = [anonymous(command, root) for command, _, _ in run]
        for each in corrections:
            candidates = for_correction(_shareable(each, root), commands)
            evidence = f"{each.text}\nCorrected {_times(each.count)}"
            yield from _draft(candidates, [each], evidence, each.count, root)


def _from_memories(learnings: Learnings, root: Path, promoted: Set[str]) -> Iterator[Draft]:
    """Yield drafts of confident memories, and of promoted learnings that have only their text."""
    recent = learnings.recent(["memory"], _CONSIDERED)
    chosen = {memory.id: memory for memory in recent if memory.count >= ENOUGH_SIGHTINGS}
    for each in (chosen | learnings.get(promoted)).values():
        if not (each.entry or each.fix or each.kind == "correction"):
            evidence = f"Remembered {_times(each.count)}"
            yield from _draft(for_memory(each), [each], evidence, each.count, root)


def _offered(store: Drafts, root: Path) -> Iterator[Draft]:
    for id, stored in store.offered().items():
        if body := _validated(Kind(stored["kind"]), stored["entry"], root):
            yield Draft(id, body, (stored["evidence"],))


def _draft(
    candidates: Sequence[Body],
    lesson: Sequence[Learning],
    evidence: str,
    sightings: int,
    root: Path,
) -> Iterator[Draft]:
    """Yield a draft of the first candidate that would pass `elf check`, if any."""
    for candidate in candidates:
        if body := _validated(Kind.of(candidate), to_data(candidate), root):
            dated = f"{evidence}, last on {local_time(max(each.last_at for each in lesson))[:10]}."
            gists = frozenset(map(gist_of, candidates))
            ids = tuple(each.id for each in lesson)
            yield Draft(draft_id(body), body, (dated,), sightings, ids, gists)
            return


def _validated(kind: Kind, data: dict[str, Any], root: Path) -> Body | None:
    """Return the entry without home paths and host names, or None if it is then invalid."""
    shareable = map_texts(data, lambda text: anonymous(text, root))
    try:
        body = body_from(kind, shareable)
    except UsageError:
        return None
    is_intact = all(shareable.get(key) == data.get(key) for key in ("from", "to"))
    entry = Entry(name=f"{kind.folder}/draft", body=body)
    return body if is_intact and not list(failures(entry, root)) else None


def _shareable(learning: Learning, root: Path) -> Learning:
    quoted = ("text", "command", "error", "fix", "original", "corrected")
    fields: dict[str, Any] = {name: anonymous(getattr(learning, name), root) for name in quoted}
    return replace(learning, **fields)


def _merged(drafts: Iterable[Draft]) -> list[Draft]:
    merged: dict[str, Draft] = {}
    for draft in drafts:
        if (first := merged.setdefault(gist := gist_of(draft.body), draft)) is not draft:
            merged[gist] = Draft(
                first.id,
                _with_examples_of(first.body, draft.body),
                (first.evidence + draft.evidence)[:_MAX_EVIDENCE],
                first.sightings + draft.sightings,
                first.learnings + draft.learnings,
                first.gists | draft.gists,
            )
    return list(merged.values())


def _with_examples_of(body: Body, other: Body) -> Body:
    if not (isinstance(body, Rewrite) and isinstance(other, Rewrite)):
        return body
    examples = tuple(dict.fromkeys(body.examples + other.examples))[:_MAX_EXAMPLES]
    operands = body.operands if body.operands == other.operands else "any"
    return replace(body, examples=examples, operands=operands)


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
