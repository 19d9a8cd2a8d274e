"""Choose the standing lessons: commands that keep failing here, and what to use instead."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from elf.learning.fixes.known import ranked_ways, second_way
from elf.learning.fixes.steps import steps
from elf.learning.fixes.symptoms import headline, unsigned
from elf.model.learnings import UNPROVEN, Learning
from elf.store.learnings import Learnings
from elf.store.observations import Observations, Sighting

_ENOUGH_SESSIONS = 2
_ERRORS_CONSIDERED = 20
_MOST_LESSONS = 4
_MOST_FORMS = 3
_ERROR_CHARS = 60
_LINE_CHARS = 220
_ALL_CHARS = 440  # which leaves 160 of 600 for the template


class StandingLesson(NamedTuple):
    fix: Learning
    text: str


def standing_lessons(learnings: Learnings) -> list[StandingLesson]:
    """Return the lessons for a new session, the most often repeated first."""
    merged: dict[str, tuple[Learning, Learning | None, dict[str, None]]] = {}
    for fix, other, forms in _still_failing(learnings):
        merged.setdefault(fix.corrected, (fix, other, {}))[2].update(dict.fromkeys(forms))
    lessons, room = [], _ALL_CHARS
    for fix, other, listed in merged.values():
        text = _line(fix, other, list(listed)[:_MOST_FORMS])
        if len(text) <= min(room, _LINE_CHARS) and "\n" not in text:
            lessons.append(StandingLesson(fix, text))
            room -= len(text) + 1
    return lessons[:_MOST_LESSONS]


def has_worked(observations: Observations, form: str, after: int = 0) -> bool:
    """Return whether a command that starts with `form` has succeeded since observation `after`."""
    if len(parsed := steps(form)) != 1:
        return True  # no lesson can be drawn about a whole line
    words = _spelled(parsed[0].words)
    return any(
        _spelled(step.words)[: len(words)] == words
        and not (step.only_asks or (step.joins.masked_by and UNPROVEN in seen.details))
        for seen in observations.successes_with(words, after)
        for step in steps(seen.text)
    )


def _still_failing(learnings: Learnings) -> Iterator[tuple[Learning, Learning | None, list[str]]]:
    """Yield the best two fixes of each recurring error, and the forms that still give it."""
    observations = Observations(learnings.journal, learnings.project)
    by_error = defaultdict(list)
    for sighting in observations.solved_failures():
        by_error[sighting.error_key].append(sighting)
    recurring = [seen for seen in by_error.values() if len(_latest(seen)) >= _ENOUGH_SESSIONS]
    for seen in sorted(recurring, key=lambda each: -len(_latest(each)))[:_ERRORS_CONSIDERED]:
        fixes = learnings.fixes_for(seen[0].error_key)
        ways = ranked_ways(fixes)
        if not ways or ways[0][0].type != "instead" or ways[0][0].tool != "bash":
            continue
        forms = dict.fromkeys(fix.original for fix in ways[0])
        latest = {form: _latest([s for s in seen if _has_form(s, form)]) for form in forms}
        standing = [
            form
            for form, numbers in sorted(latest.items(), key=lambda pair: -len(pair[1]))
            if len(numbers) >= _ENOUGH_SESSIONS
            and not has_worked(observations, form, numbers[_ENOUGH_SESSIONS - 1])
        ]
        if standing:
            yield ways[0][0], second_way(ways), standing


def _latest(sightings: list[Sighting]) -> list[int]:
    """Return the number of each session's last sighting, newest first."""
    return sorted({each.session: each.number for each in reversed(sightings)}.values())[::-1]


def _has_form(sighting: Sighting, form: str) -> bool:
    return f" {form} " in f" {' '.join(_spelled(tuple(sighting.command.split())))} "


def _spelled(words: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(word.removeprefix("./") if word.count("/") > 1 else word for word in words)


def _line(fix: Learning, other: Learning | None, forms: list[str]) -> str:
    failing = " or ".join(f"`{form}`" for form in forms)
    working = " or ".join(f"`{each.corrected}`" for each in (fix, other) if each)
    error = unsigned(headline(fix.error))
    cause = f" ({error})" if 0 < len(error) <= _ERROR_CHARS else ""
    return f"{failing} fails here{cause}. What works: {working}."
