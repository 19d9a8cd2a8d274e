"""Find the guards that a change weakens: all that cannot be shown to be as strict as before."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from elf.compiler.assemble import in_scope
from elf.model.entries import PROJECT, Entry, Guard, When
from elf.model.settings import Settings
from elf.policy.conditions import conditions_of, covers, is_at_finish
from elf.review.diff.report import ChangedCalls, Weakening
from elf.review.diff.sides import Side, unhookings


def weakenings(before: Side, after: Side, outcomes: ChangedCalls) -> list[Weakening]:
    escaped = defaultdict(list)
    for outcome in (*outcomes.newly_allowed, *outcomes.warned):
        is_milder = outcome.after.strictness < outcome.before.strictness
        for id in outcome.before.guards if is_milder else ():
            escaped[id].append(outcome.subject)
    found = [*unhookings(before, after), *_of_unread_sources(before, after)]
    found += _of_settings(before.rulebook.settings, after.rulebook.settings)
    for guard in before.rulebook.guards:
        is_unknown = guard.origin in after.unread_sources
        if not is_unknown and (guard.id in escaped or not _is_upheld(guard, after)):
            found.append(Weakening(guard.id, _reason(guard, after), tuple(escaped[guard.id])))
    return found


def _is_upheld(guard: Entry[Guard], after: Side) -> bool:
    """Return whether guards as strict cover it. Any id counts, so it may be renamed or split."""
    if guard in after.rulebook.guards:
        return True
    triggers = [
        when
        for other in after.rulebook.guards
        if other.body.action.strictness >= guard.body.action.strictness
        and _lifts_no_more(other.body, guard.body)
        for when in other.body.when
    ]
    cases = (case for when in guard.body.when for case in _cases(when))
    return all(any(_stands_for(new, case) for new in triggers) for case in cases)


def _stands_for(new: When, old: When) -> bool:
    """Return whether `new` covers `old` in time: a guard at the finish stops no command."""
    return is_at_finish(new) == is_at_finish(old) and covers(new, old)


def _lifts_no_more(new: Guard, old: Guard) -> bool:
    """Return whether `old`'s `unless` is sure to lift all that `new`'s does."""
    # Operands are counted from the end of the `when`'s words: `push` is an operand of `git`.
    has_other_words = {w.command for w in new.when} != {w.command for w in old.when}
    if has_other_words and any(each.operands and not each.command for each in new.unless):
        return False
    cases = (case for each in new.unless for case in _cases(each))
    return all(any(covers(had, case) for had in old.unless) for case in cases)


def _cases(when: When) -> Iterator[When]:
    """Split `when` into narrower ones that together hold wherever it does."""
    split = [each for each in conditions_of(when) if each.is_split_in_diff]
    for items in product(*(each.value(when) for each in split)):
        one_each: dict[str, Any] = {c.key: (item,) for c, item in zip(split, items, strict=True)}
        yield replace(when, **one_each)


def _reason(guard: Entry[Guard], after: Side) -> str:
    book = after.rulebook
    if not book.settings.guard:
        return "switched off by `guard: false`"
    if not in_scope(guard.origin, book.settings):
        return "left out by `scopes`"
    if book.settings.disables(guard.id):
        return "switched off by `disable`"
    if now := next((entry.body for entry in book.on_file if entry.id == guard.id), None):
        if not now.enabled:
            return "switched off by `enabled: false`"
        if isinstance(now, Guard) and now.action.strictness < guard.body.action.strictness:
            return f"now only {now.action}s"
        if isinstance(now, Guard) and not _lifts_no_more(now, guard.body):
            return "its `unless` is wider" if guard.body.unless else "it has a new `unless`"
        return "its `when` may match less"
    if any(each.file == guard.file and each.severity == "error" for each in book.problems):
        return "its file is broken"
    if guard.origin not in (PROJECT, *(source.name for source in book.settings.sources)):
        return "its source was dropped"
    return "removed"


def _of_settings(before: Settings, after: Settings) -> Iterator[Weakening]:
    if added := [glob for glob in after.disposable if glob not in before.disposable]:
        yield Weakening("disposable", f"{', '.join(added)} may now be deleted freely")
    if (before.own_work, after.own_work) == ("block", "save"):
        yield Weakening("own_work", "a session may now destroy its own work, once a copy is saved")


def _of_unread_sources(before: Side, after: Side) -> Iterator[Weakening]:
    for source in before.rulebook.settings.sources:
        is_unread = source.name in before.unread_sources | after.unread_sources
        if is_unread and source not in after.rulebook.settings.sources:
            reason = "this source was changed or dropped, and its guards could not be compared"
            yield Weakening(source.name, reason)
