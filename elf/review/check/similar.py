"""Find near-duplicate entries, such as two branches add under different names."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from elf.model.entries import Body, Entry, Guard, Rewrite
from elf.model.errors import Fault
from elf.review.check.locating import EntryFault

_OVERLAP = 0.75  # shared words, of all the words in either
_CANDIDATES_PER_WORD = 8  # keeps the work linear when many entries share their rarest words
_FEW = 20
_FILLER = re.compile(
    "an?|the|is|are|be|as|to|of|in|on|at|for|with|and|or|its?|this|that|we|y?our|you"
    "|always|please|must|should|all|any"
)
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"(?=([{_UNSPACED}]{{2}}))|([^\W{_UNSPACED}]+)")


def near_duplicates(entries: Sequence[Entry[Body]]) -> Iterator[EntryFault]:
    """Warn of each entry whose words mostly overlap with an earlier entry's."""
    texts = [(each, _words(each.body)) for each in entries if not isinstance(each.body, Rewrite)]
    frequency = Counter(word for _, words in texts for word in words)
    holders: dict[str, list[int]] = defaultdict(list)
    for number, (entry, words) in enumerate(texts):
        # Texts that overlap this much share one of their rarest words, so only those are indexed.
        by_rarity = sorted(words, key=lambda word: (frequency[word], word))
        rarest = by_rarity[: len(words) - math.ceil(_OVERLAP * len(words)) + 1]
        candidates = {other for word in rarest for other in holders[word][-_CANDIDATES_PER_WORD:]}
        for other_entry, its_words in (texts[other] for other in sorted(candidates)):
            if _say_the_same(words, its_words) and _have_same_role(entry.body, other_entry.body):
                message = f"It is a near-duplicate of {other_entry.id}."
                advice = "Merge them, or say how they differ."
                yield entry, Fault(("text",), "near-duplicate", message, advice, "warning")
                break
        for word in rarest:
            holders[word].append(number)


def near_duplicates_of(
    new: Sequence[Entry[Body]], others: Sequence[Entry[Body]]
) -> Iterator[EntryFault]:
    """Check only the `new` entries. If they are few, a substring test rules out most others."""
    if len(new) <= _FEW:
        wanted = [_words(entry.body) for entry in new]
        others = [each for each in others if _may_overlap(each.body.text.casefold(), wanted)]
    files = {entry.file for entry in new}
    return ((e, fault) for e, fault in near_duplicates([*others, *new]) if e.file in files)


def _may_overlap(text: str, wanted: Sequence[frozenset[str]]) -> bool:
    return any(sum(word in text for word in words) >= _OVERLAP * len(words) for words in wanted)


def _words(body: Body) -> frozenset[str]:
    found = (pair or word for pair, word in _WORD.findall(body.text.casefold()))
    return frozenset(word.removesuffix("s") for word in found if not _FILLER.fullmatch(word))


def _say_the_same(one: frozenset[str], other: frozenset[str]) -> bool:
    shared = len(one & other)
    if shared < _OVERLAP * (len(one) + len(other) - shared):
        return False
    # Facts about two error codes, or two versions, differ only in a number.
    return not all(re.search(r"\d", " ".join(own)) for own in (one - other, other - one))


def _have_same_role(one: Body, other: Body) -> bool:
    """Return whether both do one job. A guard may repeat a rule, or another guard's reason."""
    if isinstance(one, Guard) and isinstance(other, Guard):
        return (one.when, one.unless) == (other.when, other.unless)
    return not isinstance(one, Guard) and not isinstance(other, Guard)
