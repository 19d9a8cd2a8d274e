"""Decide whether two lists of arguments have the same subject, flags and typos aside."""

import re
from itertools import pairwise

from elf.learning.fixes import programs
from elf.learning.fixes.symptoms import headline, is_usage_error, mentions

_SIMILARITY_THRESHOLD = 0.75


def has_same_subject(old: list[str], new: list[str], error: str) -> bool:
    # An option may go together with its value, if that is what the error is about.
    values = [value for flag, value in pairwise(old) if flag.startswith("--") and flag not in new]
    refused = [value for value in values if mentions(error, value) and is_usage_error(error)]
    dropped = [word for word in _subjects(old, new) if word not in new]
    if refused and dropped == refused and set(new) <= set(old):
        return True
    added = [word for word in _subjects(new, old) if word not in old]
    if not dropped:
        return not added or _asks_for_more(error)
    return len(dropped) == len(added) == 1 and _replaces(dropped[0], added[0], error)


def are_alike(one: str, other: str) -> bool:
    """Return whether one word may be a typo of the other. `step1` and `step2` are two things."""
    from difflib import SequenceMatcher  # few events get this far

    if re.sub(r"\d", "", one) == re.sub(r"\d", "", other) and len(one) == len(other):
        return False
    one, other = _differing_parts(one.lower(), other.lower())
    return (
        sorted(one) == sorted(other)
        or SequenceMatcher(None, one, other).ratio() >= _SIMILARITY_THRESHOLD
    )


def _subjects(words: list[str], other: list[str]) -> list[str]:
    """Return the words that name the command's subject: not flags, nor their likely values."""
    subjects: list[str] = []
    for place, word in enumerate(words):
        is_flag = word.startswith(("-", "+"))
        if not (is_flag or (place > 0 and _is_a_value(words, place, other, subjects))):
            subjects.append(word)
    return subjects


def _is_a_value(words: list[str], place: int, other: list[str], subjects: list[str]) -> bool:
    flag = words[place - 1]
    if not re.fullmatch(r"--?[\w-]+", flag) or flag in programs.SWITCHES:
        return False
    only_added = flag not in other and set(other) <= set(words)
    if only_added or re.fullmatch(r"[\d:.]+", words[place]):
        return True
    if flag.startswith("--"):
        return bool(subjects) or flag in other
    return place < len(words) - 1  # the last word, as in `rm -r build`, is what it is about


def _asks_for_more(error: str) -> bool:
    """Return whether the error asks for another argument. Otherwise one narrows the job."""
    pattern = r"(?i)required|missing \w* ?(?:arg|operand)|must specify|no upstream|no tracking"
    return bool(re.match(r"(?i)usage:", error) or re.search(pattern, headline(error)))


def _replaces(wrong: str, right: str, error: str) -> bool:
    if not is_usage_error(error) and not mentions(error, wrong):
        return False
    suggestion = rf"(?i)(?:did you mean|similar)\D{{0,40}}?\b{re.escape(right)}\b"
    if are_alike(wrong, right) or re.search(suggestion, error):
        return True
    # The same file in another folder, or package at another version, or `test:unit` for `test`
    wrong_name, right_name = (_bare_name(word) for word in (wrong, right))
    is_cut_short = len(wrong) > 2 and right.startswith(wrong)
    return is_cut_short or wrong_name == right_name or are_alike(wrong_name, right_name)


def _bare_name(word: str) -> str:
    name = word.rstrip("/").rpartition("/")[2]
    return re.split(r"(?<=.)[@=:.]", name)[0]


def _differing_parts(one: str, other: str) -> tuple[str, str]:
    """Drop the components that two paths share, so that `src/a.py` is no typo of `src/b.py`."""
    ones, others = (re.split(r"[/._:\s-]", word[:200]) for word in (one, other))
    shared = set(ones) & set(others)
    one, other = ("".join(p for p in parts if p not in shared) for parts in (ones, others))
    return one, other
