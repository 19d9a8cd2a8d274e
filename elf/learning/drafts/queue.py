"""List drafts: the entries that ELF suggests, and that only a person can accept.

They are worked out from the learnings whenever they are asked for. So forgetting a learning leaves
no draft that quotes it, and only the verdicts need keeping.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from elf.compiler.writer import body_from
from elf.learning.capture.log import timestamp
from elf.learning.drafts.candidates import for_correction, for_fix, for_memory, for_workflow
from elf.learning.duplicates import fact_key
from elf.learning.reports.extract import Workflow
from elf.model.entries import Body, Entry, Kind, Rewrite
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

    def verdicts_among(self, verdicts: Mapping[str, Verdict]) -> dict[str, Verdict]:
        """Return the verdicts on this lesson, whatever kind of entry it was drafted as."""
        gists = {self.id.partition("-")[2], gist_of(self.body), *self.other_gists}
        ids = (f"{kind}-{gist}" for kind in Kind for gist in gists)
        return {id: verdicts[id] for id in ids if id in verdicts}


def drafts_with(verdict: Verdict | None, learnings: Learnings, root: Path) -> list[Draft]:
    """Return the drafts that have this verdict, or none yet, the best supported first."""
    store = Drafts(learnings.journal, learnings.project)
    sources = (_from_fixes, _from_corrections, _from_memories)
    derived = (draft for source in sources for draft in source(learnings, root))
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


def _from_fixes(learnings: Learnings, root: Path) -> Iterator[Draft]:
    recent = learnings.recent(["success"], _CONSIDERED)
    fixes = [fix for fix in recent if fix.fix and fix.count > fix.failed and not fix.entry]
    failed = learnings.get(fix.failure for fix in fixes)
    groups: dict[str, list[tuple[Learning, int]]] = {}
    for fix in fixes:
        # A failure that has come back since is as good a reason as a fix that worked again.
        came_back = fix.failure in failed and failed[fix.failure].last_at > fix.last_at
        gist = draft_id(for_fix(fix)[0])
        groups.setdefault(gist, []).append((fix, fix.count + came_back))
    for group in groups.values():
        if sum(sightings for _, sightings in group) >= ENOUGH_SIGHTINGS:
            for fix, sightings in group:
                times = failed[fix.failure].count if fix.failure in failed else 1
                tally = f"It failed {_times(times)}, and the fix worked {_times(fix.count)}"
                candidates = for_fix(_shareable(fix, root))
                yield from _draft(candidates, fix, f"{fix.text}\n{tally}", sightings, root)


def _from_corrections(learnings: Learnings, root: Path) -> Iterator[Draft]:
    if corrections := [c for c in learnings.recent(["correction"], _CONSIDERED) if not c.entry]:
        run = Observations(learnings.journal, learnings.project).commands(_CONSIDERED)
        commands = [anonymous(command, root) for command, _, _ in run]
        for each in corrections:
            candidates = for_correction(_shareable(each, root), commands)
            evidence = f"{each.text}\nCorrected {_times(each.count)}"
            yield from _draft(candidates, each, evidence, each.count, root)


def _from_memories(learnings: Learnings, root: Path) -> Iterator[Draft]:
    for memory in learnings.recent(["memory"], _CONSIDERED):
        if memory.count >= ENOUGH_SIGHTINGS and not memory.entry:
            evidence = f"Remembered {_times(memory.count)}"
            yield from _draft(for_memory(memory), memory, evidence, memory.count, root)


def _offered(store: Drafts, root: Path) -> Iterator[Draft]:
    for id, stored in store.offered().items():
        if body := shareable_body(Kind(stored["kind"]), stored["entry"], root):
            yield Draft(id, body, (stored["evidence"],))


def _draft(
    candidates: Sequence[Body], learning: Learning, evidence: str, sightings: int, root: Path
) -> Iterator[Draft]:
    """Yield a draft of the first candidate that would pass `elf check`, if any."""
    for candidate in candidates:
        if body := shareable_body(Kind.of(candidate), to_data(candidate), root):
            dated = f"{evidence}, last on {timestamp(learning.last_at)[:10]}."
            gists = frozenset(map(gist_of, candidates))
            yield Draft(draft_id(body), body, (dated,), sightings, (learning.id,), gists)
            return


def shareable_body(kind: Kind, data: dict[str, Any], root: Path) -> Body | None:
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
        if (first := merged.setdefault(draft.id, draft)) is not draft:
            merged[draft.id] = Draft(
                first.id,
                _with_examples_of(first.body, draft.body),
                (first.evidence + draft.evidence)[:_MAX_EVIDENCE],
                first.sightings + draft.sightings,
                first.learnings + draft.learnings,
                first.other_gists | draft.other_gists,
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
