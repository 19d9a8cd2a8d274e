"""Turn any encoder's vectors into ones that recall can compare on one scale."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np

from elf.model.errors import ElfError
from elf.recall.everyday import everyday_vectors
from elf.recall.scripts import latin_part
from elf.recall.vectors import Vectors, unit
from elf.store.stop_words import is_other_european

if TYPE_CHECKING:
    from elf.recall.reranker import Reranker

LONGEST_INPUT = 3072  # characters


class Encoder(Protocol):
    def encode(self, texts: Sequence[str]) -> Vectors:
        """Return one row per text: of length one, or zero if none of its words is known."""


class Vocabulary(Protocol):
    """What a model's token list can add. Without one, the model is taken to read English only."""

    is_multilingual: bool

    def rarity(self, word: str) -> float:
        """Return how rare a word is in everyday language, from 0 to 1."""


class Embedder:
    def __init__(
        self,
        encoder: Encoder,
        vocabulary: Vocabulary | None = None,
        open_reranker: "Callable[[], Reranker] | None" = None,
        cache_folder: Path | None = None,
    ) -> None:
        self.encoder = encoder
        self._vocabulary = vocabulary
        self._open_reranker = open_reranker
        self.reranker_fault = ""  # why the second stage did not load, once that has been tried
        self.is_multilingual = vocabulary is not None and vocabulary.is_multilingual
        vectors = everyday_vectors(encoder.encode, cache_folder)
        self._centre = vectors.mean(axis=0)
        self.dimensions: int = vectors.shape[1]
        self.everyday = unit(vectors - self._centre)  # the everyday prompts, embedded
        self.key = hashlib.sha256(self._centre.tobytes()).hexdigest()[:12]  # tells models apart

    @cached_property
    def reranker(self) -> "Reranker | None":
        """The second stage, if there is one that loads."""
        try:
            return self._open_reranker() if self._open_reranker else None
        except ElfError as error:
            self.reranker_fault = str(error)
            return None

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Return centred vectors, each as long as the share of its text that the model can read.

        The mean of the everyday prompts is subtracted, which puts all models on one scale.
        """
        parts = [self._readable(text[:LONGEST_INPUT]) for text in texts]
        vectors = self.encoder.encode([text for text, _ in parts])
        shares = np.array([share for _, share in parts], np.float32) * vectors.any(axis=1)
        scaled: Vectors = unit(vectors - self._centre) * shares[:, None]
        return scaled

    def rarities(self, words: Sequence[str]) -> list[float] | None:
        """Return each word's rarity from 0 to 1, or None if there is no vocabulary."""
        if self._vocabulary is None:
            return None
        return [self._vocabulary.rarity(self._readable(word)[0]) for word in words]

    def can_read(self, text: str) -> bool:
        """Return whether the model knows the language. To an English one, all German is alike."""
        return self.is_multilingual or not is_other_european(text)

    def _readable(self, text: str) -> tuple[str, float]:
        return (text, 1) if self.is_multilingual else latin_part(text)
