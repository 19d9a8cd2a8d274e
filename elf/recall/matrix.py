"""Hold a partition's newest vectors in memory, and update them incrementally."""

import numpy as np
from numpy.typing import NDArray

from elf.recall.vectors import Vectors

Rows = NDArray[np.int64]


class Matrix:
    def __init__(self, dimensions: int) -> None:
        self.rows: Rows = np.empty(0, np.int64)  # ascending
        self._alive = np.empty(0, bool)
        self._vectors: Vectors = np.empty((0, dimensions), np.float32)  # with room to spare

    @property
    def last_row(self) -> int:
        return int(self.rows[-1]) if len(self.rows) else 0

    def reserve(self, count: int) -> None:
        """Make room for `count` more vectors. Only this frees the ones that were removed."""
        if len(self.rows) + count <= len(self._vectors):
            return
        kept = np.flatnonzero(self._alive)
        room = np.empty(((len(kept) + count) * 5 // 4 + 16, self._vectors.shape[1]), np.float32)
        self._vectors.take(kept, axis=0, out=room[: len(kept)], mode="clip")
        self.rows, self._alive, self._vectors = self.rows[kept], self._alive[kept], room

    def append(self, rows: list[int], vectors: NDArray[np.float16]) -> None:
        self.reserve(len(rows))
        self._vectors[len(self.rows) :][: len(rows)] = vectors
        self.rows = np.append(self.rows, rows)
        self._alive = np.append(self._alive, np.ones(len(rows), bool))

    def keep_only(self, rows: list[int]) -> None:
        self._alive = np.isin(self.rows, rows)

    def vector(self, row: int) -> Vectors | None:
        place = int(self.rows.searchsorted(row))
        return self._vectors[place] if place < len(self.rows) and self.rows[place] == row else None

    def cosines(self, vector: Vectors) -> tuple[Rows, Vectors]:
        """Return the rows, and their cosines with `vector`."""
        return self.rows[self._alive], (self._vectors[: len(self.rows)] @ vector)[self._alive]
