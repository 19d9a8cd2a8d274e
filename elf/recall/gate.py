"""Compute the threshold that a document's score must reach to be injected.

The more documents there are, the better some of them match by chance. So everyday prompts, to
which nothing should apply, are looked up, and the threshold is set above nearly all their scores.
"""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from elf.model.version import VERSION
from elf.recall.everyday import everyday_prompts
from elf.recall.index import Index
from elf.recall.query import Query, read_query
from elf.recall.scoring import score
from elf.recall.vectors import Vectors
from elf.store.corpus import Calibration

LOWEST_THRESHOLD = 0.52
SILENCED = 0.91  # the share of everyday prompts that stay under the threshold
_SMALL_PARTITION = 20  # with fewer documents, chance seldom reaches the lowest threshold
_USUAL_NEARNESS = 0.25  # of a prompt to the three everyday prompts that are most like it
_MOST_LEEWAY = 0.12
# A score of at least this much, and this far ahead of the runners-up, is no accident.
_CLEAR_SCORE, _CLEAR_LEAD = 0.8, 0.33
_CROWD = slice(4, 10)  # the places of those runners-up


def threshold(index: Index, query: Query, scores: Sequence[float]) -> float:
    """Return the threshold for a query, given the index's best scores for it, highest first."""
    needed = LOWEST_THRESHOLD
    if index.partition.size >= _SMALL_PARTITION:
        needed = _calibrated(index, drift=0.5)
    leeway = _leeway(index, query)
    # Documents about programming in general match everyday prompts well, and so raise the bar for
    # every other. But they match in crowds.
    clear = max(_CLEAR_SCORE, fmean(scores[_CROWD] or [0]) + leeway + _CLEAR_LEAD)
    return round(min(needed, clear) - leeway, 4)


def prepare(index: Index) -> None:
    """Calibrate ahead of time, so that no prompt has to wait for it."""
    if index.partition.size >= _SMALL_PARTITION:
        _calibrated(index, drift=0.2)


def _calibrated(index: Index, drift: float) -> float:
    """Return the cached threshold, recalibrating once the share `drift` of documents changed."""
    partition = index.partition
    method = f"{VERSION} {index.embedder and index.embedder.key} {index.complete}"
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
        query = read_query(prompt, [index], index.embedder)
        found = max((hit.score for hit in score(index, query, 3)), default=0)
        best.append(found + _leeway(index, query, leave_out=[number]))
    return max(LOWEST_THRESHOLD, float(np.quantile(best, SILENCED)))


def _leeway(index: Index, query: Query, leave_out: Sequence[int] = ()) -> float:
    """Return how far to lower the threshold: less for small talk, more near the documents."""
    if index.embedder is None or query.vector is None:
        return 0
    everyday = np.delete(index.embedder.everyday @ query.vector, leave_out)
    readable = float(np.linalg.norm(query.vector))
    unusual = (_USUAL_NEARNESS * readable - _nearest(everyday, 3)) / 2
    if index.partition.size < _SMALL_PARTITION:
        return unusual
    _, documents = index.cosines(query.vector)
    at_home = _nearest(documents, 8) - _nearest(everyday, 8)
    return unusual + float(np.clip(at_home, -_MOST_LEEWAY, _MOST_LEEWAY))


def _nearest(cosines: Vectors, count: int) -> float:
    best = np.partition(cosines, -count)[-count:] if len(cosines) > count else cosines
    return float(best.sum()) / count
