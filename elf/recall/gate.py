"""Compute the threshold that a document's score must reach to be injected.

The more documents there are, the better some of them match by chance. The measure of chance is a
list of everyday prompts, to which nothing should apply. The second stage allows for them in each
score, so its threshold needs only the number of documents, and no vector of theirs. Without it,
they are all looked up, and the threshold is set above nearly all of their scores.
"""

import math
from collections.abc import Sequence

import numpy as np

from elf.model.version import VERSION
from elf.recall.everyday import everyday_prompts
from elf.recall.index import Index
from elf.recall.query import Query, read_query
from elf.recall.scoring import score
from elf.recall.vectors import mean_of_highest
from elf.store.corpus import Calibration

LOWEST_THRESHOLD = 0.52
_RELATED = 0.4
_SMALL_PARTITION = 20  # with fewer documents, chance seldom reaches the lowest threshold
_GROWTH = 0.05  # of the second stage's best score by chance, with the logarithm of the size

_SILENCED = 0.91  # the share of everyday prompts that stay under a calibrated threshold
_HIGHEST_CALIBRATED = 1.0  # a better match is no accident, whatever else is in the store
_STATIC_MARGIN = 0.08  # real prompts match a static model by chance better than everyday ones do
_USUAL_NEARNESS = 0.25  # of a prompt to the three everyday prompts that are most like it


def threshold(index: Index, query: Query) -> float:
    """Return the score that one of the index's documents needs for this query."""
    size = index.partition.size
    if query.second_stage:
        needed = LOWEST_THRESHOLD + _GROWTH * math.log(max(size / _SMALL_PARTITION, 1))
    else:
        needed = _calibrated(index, drift=0.5) if size >= _SMALL_PARTITION else LOWEST_THRESHOLD
        if query.vector is not None:
            needed += _STATIC_MARGIN * query.readable + _commonness(index, query)
    return round(needed, 4)


def relatedness(query: Query) -> float:
    """Return the score below which a match is plainly about something else."""
    return _RELATED if query.readable else _RELATED / 2  # keywords alone find less by chance


def prepare(index: Index) -> None:
    """Calibrate ahead of time, so that no prompt has to wait for it."""
    if index.partition.size >= _SMALL_PARTITION:
        _calibrated(index, drift=0.2)


def _calibrated(index: Index, drift: float) -> float:
    """Return the cached threshold, recalibrating once the share `drift` of documents changed."""
    partition = index.partition
    model = index.embedder and index.embedder.key
    method = f"{VERSION} {len(everyday_prompts())} {model} {index.complete}"
    for known in (index.corpus.calibration(partition, method), index.calibrations.get(method)):
        if known and partition.changes - known.changes < drift * partition.size:
            return known.threshold
    calibration = index.calibrations[method] = Calibration(partition.changes, _calibrate(index))
    with index.corpus.database.if_writable():
        index.corpus.put_calibration(partition, method, calibration)
    return calibration.threshold


def _calibrate(index: Index) -> float:
    best = []
    for number, prompt in enumerate(everyday_prompts()):
        query = read_query(prompt, [index], index.embedder, rerank=False)
        found = max((hit.score for hit in score(index, query, 3)), default=0)
        best.append(found - _commonness(index, query, leave_out=[number]))
    return float(np.clip(np.quantile(best, _SILENCED), LOWEST_THRESHOLD, _HIGHEST_CALIBRATED))


def _commonness(index: Index, query: Query, leave_out: Sequence[int] = ()) -> float:
    """Return how much nearer than usual a query is to the everyday prompts."""
    if index.embedder is None or query.vector is None:
        return 0
    cosines = np.delete(index.embedder.everyday @ query.vector, leave_out)
    return float(mean_of_highest(cosines, 3)) - _USUAL_NEARNESS * query.readable
