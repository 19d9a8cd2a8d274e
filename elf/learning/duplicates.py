"""Detect duplicate facts that are worded slightly differently."""

import re
from collections.abc import Iterable

from elf.model.learnings import Learning

_NEGATION = r"\b(?:no|not|never|cannot|without|avoid)\b|n['’]t\b"
_ORDERED = r"\b(?:instead|not|than|over|before|after|then|from|replaces?d?)\b"
# Search takes these for filler, but one in the place of another makes another fact.
_RELATIONS = r"\b(?:before|after|during|above|below|over|under|on|off|up|down|more|few|and|or)\b"
_OVERLAP_THRESHOLD = 0.7


def fact_key(text: str) -> str:
    """Return a key that ignores case, spacing and sentence punctuation."""
    words = (word.strip(".,;:!?\"'`") for word in text.casefold().split())
    return " ".join(filter(None, words))


def find_duplicate(text: str, known: Iterable[Learning]) -> Learning | None:
    return next((memory for memory in known if are_duplicates(text, memory.text)), None)


def are_duplicates(one: str, other: str) -> bool:
    """Return whether two texts state one fact. One may add a little, but replace no word."""
    from elf.store.terms import terms

    one, other = one.casefold(), other.casefold()
    if bool(re.search(_NEGATION, one)) != bool(re.search(_NEGATION, other)):
        return False
    fewer, more = sorted((set(re.findall(_RELATIONS, text)) for text in (one, other)), key=len)
    if not fewer <= more:
        return False
    keys = ([*dict.fromkeys(term.key for term in terms(text))] for text in (one, other))
    short, long = sorted(keys, key=len)
    if not short or not set(short) <= set(long) or len(short) < _OVERLAP_THRESHOLD * len(long):
        return False
    shared = [key for key in long if key in short]
    if re.search(_ORDERED, f"{one} {other}"):
        return short == shared
    return not _swaps_roles(short, shared)


def _swaps_roles(one: list[str], other: list[str]) -> bool:
    """Return whether three words are reversed ("A calls B", "B calls A"). A phrase may move."""
    places = {key: place for place, key in enumerate(other)}
    highest = highest_overtaken = -1
    for place in map(places.__getitem__, one):
        if place < highest_overtaken:
            return True
        if place < highest:
            highest_overtaken = place
        highest = max(highest, place)
    return False
