"""Turn any encoder's vectors into ones that recall can compare on one scale."""

import hashlib
import re
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from elf.recall.everyday import everyday_prompts
from elf.recall.vectors import Vectors, unit
from elf.store.stop_words import is_other_european

LONGEST_INPUT = 3072  # characters
_CACHED_WORDS = 12_000
_OTHER_SCRIPTS = re.compile(r"[^\W\x00-\u024f\u1e00-\u1eff]+")


class Encoder(Protocol):
    def encode(self, texts: Sequence[str]) -> Vectors:
        """Return one row per text: of length one, or zero if none of its words is known."""


class Vocabulary(Protocol):
    """What a model's token list can add. Without one, the model is taken to read English only."""

    is_multilingual: bool

    def rarity(self, word: str) -> float:
        """Return how rare a word is in everyday language, from 0 to 1."""

    def token_vectors(self, texts: Sequence[str]) -> Vectors:
        """Return the unit vector of each distinct token in the texts."""


class Embedder:
    def __init__(self, encoder: Encoder, vocabulary: Vocabulary | None = None) -> None:
        self.encoder = encoder
        self._vocabulary = vocabulary
        self._is_multilingual = vocabulary is not None and vocabulary.is_multilingual
        self._words: dict[str, Vectors] = {}
        prompts = everyday_prompts()
        vectors = encoder.encode(prompts)
        self._centre = vectors.mean(axis=0)
        self._chance = _chance_cosine(
            vocabulary.token_vectors(prompts)
            if vocabulary
            else encoder.encode(sorted(set(" ".join(prompts).split())))
        )
        self.dimensions: int = vectors.shape[1]
        self.everyday = unit(vectors - self._centre)  # the everyday prompts, embedded
        self.key = hashlib.sha256(self._centre.tobytes()).hexdigest()[:12]  # tells models apart

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Return centred vectors, each as long as the share of its text that the model can read.

        The mean of the everyday prompts is subtracted, which puts all models on one scale.
        """
        texts = [text[:LONGEST_INPUT] for text in texts]
        readable = [self._readable(text) for text in texts]
        vectors = self.encoder.encode(readable)
        shares = np.array([*map(_share, readable, texts)], np.float32) * vectors.any(axis=1)
        scaled: Vectors = unit(vectors - self._centre) * shares[:, None]
        return scaled

    def word_vectors(self, words: Sequence[str]) -> list[Vectors]:
        if len(self._words) > _CACHED_WORDS:
            self._words = {}
        known = self._words
        if new := list({word for word in words if word not in known}):
            known.update(zip(new, self.encoder.encode([*map(self._readable, new)]), strict=True))
        return [known[word] for word in words]

    def rarities(self, words: Sequence[str]) -> list[float] | None:
        """Return each word's rarity from 0 to 1, or None if there is no vocabulary."""
        vocabulary = self._vocabulary
        return [vocabulary.rarity(self._readable(word)) for word in words] if vocabulary else None

    def similarity(self, cosines: Vectors) -> Vectors:
        """Rescale cosines between words: 0 is what chance often reaches, and 0.99 the most."""
        scaled: Vectors = np.clip((cosines - self._chance) / max(1 - self._chance, 0.01), 0, 0.99)
        return scaled

    def can_read(self, text: str) -> bool:
        """Return whether the model knows the language. To an English one, all German is alike."""
        return self._is_multilingual or not is_other_european(text)

    def _readable(self, text: str) -> str:
        """Drop other scripts for an English model, which finds all text in them alike."""
        return text if text.isascii() or self._is_multilingual else _OTHER_SCRIPTS.sub(" ", text)


def _chance_cosine(vectors: Vectors) -> float:
    """Return the 97th percentile of the cosines between pairs of these vectors."""
    place = int(0.97 * len(vectors) ** 2)
    return float(np.partition(vectors @ vectors.T, place, axis=None)[place])


def _share(part: str, text: str) -> float:
    # In bytes, since a character that takes more of them also says more.
    return 1 if part == text else len(part.encode()) / len(text.encode())
