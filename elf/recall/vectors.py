"""The little linear algebra that several modules share."""

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


def unit(vectors: Vectors) -> Vectors:
    """Scale each row to length one. A row of zeros stays so."""
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    scaled: Vectors = vectors / np.maximum(lengths, 1e-12)
    return scaled


def mean_of_highest(values: Vectors, count: int) -> Vectors:
    """Return the mean of the `count` highest values in each row."""
    means: Vectors = np.partition(values, -count)[..., -count:].mean(axis=-1)
    return means
