"""Find an index's candidates for a query, and score them.

A score is the cosine of the two texts plus the weight of each query term that the document has.
A similar word earns part of a term's weight.
"""

from collections.abc import Set

import numpy as np

from elf.model.hits import Hit
from elf.model.items import Match
from elf.recall.embedder import Embedder
from elf.recall.index import Index
from elf.recall.matrix import Rows
from elf.recall.query import Query
from elf.recall.vectors import Vectors
from elf.store.corpus import IndexedText
from elf.store.terms import Term, terms

_RELATED = 0.2  # with a lower cosine, a match is put down to keywords alone
_COMPARED_TERMS = 120  # of a document, in which similar words are looked for
_BM25_SPARES = 6
_BM25_TERMS = 6  # the time that it takes grows with the square of this


def score(index: Index, query: Query, count: int, hidden: Set[str] = frozenset()) -> list[Hit]:
    """Return the best `count` hits, roughly sorted. Equal scores are in BM25's order."""
    documents = _candidates(index, query, count, hidden)
    if not documents:
        return []
    found = [terms(document.text) for document in documents.values()]
    keys = [{term.key for term in each} for each in found]
    exact = np.array([[term.key in each for term in query.terms] for each in keys], np.float32)
    cosines = np.zeros(len(documents), np.float32)
    if query.vector is not None:
        vectors = np.array([index.vector(row, each.text) for row, each in documents.items()])
        cosines = vectors @ query.vector
    best = np.argsort(-(cosines + exact @ query.weights), kind="stable")[:count]
    covered = exact[best]
    if index.embedder and query.term_vectors is not None:
        similar = _similarity(index.embedder, query.term_vectors, [found[n] for n in best])
        covered = np.maximum(covered, similar)
    ids = [document.id for document in documents.values()]
    return [
        Hit(ids[n], round(float(total), 4), _match(exact[n].any(), cosines[n]))
        for n, total in zip(best, cosines[best] + covered @ query.weights, strict=True)
    ]


def _candidates(index: Index, query: Query, count: int, hidden: Set[str]) -> dict[int, IndexedText]:
    """Return the best documents by BM25, and the best by a score that ignores similar words."""
    postings = query.postings[index]
    listed = np.concatenate([*postings, np.empty(0, np.int64)])
    rows, places = np.unique(listed, return_inverse=True)
    weights = np.repeat(query.weights, [len(each) for each in postings])
    covered = np.bincount(places, weights).astype(np.float32)
    shortlist = _best(index, rows, covered, count + _BM25_SPARES, hidden)
    documents = {row: shortlist[row] for row in _by_bm25(index, query, [*shortlist], count)}
    scores = covered
    if query.vector is not None and query.vector.any():
        embedded, scores = index.cosines(query.vector)
        places = embedded.searchsorted(rows)
        has_vector = np.append(embedded, -1)[places] == rows
        scores[places[has_vector]] += covered[has_vector]
        rows = embedded
    return documents | _best(index, rows, scores, count, hidden)


def _by_bm25(index: Index, query: Query, rows: list[int], count: int) -> list[int]:
    if len(rows) < 2:
        return rows
    found = [n for n in np.argsort(-query.weights) if len(query.postings[index][n])]
    keys = [query.terms[n].key for n in found[:_BM25_TERMS]]
    ranks = index.corpus.bm25(index.partition, keys, rows)
    return sorted(rows, key=lambda row: -ranks.get(row, 0))[:count]


def _best(
    index: Index, rows: Rows, scores: Vectors, count: int, hidden: Set[str]
) -> dict[int, IndexedText]:
    reach = min(count + len(hidden), len(rows))
    top = np.argpartition(-scores, reach - 1)[:reach] if reach else rows[:0]
    ranked = rows[top[np.argsort(-scores[top])]].tolist()
    best: dict[int, IndexedText] = {}
    while ranked and (missing := count - len(best)):
        page, ranked = ranked[:missing], ranked[missing:]
        found = index.corpus.documents(page)
        best |= {row: found[row] for row in page if row in found and found[row].id not in hidden}
    return best


def _similarity(embedder: Embedder, wanted: Vectors, documents: list[list[Term]]) -> Vectors:
    """Return each wanted word's similarity, from 0 to 1, to each document's nearest word."""
    nearest = np.zeros((len(documents), len(wanted)), np.float32)
    for number, found in enumerate(documents):
        if words := embedder.word_vectors(list({term.word for term in found[:_COMPARED_TERMS]})):
            nearest[number] = (np.array(words) @ wanted.T).max(axis=0)
    return embedder.similarity(nearest)


def _match(shares_a_term: bool, cosine: float) -> Match:
    if not shares_a_term:
        return "semantic"
    return "hybrid" if cosine >= _RELATED else "keyword"
