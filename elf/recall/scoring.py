"""Shortlist an index's documents for a query, and score them.

A score has two parts. Meaning comes from the second stage, or else from the static model.
Keywords are the mean of two measures: the weights of the query's terms that the document has,
and BM25, which also counts how often it has them and how short it is.
"""

from collections.abc import Set
from typing import NamedTuple

import numpy as np

from elf.model.hits import Hit
from elf.model.items import Match
from elf.recall.index import Index
from elf.recall.matrix import Rows
from elf.recall.query import Query
from elf.recall.vectors import Vectors
from elf.store.corpus import IndexedText

_BEST_BY_KEYWORDS = 3  # always listed, since an old document has no vector to be found by
_RELATED = 0.2  # with a lower cosine, a match is put down to keywords alone
_STATIC_WEIGHT = 1.25  # of the static cosine. It sets the scale that `threshold` is given in
_BM25_TERMS = 6  # the time that it takes grows with the square of this

Documents = dict[int, IndexedText]  # by row


class _Keywords(NamedTuple):
    rows: Rows  # of the documents that have any of the terms, ascending
    scores: Vectors

    def of(self, rows: Rows) -> Vectors:
        """Return the score of each of `rows`, which is 0 without any of the terms."""
        places = self.rows.searchsorted(rows)
        is_listed = np.append(self.rows, -1)[places] == rows
        scores: Vectors = np.append(self.scores, np.float32(0))[places] * is_listed
        return scores


def score(index: Index, query: Query, count: int, hidden: Set[str] = frozenset()) -> list[Hit]:
    """Return a hit for each document on the shortlist of about `count`."""
    keywords = _keywords(index, query, count, hidden)
    documents = _shortlist(index, query, keywords, count, hidden)
    if not documents:
        return []
    shared = keywords.of(np.array([*documents]))
    cosines, scores = np.zeros_like(shared), shared
    if query.second_stage:
        reranker, pieces = query.second_stage
        vectors = index.reranker_vectors(reranker, documents)
        cosines = (vectors @ pieces.vectors.T).max(axis=1)
        scores = reranker.scores(pieces, vectors) + shared
    elif query.vector is not None:
        vectors = np.array([index.vector(row, each.text) for row, each in documents.items()])
        cosines = vectors @ query.vector
        scores = _STATIC_WEIGHT * cosines + shared
    return [
        Hit(document.id, round(float(scores[n]), 4), _match(shared[n] > 0, cosines[n]))
        for n, document in enumerate(documents.values())
    ]


def _keywords(index: Index, query: Query, count: int, hidden: Set[str]) -> _Keywords:
    postings = query.postings[index]
    rows, places = np.unique(
        np.concatenate([*postings, np.empty(0, np.int64)]), return_inverse=True
    )
    weights = np.repeat(query.weights, [len(each) for each in postings])
    scores = np.bincount(places, weights).astype(np.float32)
    if len(best := [*_best(index, rows, scores, count, hidden)]) > 1:
        heaviest = [n for n in np.argsort(-query.weights) if len(postings[n])][:_BM25_TERMS]
        ranks = index.corpus.bm25(index.partition, [query.terms[n].key for n in heaviest], best)
        # BM25 has no scale of its own, and is 0 throughout if half the documents have each term.
        if (highest := max(ranks.values(), default=0)) > 0:
            bm25 = np.zeros_like(scores)
            bm25[rows.searchsorted([*ranks])] = [*ranks.values()]
            scores = (scores + bm25 / highest * scores[rows.searchsorted(best[0])]) / 2
    return _Keywords(rows, scores)


def _shortlist(
    index: Index, query: Query, keywords: _Keywords, count: int, hidden: Set[str]
) -> Documents:
    """Return the best documents by static cosine plus keywords."""
    if query.vector is None or not query.vector.any():
        return _best(index, *keywords, count, hidden)
    rows, cosines = index.cosines(query.vector)
    best = _best(index, rows, cosines + keywords.of(rows), count, hidden)
    return best | _best(index, *keywords, max(_BEST_BY_KEYWORDS, count - len(best)), hidden)


def _best(index: Index, rows: Rows, scores: Vectors, count: int, hidden: Set[str]) -> Documents:
    reach = min(count + len(hidden), len(rows))
    top = np.argpartition(-scores, reach - 1)[:reach] if reach else rows[:0]
    ranked = rows[top[np.argsort(-scores[top])]].tolist()
    best: Documents = {}
    while ranked and (missing := count - len(best)):
        page, ranked = ranked[:missing], ranked[missing:]
        found = index.corpus.documents(page)
        best |= {row: found[row] for row in page if row in found and found[row].id not in hidden}
    return best


def _match(shares_a_term: bool, cosine: float) -> Match:
    if not shares_a_term:
        return "semantic"
    return "hybrid" if cosine >= _RELATED else "keyword"
