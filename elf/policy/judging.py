"""Judge one `when`, and its entry's `unless`, on one subject."""

from collections.abc import Iterator, Sequence

from elf.model.entries import When
from elf.policy.conditions import conditions_of
from elf.policy.conditions.base import Aspect, Condition, Evidence, Subject


def judge(
    when: When, conditions: Sequence[Condition], unless: Sequence[When], subject: Subject
) -> Evidence | None:
    """Return why `when` holds, or None if it does not or `unless` lifts it."""
    for narrowed, evidence in _holding(when, conditions, subject, Evidence()):
        if not unless:
            return evidence
        for part in _parts(unless, narrowed._replace(held=when), evidence):
            if (unmet := _unmet(unless, part)) is not None:
                return evidence.joined(Evidence(unmet))
    return None


def _holding(
    when: When, conditions: Sequence[Condition], subject: Subject, so_far: Evidence
) -> Iterator[tuple[Subject, Evidence]]:
    """Yield the subject if all conditions hold. Keys on files narrow it to each such file."""
    for at, condition in enumerate(conditions):
        if condition.looks_at is Aspect.FILE and not subject.path:
            for part in subject.files():
                yield from _holding(when, conditions[at:], part, so_far)
            return
        if not (result := condition.holds(when, subject)):
            return
        if isinstance(result, Evidence):
            so_far = so_far.joined(result)
    yield subject, so_far._replace(files=(subject.path,)) if subject.path else so_far


def _parts(unless: Sequence[When], subject: Subject, evidence: Evidence) -> Iterator[Subject]:
    """Split the subject as finely as `unless` looks. Each part must be lifted.

    So `unless: {paths: docs}` lifts `git add docs/a`, but not `git add docs/a src/b`.
    """
    aspects = {condition.looks_at for each in unless for condition in conditions_of(each)}
    is_split = Aspect.COMMAND in aspects and subject.command is None
    for part in (subject.commands() if is_split else ()) or [subject]:
        if Aspect.FILE not in aspects or part.path:
            yield part
        else:
            changed = [part._replace(path=path) for path in evidence.files]
            yield from changed or part.files(part.held.command if part.held else ()) or [part]


def _unmet(unless: Sequence[When], subject: Subject) -> str | None:
    """Return None if an item lifts the entry, and otherwise any sentences on what is missing."""
    reasons = []
    for item in unless:
        conditions = conditions_of(item)
        # `unless: {command: uv run}` is about the wrapper of the `pytest` that held.
        for part in [subject, *(subject.wrappers() if item.command else ())]:
            failed = next((each for each in conditions if not each.holds(item, part)), None)
            if failed is None:
                return None
            reasons.append(failed.why_not(item, part))
    return " ".join(dict.fromkeys(filter(None, reasons)))
