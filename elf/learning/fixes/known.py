"""Look up known fixes: for an error that has come back, and for one that a prompt quotes."""

import re
from collections import defaultdict
from collections.abc import Iterable

from elf.learning.fixes.bypasses import goes_round_a_check
from elf.learning.fixes.symptoms import (
    headline,
    mentions,
    missing_program,
    normalised,
    reports_error,
    unsigned,
)
from elf.model.learnings import Learning
from elf.store.learnings import Learnings

_PROMPT_CHARS = 8000  # at each end
_MOST_QUOTED = 2


def fixes_for(learnings: Learnings, failure: Learning) -> list[Learning]:
    """Return the fixes of this error, or else one that has mended it whatever name it held.

    That takes two such errors, or one that shares a name with this: the module that lacks a symbol.
    """
    if (fixes := learnings.fixes_for(failure.error_key)) or not (names := _names(failure)):
        return fixes
    if not (error := _without_names(failure)):
        return []
    near = (fix for fix in learnings.general_fixes() if error <= set((fix.signature or "").split()))
    alike = [fix for fix in near if _without_names(fix) == error and _carries_over(fix, failure)]
    for way in ranked_ways(alike):
        if len({fix.error_key for fix in way}) > 1 or _tails(_names(way[0])) & _tails(names):
            return way
    return []


def _names(failure: Learning) -> set[str]:
    """Return the names that the error quotes, or the program that a task could not find."""
    line = headline(failure.error)
    if missing := missing_program(line):
        return set() if mentions(failure.command, missing) else {missing}
    return set(re.findall(r"(?<=')[^'\s]+(?=')", line))


def _without_names(failure: Learning) -> set[str]:
    named = re.findall(r"[\w@+-]+", " ".join(_names(failure)).lower())
    return set((failure.signature or "").split()).difference(named) if named else set()


def _tails(names: set[str]) -> set[str]:
    return {name.rpartition("/")[2] for name in names}


def _carries_over(fix: Learning, failure: Learning) -> bool:
    """Return whether a fix may mend an error that is about another name."""
    if fix.type == "name":
        return fix.corrected not in failure.command
    return not any(name in fix.corrected for name in _tails(_names(fix)))


def ranked_ways(fixes: Iterable[Learning], command: str = "") -> list[list[Learning]]:
    """Group fixes that do the same thing, and return the groups that hold up, the best first.

    A way that was found for the form of `command` comes before one for another form.
    """
    grouped = defaultdict(list)
    for fix in fixes:
        grouped[fix.type, fix.corrected].append(fix)
    sound = [way for way in grouped.values() if margin(way) >= 0]
    ways = [way for way in sound if not goes_round_a_check(way[0].command, way[0].fix)]
    is_known_form = any(fix.original and fix.original in command for way in ways for fix in way)

    def rank(way: list[Learning]) -> tuple[bool, int, float]:
        applies = is_known_form and any(fix.original in command for fix in way)
        return applies, margin(way), max(fix.last_at for fix in way)

    return sorted(ways, key=rank, reverse=True)


def margin(way: Iterable[Learning]) -> int:
    """Return how many more times a way has worked than failed."""
    return sum(fix.count - fix.failed for fix in way)


def second_way(ways: list[list[Learning]]) -> Learning | None:
    """Return a fix of the runner-up, if it is a real alternative to the best way."""
    best = ways[0][0]
    forms = {fix.original for fix in ways[0]}
    others = (way for way in ways[1:] if way[0].type == best.type == "instead" and margin(way) > 0)
    rivals = (way[0] for way in others if any(fix.original in forms for fix in way))
    return next((fix for fix in rivals if not fix.corrected.startswith(best.corrected)), None)


def in_general(fix: Learning, other: Learning | None = None) -> str:
    """Word a fix, and its alternative, without the arguments of the calls they came from."""
    error = unsigned(headline(fix.error))
    if fix.type == "first":
        return f"A command failed: {error}\nWhat worked: running `{fix.corrected}` first"
    working = " or ".join(f"`{each.corrected}`" for each in (fix, other) if each)
    return f"`{fix.original}` failed: {error}\nWhat worked in its place: {working}"


def quoted_fixes(learnings: Learnings, prompt: str) -> list[list[Learning]]:
    """Return the best way to mend each error that the prompt quotes."""
    if len(prompt) > 2 * _PROMPT_CHARS:
        prompt = f"{prompt[:_PROMPT_CHARS]}\n{prompt[-_PROMPT_CHARS:]}"
    lines = [line for line in prompt.splitlines() if reports_error(line) or " not " in line]
    lines += [] if prompt.isascii() else [prompt]
    if not lines:
        return []
    said = " ".join(normalised(line) for line in lines)
    found = (ranked_ways(learnings.fixes_for(key)) for key in learnings.errors_quoted_in(said))
    return [ways[0] for ways in found if ways][:_MOST_QUOTED]
