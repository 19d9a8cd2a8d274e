"""Load the prompts and words that are common in any project, and so select no memory."""

import hashlib
import io
import tomllib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from elf.recall.vectors import Vectors
from elf.store.terms import terms
from elf.workspace.files import write_atomically


def everyday_prompts() -> list[str]:
    return list(_data()["prompts"])


def everyday_vectors(encode: Callable[[Sequence[str]], Vectors], folder: Path | None) -> Vectors:
    """Return a model's vectors for the everyday prompts, cached in its `folder` if one is given."""
    prompts = everyday_prompts()
    if folder is None:
        return encode(prompts)
    digest = hashlib.sha256("\0".join(prompts).encode()).hexdigest()[:12]
    file = folder / f"everyday-{digest}.npy"
    with suppress(OSError, ValueError, EOFError):
        return np.asarray(np.load(file), np.float32)
    np.save(saved := io.BytesIO(), vectors := encode(prompts))
    with suppress(OSError):  # a read-only folder still works, slowly
        write_atomically(file, saved.getvalue())
    return vectors


@cache
def everyday_keys() -> frozenset[str]:
    return frozenset(term.key for term in terms(_data()["words"]))


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
