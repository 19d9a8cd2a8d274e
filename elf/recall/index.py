"""Keep one partition of a corpus embedded and loaded for searching."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from elf.recall.embedder import Embedder
from elf.recall.matrix import Matrix, Rows
from elf.recall.reranker import Reranker
from elf.recall.vectors import Vectors
from elf.store.corpus import Calibration, Corpus, IndexedText, Partition

# These bound time and memory in a large partition. Older documents are found by rarer terms.
MOST_VECTORS = 20_000
MOST_PER_TERM = 2_000
_BATCH = 500
_EMBEDDED_PER_SEARCH = 200
_RERANKER_STEP = 2  # documents, for which the next prompt may have to wait


class Index:
    """One partition's postings and vectors. It is not thread-safe."""

    partition: Partition  # as of the last sync

    def __init__(self, corpus: Corpus, embedder: Embedder | None, partition: str = "") -> None:
        self.corpus = corpus
        self.embedder = embedder
        self._name = partition
        self._reset()

    def catch_up(self, limit: int | None = None) -> int:
        """Embed at most `limit` of the documents that lack a vector, and return how many."""
        if self.embedder is None:
            return 0
        self._sync()
        model, done = self.embedder.key, 0
        while self.partition.size and (limit is None or done < limit):
            count = _BATCH if limit is None else min(_BATCH, limit - done)
            found = self.corpus.unembedded(self.partition, model, self._too_old, count)
            if not found:
                break
            rows, texts = zip(*found, strict=True)
            vectors = _stored_form(self.embedder, texts)
            self.corpus.put_vectors(model, zip(rows, map(np.ndarray.tobytes, vectors), strict=True))
            done += len(found)
        return done

    def refresh(self) -> None:
        """Load what any process has written since the last call. A search starts with this."""
        self._sync()
        if self.embedder is None or self.complete:
            return
        with self.corpus.database.if_writable():
            self.catch_up(_EMBEDDED_PER_SEARCH)
        self._matrix.reserve(min(self.partition.size, MOST_VECTORS) - len(self._matrix.rows))
        while found := self.corpus.vectors(
            self.partition, self.embedder.key, self._last_seen, _BATCH
        ):
            vectors = np.frombuffer(b"".join(vector for _, vector in found), np.float16)
            self._matrix.append([row for row, _ in found], vectors.reshape(len(found), -1))

    @property
    def complete(self) -> bool:
        """Whether no document is waiting for its vector."""
        return self.embedder is None or self._matrix.last_row >= self._newest

    def rows_with(self, key: str) -> Rows:
        return np.array(self.corpus.rows_with(self.partition, key, MOST_PER_TERM), np.int64)

    def cosines(self, vector: Vectors) -> tuple[Rows, Vectors]:
        return self._matrix.cosines(vector)

    def vector(self, row: int, text: str) -> Vectors:
        """Return a document's vector, and compute it if it is not in memory."""
        assert self.embedder is not None
        known = self._matrix.vector(row)
        return _stored_form(self.embedder, [text])[0].astype(np.float32) if known is None else known

    def reranker_vectors(self, reranker: Reranker, documents: Mapping[int, IndexedText]) -> Vectors:
        """Return the second stage's vectors for documents, and cache any that had to be made."""
        known = self.corpus.vectors_of([*documents], reranker.key)
        if made := _reranker_form(reranker, {r: d for r, d in documents.items() if r not in known}):
            with self.corpus.database.if_writable():
                self.corpus.put_vectors(reranker.key, made.items())
        stored = b"".join(known.get(row) or made[row] for row in documents)
        return np.frombuffer(stored, np.float16).reshape(len(documents), -1).astype(np.float32)

    def embed_for_reranker(self) -> Iterator[None]:
        """Cache the second stage's vectors for the newest documents, in short steps."""
        self._sync()
        if self.partition.size and self.embedder and (reranker := self.embedder.reranker):
            rows = self.corpus.rows_without_vector(self.partition, reranker.key, self._too_old)
            for start in range(0, len(rows), _RERANKER_STEP):
                if documents := self.corpus.documents(rows[start : start + _RERANKER_STEP]):
                    self.reranker_vectors(reranker, documents)
                yield

    @property
    def _last_seen(self) -> int:
        return max(self._matrix.last_row, self._too_old)

    def _sync(self) -> None:
        if self._generation != self.corpus.database.generation:
            self._reset()
        partition = self.corpus.partition(self._name)
        if partition != self.partition and self.embedder is not None:
            rows = self.corpus.newest_rows(partition, MOST_VECTORS)
            self._matrix.keep_only(rows)
            self._too_old, self._newest = min(rows, default=1) - 1, max(rows, default=0)
        self.partition = partition

    def _reset(self) -> None:
        self._generation = self.corpus.database.generation
        self._matrix = Matrix(self.embedder.dimensions if self.embedder else 0)
        self._too_old = self._newest = 0  # the rows between these get vectors
        self.partition = Partition()
        self.calibrations: dict[str, Calibration] = {}  # by method; the gate keeps them here


def _reranker_form(reranker: Reranker, documents: Mapping[int, IndexedText]) -> dict[int, bytes]:
    vectors = {row: reranker.embed(document.text) for row, document in documents.items()}
    return {row: vector.astype(np.float16).tobytes() for row, vector in vectors.items()}


def _stored_form(embedder: Embedder, texts: Sequence[str]) -> NDArray[np.float16]:
    return embedder.embed(texts).astype(np.float16)
