"""The second stage of recall: score a shortlist with a sentence model that reads word order."""

import hashlib
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from elf.recall.everyday import everyday_vectors
from elf.recall.onnx_model import OnnxEncoder
from elf.recall.scripts import latin_part
from elf.recall.vectors import Vectors, mean_of_highest, unit

TEXT_TOKENS, SENTENCE_TOKENS = 128, 48
_SENTENCE_HANDICAP = 0.05  # each sentence is one more chance of an accidental match
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|\n")
_ORIGIN = 0.5  # the score of a match that is no better than chance, as with the static model


class Pieces(NamedTuple):
    """A prompt and some of its sentences, with the cosine that each reaches by chance."""

    vectors: Vectors
    chance: Vectors


class Reranker:
    def __init__(self, encoder: OnnxEncoder, folder: Path) -> None:
        encoder.wait()
        self._encoder = encoder
        everyday = everyday_vectors(
            lambda texts: np.array([encoder.encode(text, TEXT_TOKENS) for text in texts]), folder
        )
        self._centre = everyday.mean(axis=0)
        self._everyday = unit(everyday - self._centre)
        self.key = hashlib.sha256(self._centre.tobytes()).hexdigest()[:12]  # tells models apart

    def embed(self, text: str, most_tokens: int = TEXT_TOKENS) -> Vectors:
        """Return a centred vector, as long as the share of the text that the model can read."""
        readable, share = latin_part(text)
        return unit(self._encoder.encode(readable, most_tokens) - self._centre) * np.float32(share)

    def read(self, prompt: str) -> Pieces:
        """Embed a prompt, and its first two and last two sentences, where the point usually is."""
        sentences = [each for each in _SENTENCE_END.split(prompt) if len(each.split()) >= 3]
        ends = sentences[:2] + sentences[2:][-2:] if len(sentences) > 1 else []
        vectors = np.array([self.embed(prompt), *(self.embed(s, SENTENCE_TOKENS) for s in ends)])
        chance = self._nearness(vectors)
        chance[1:] += _SENTENCE_HANDICAP
        return Pieces(vectors, chance)

    def scores(self, pieces: Pieces, documents: Vectors) -> Vectors:
        """Return how much closer each document is to some piece than everyday prompts are."""
        closest = (documents @ pieces.vectors.T - pieces.chance).max(axis=1)
        scores: Vectors = _ORIGIN + closest - self._nearness(documents) / 2
        return scores

    def _nearness(self, vectors: Vectors) -> Vectors:
        return mean_of_highest(vectors @ self._everyday.T, 3)
