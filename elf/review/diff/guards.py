"""Which guards a change weakens. What cannot be shown to be as strict as before is reported."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from elf.compiler.assemble import in_scope
from elf.model.entries import PROJECT, Entry, Guard, When
from elf.model.fields import Strings
from elf.policy.policy import WRITING_TOOLS
from elf.review.diff.report import Outcomes, Weakening
from elf.review.diff.sides import Side
from elf.review.diff.wiring import unhookings

_STRICTNESS = ("allow", "warn", "block")
_ANY_OF = ("prompt", "keywords", "flags", "args", "output", "paths", "tools", "directory")


def weakenings(before: Side, after: Side, outcomes: Outcomes) -> list[Weakening]:
    escaped = defaultdict(list)
    for outcome in (*outcomes.newly_allowed, *outcomes.warned):
        was, now = (_STRICTNESS.index(side.decision) for side in (outcome.before, outcome.after))
        for id in outcome.before.guards if now < was else ():
            escaped[id].append(outcome.subject)
    found = [*unhookings(before, after), *_of_unread_sources(before, after)]
    for guard in before.rulebook.guards:
        is_unknown = guard.origin in after.unread_sources
        if not is_unknown and (guard.id in escaped or not _is_upheld(guard, after)):
            found.append(Weakening(guard.id, _reason(guard, after), tuple(escaped[guard.id])))
    return found


def _is_upheld(guard: Entry[Guard], after: Side) -> bool:
    """Under any name, so that guards can be renamed, split and joined."""
    if guard in after.rulebook.guards:
        return True
    triggers = [
        when
        for other in after.rulebook.guards
        if other.body.action in ("block", guard.body.action)
        for when in other.body.when
    ]
    return all(
        any(_covers(new, replace(old, command=command, paths=paths)) for new in triggers)
        for old in guard.body.when
        for command, paths in product(_singly(old.command), _singly(old.paths))
    )


def _singly(items: Strings) -> list[Strings]:
    return [(item,) for item in items] or [()]


def _covers(new: When, old: When) -> bool:
    """Whether `new` is sure to hold wherever `old` does."""
    for key in _ANY_OF:
        allowed, needed = set(getattr(new, key)), set(getattr(old, key))
        if allowed and not (needed and needed <= allowed):
            return False
    # Paths alone guard only writes, so naming no tool does not mean every tool.
    if new.paths and not new.tools and not set(old.tools).issubset(WRITING_TOOLS):
        return False
    words = old.command[0].split() if old.command else []
    starts = (start.split() for start in new.command)
    return (
        (not new.command or any(words[: len(start)] == start for start in starts))
        and all(any(set(had) <= set(group) for had in old.all_flags) for group in new.all_flags)
        and set(new.unless_flags) <= set(old.unless_flags)
        and set(new.builtin) <= set(old.builtin)
    )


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
        if isinstance(now, Guard) and (guard.body.action, now.action) == ("block", "warn"):
            return "now only warns"
        return "its `when` may match less"
    if any(each.file == guard.file and each.severity == "error" for each in book.problems):
        return "its file is broken"
    if guard.origin not in (PROJECT, *(source.name for source in book.settings.sources)):
        return "its source was dropped"
    return "removed"


def _of_unread_sources(before: Side, after: Side) -> Iterator[Weakening]:
    for source in before.rulebook.settings.sources:
        is_unread = source.name in before.unread_sources | after.unread_sources
        if is_unread and source not in after.rulebook.settings.sources:
            reason = "this source was changed or dropped, and its guards could not be compared"
            yield Weakening(source.name, reason)
