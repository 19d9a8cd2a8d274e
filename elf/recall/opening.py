"""Build the models or a `Recall`. numpy is imported only then, which spares tool events."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from elf.model.errors import ElfError
from elf.recall.locations import is_downloaded

if TYPE_CHECKING:
    from elf.recall.embedder import Embedder
    from elf.recall.onnx_model import OnnxEncoder
    from elf.recall.ranking import Recall
    from elf.recall.reranker import Reranker
    from elf.store.corpus import Corpus


def open_recall(corpus: "Corpus", embedder: "Embedder | None", partition: str = "") -> "Recall":
    """Return a search over one partition of a corpus. Keep it: it holds the loaded vectors."""
    from elf.recall.index import Index
    from elf.recall.ranking import Recall

    return Recall([Index(corpus, embedder, partition)], embedder)


def open_model(folder: Path, reranker_folder: Path | None = None) -> "Embedder":
    """Load a static model. The second stage is loaded when a search first needs it."""
    try:
        return _open_model(folder, reranker_folder, _stamps(folder), _stamps(reranker_folder))
    except Exception as error:  # tokenizers raises nothing more specific
        raise ElfError(f"{folder} is not a usable model2vec model ({error}).") from error


def preload_reranker(folder: Path) -> None:
    """Start the slow part of `open_reranker`, which will report any fault, on another core."""
    with suppress(Exception):
        _start_encoder(folder, _stamps(folder))


def open_reranker(folder: Path) -> "Reranker":
    try:
        return _open_reranker(folder, _stamps(folder))
    except Exception as error:  # nor does onnxruntime, which may also fail to import
        cause = str(error).strip().partition("\n")[0]
        raise ElfError(f"The second stage in {folder} cannot be loaded ({cause}).") from error


@lru_cache(maxsize=1)
def _open_model(folder: Path, reranker_folder: Path | None, *_stamps: object) -> "Embedder":
    from elf.recall.embedder import Embedder
    from elf.recall.static_model import StaticEncoder

    encoder = StaticEncoder(folder)
    cache_folder = folder if is_downloaded(folder) else None  # any other is the user's own
    # The second stage reads English only, and would undo the choice of a multilingual model.
    if reranker_folder is None or encoder.is_multilingual:
        return Embedder(encoder, encoder, None, cache_folder)
    return Embedder(encoder, encoder, lambda: open_reranker(reranker_folder), cache_folder)


@lru_cache(maxsize=1)
def _open_reranker(folder: Path, stamps: object) -> "Reranker":
    from elf.recall.reranker import Reranker

    return Reranker(_start_encoder(folder, stamps), folder)


@lru_cache(maxsize=1)
def _start_encoder(folder: Path, _stamps: object) -> "OnnxEncoder":
    from elf.recall.onnx_model import OnnxEncoder

    return OnnxEncoder(folder)


def _stamps(folder: Path | None) -> tuple[int, ...]:
    """Return what changes when a model is replaced. Vectors that are cached beside it do not."""
    files = folder.iterdir() if folder else ()
    return tuple(sorted(file.lstat().st_mtime_ns for file in files if file.suffix != ".npy"))
