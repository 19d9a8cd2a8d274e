"""Build the stand-in for the default model from a BERT model's own table of token vectors."""

from pathlib import Path

import numpy as np
from model2vec import StaticModel
from safetensors import safe_open
from tokenizers import Tokenizer

from elf.recall.vectors import Vectors

DIMENSIONS = 256


def build_stand_in(bert: Path, target: Path) -> None:
    """Save the table as a model2vec model: centred, reduced by PCA, and weighted by rarity."""
    tokenizer = Tokenizer.from_file(str(bert / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    with safe_open(bert / "model.safetensors", "numpy") as tensors:
        table = tensors.get_tensor("embeddings.word_embeddings.weight").astype(np.float64)
    first_word = tokenizer.token_to_id("the") or 0  # single characters come before it
    table -= table[first_word:].mean(axis=0)
    _, directions = np.linalg.eigh(table[first_word:].T @ table[first_word:])
    directions *= np.copysign(1, directions[0])  # their signs differ between machines
    table = table @ directions[:, -DIMENSIONS:] * _weights(tokenizer, first_word)[:, None]
    StaticModel(table.astype(np.float32), tokenizer, normalize=True).save_pretrained(target)


def _weights(tokenizer: Tokenizer, first_word: int) -> Vectors:
    """Return smooth inverse frequencies. The vocabulary's order gives them, by Zipf's law."""
    size = tokenizer.get_vocab_size()
    frequency = 1 / ((np.maximum(np.arange(size) - first_word, 0) + 2) * np.log(size))
    weights: Vectors = 3e-4 / (3e-4 + frequency)
    characters = (str(tokenizer.id_to_token(number)) for number in range(first_word))
    weights[:first_word] = [0.2 * character.isalnum() for character in characters]
    return weights
