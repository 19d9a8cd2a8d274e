"""Split a prompt into terms, and weight them against the indexes that will be searched."""

import errno
import math
import re
from collections.abc import Sequence

import numpy as np

from elf.model.frozen import frozen
from elf.model.text import encodable
from elf.recall.embedder import Embedder
from elf.recall.everyday import everyday_keys
from elf.recall.index import Index
from elf.recall.matrix import Rows
from elf.recall.reranker import Pieces, Reranker
from elf.recall.vectors import Vectors
from elf.store.stop_words import STOP_CHARACTERS
from elf.store.terms import Term, terms

LONGEST_QUERY = 8_000  # characters: half from the start, and half from the end
MOST_TERMS = 160
_SECOND_STAGE_SHARE = 0.25
_READABLE = 0.8  # the share of a prompt that must be in Latin script for the second stage

_KIND_WEIGHTS = {"word": 1, "pair": 1, "name": 0.6, "part": 0.7}  # a name is counted twice
_IDENTIFIER_WEIGHT = 0.55  # for one that few documents have, however long the prompt
_NUMBERED_CODE = r"(?=.{5}).*\d{3}.*|[a-z]\d{3}|e\d\d"
_NAMED_CODES = frozenset(  # the system's, and those that Node and npm add
    {*map(str.lower, errno.errorcode.values()), "enotfound", "eresolve", "eintegrity"}
    | {"sigabrt", "sigbus", "sigill", "sigkill", "sigpipe", "sigsegv", "sigterm"}
)


@frozen()
class Query:
    terms: list[Term]
    weights: Vectors  # what finding each term adds to a document's score
    postings: dict[Index, list[Rows]]  # the documents that have each term
    vector: Vectors | None = None
    readable: float = 0  # the share of the text that the static model can read
    second_stage: tuple[Reranker, Pieces] | None = None


def read_query(
    text: str, indexes: Sequence[Index], embedder: Embedder | None, *, rerank: bool = True
) -> Query:
    text = encodable(_ends(text))
    found = _distinct(terms(text)) if indexes else []  # without documents, none has a weight
    postings = {index: [index.rows_with(term.key) for term in found] for index in indexes}
    counts = [sum(map(len, each)) for each in zip(*postings.values(), strict=True)]
    size = sum(index.partition.size for index in indexes)
    if embedder is None or not embedder.can_read(text):
        weights = _weigh(found, [*map(_guess_rarity, found)], counts, size, share=1)
        return Query(found, weights, postings)
    words, vector = [term.word for term in found], embedder.embed([text])[0]
    rarities = embedder.rarities(words) or [*map(_guess_rarity, found)]
    readable = float(np.linalg.norm(vector))
    reranker = embedder.reranker if rerank and indexes and readable >= _READABLE else None
    # The better the model reads the text, the less its terms count.
    share = _SECOND_STAGE_SHARE if reranker else 1 - readable / 2
    weights = _weigh(found, rarities, counts, size, share)
    second_stage = (reranker, reranker.read(text)) if reranker else None
    return Query(found, weights, postings, vector, readable, second_stage)


def _ends(text: str) -> str:
    half = LONGEST_QUERY // 2
    return text if len(text) <= LONGEST_QUERY else f"{text[:half]}\n{text[-half:]}"


def _distinct(found: list[Term]) -> list[Term]:
    """Remove repeated terms. Past the limit, keep the first and last halves."""
    distinct = list({term.key: term for term in found}.values())
    if len(distinct) <= MOST_TERMS:
        return distinct
    # The question and the error are usually at the two ends.
    return distinct[: MOST_TERMS // 2] + distinct[-MOST_TERMS // 2 :]


def _weigh(
    found: list[Term], rarities: list[float], counts: list[int], size: int, share: float
) -> Vectors:
    weights = np.zeros(len(found), np.float32)
    for place, (term, rarity, count) in enumerate(zip(found, rarities, counts, strict=True)):
        capped, idf = min(rarity, _highest_rarity(term, count)), _idf(count, size) / _idf(1, size)
        weights[place] = _KIND_WEIGHTS[term.kind] * capped**1.5 * idf
    # By the square root, a long prompt needs more of its terms found, but a smaller share of them.
    weights /= math.sqrt(weights.sum() or 1)
    for place, (term, count) in enumerate(zip(found, counts, strict=True)):
        if 0 < count <= 2 and _is_code(term):
            weights[place] = max(weights[place], _IDENTIFIER_WEIGHT / share)
        elif 0 < count <= 2 and term.kind == "name":
            weights[place] = max(weights[place], _IDENTIFIER_WEIGHT)
    return weights * np.float32(share)


def _highest_rarity(term: Term, count: int) -> float:
    if len(term.word) == 1:
        return 0.2
    if term.kind == "pair" and (not count or not STOP_CHARACTERS.isdisjoint(term.word)):
        return 0.35  # most likely the end of one word and the start of the next
    if term.key in everyday_keys():
        return 0.35 if term.kind == "pair" else 0.65
    return 1


def _guess_rarity(term: Term) -> float:
    """Estimate rarity without a vocabulary: long words are rare, as are names and numbers."""
    return 0.45 + 0.06 * len(term.word) if term.kind == "word" and term.word.isalpha() else 1


def _is_code(term: Term) -> bool:
    """Return whether a term is a code like E501, ENOENT or 120202, not a year or line number."""
    is_numbered = term.kind != "part" and re.fullmatch(_NUMBERED_CODE, term.word)
    return bool(is_numbered) or term.word in _NAMED_CODES


def _idf(count: int, size: int) -> float:
    count = min(max(count, 1), size)
    return math.log(1 + (size - count + 0.5) / (count + 0.5))
