"""The encoder for model2vec's static models."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from elf.recall.embedder import LONGEST_INPUT
from elf.recall.vectors import Vectors, unit

MOST_TOKENS = 512
_ENGLISH_VOCABULARY = 100_000  # multilingual models have several times as many tokens
_TYPES = {"F16": "<f2", "F32": "<f4", "F64": "<f8", "I8": "i1", "I32": "<i4", "I64": "<i8"}


class StaticEncoder:
    """Gives model2vec's vectors, but memory-maps the table, and so starts much sooner."""

    def __init__(self, folder: Path) -> None:
        self._tokenizer, tensors = _load(folder)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._table = tensors["embeddings"]
        self._weights, self._mapping = tensors.get("weights"), tensors.get("mapping")
        self._size = len(self._table if self._mapping is None else self._mapping)
        if self._table.ndim != 2 or self._size != self._tokenizer.get_vocab_size():
            raise ValueError("its vectors do not fit its tokenizer")
        unknown = getattr(self._tokenizer.model, "unk_token", None) or "[UNK]"
        self._unknown = self._tokenizer.token_to_id(unknown)
        self._commonest = self._tokenizer.token_to_id("the") or 0
        self.is_multilingual = self._size > _ENGLISH_VOCABULARY

    def encode(self, texts: Sequence[str]) -> Vectors:
        # One at a time: a batch would start a pool of threads, which costs more than it gives.
        sums = np.zeros((len(texts), self._table.shape[1]), np.float32)
        for number, text in enumerate(texts):
            self._rows(self._tokens(text)).sum(axis=0, out=sums[number])
        return unit(sums)

    def rarity(self, word: str) -> float:
        # A BERT vocabulary lists whole words by frequency, and spells rarer ones in pieces.
        if len(pieces := self._tokens(word)) != 1:
            return 1.0
        rank = max(pieces[0] - self._commonest, 0)
        return math.log(rank + 2) / math.log(self._size - self._commonest + 1)

    def _tokens(self, text: str) -> list[int]:
        ids = self._tokenizer.encode(text[:LONGEST_INPUT], add_special_tokens=False).ids
        return [token for token in ids if token != self._unknown][:MOST_TOKENS]

    def _rows(self, ids: list[int]) -> Vectors:
        tokens = np.array(ids, np.int64)
        places = tokens if self._mapping is None else self._mapping[tokens]
        rows: Vectors = self._table[places].astype(np.float32, copy=False)
        if self._weights is not None:
            rows *= self._weights[tokens, None]
        return rows


def _load(folder: Path) -> tuple[Tokenizer, dict[str, NDArray[Any]]]:
    file = folder / "model.safetensors"
    if file.exists() and "embeddings" in (tensors := _map_tensors(file)):
        return Tokenizer.from_file(str(folder / "tokenizer.json")), tensors
    from model2vec import StaticModel  # it knows other layouts too

    model = StaticModel.from_pretrained(folder, force_download=False)
    parts = {
        "embeddings": model.embedding,
        "weights": model.weights,
        "mapping": model.token_mapping,
    }
    return model.tokenizer, {name: each for name, each in parts.items() if each is not None}


def _map_tensors(file: Path) -> dict[str, NDArray[Any]]:
    """The safetensors library would copy the whole table, of which a prompt needs a few rows."""
    data = np.asarray(np.memmap(file, mode="r"))
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    header = json.loads(data[8:start].tobytes())
    header.pop("__metadata__", None)
    return {
        name: data[start:][slice(*tensor["data_offsets"])]
        .view(_TYPES[tensor["dtype"]])
        .reshape(tensor["shape"])
        for name, tensor in header.items()
    }
