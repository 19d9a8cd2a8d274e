"""Build an `Embedder` or a `Recall`. numpy is imported only then, which spares tool events."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from elf.model.errors import ElfError

if TYPE_CHECKING:
    from elf.recall.embedder import Embedder
    from elf.recall.ranking import Recall
    from elf.store.corpus import Corpus


def open_recall(corpus: "Corpus", embedder: "Embedder | None", partition: str = "") -> "Recall":
    """Return a search over one partition of a corpus. Keep it: it holds the loaded vectors."""
    from elf.recall.index import Index
    from elf.recall.ranking import Recall

    return Recall([Index(corpus, embedder, partition)], embedder)


def open_model(folder: Path) -> "Embedder":
    try:
        return _open(folder, tuple(file.lstat().st_mtime_ns for file in folder.iterdir()))
    except Exception as error:  # tokenizers raises nothing more specific
        raise ElfError(f"{folder} is not a usable model2vec model ({error}).") from error


@lru_cache(maxsize=1)
def _open(folder: Path, _stamps: tuple[int, ...]) -> "Embedder":
    from elf.recall.embedder import Embedder
    from elf.recall.static_model import StaticEncoder

    encoder = StaticEncoder(folder)
    return Embedder(encoder, vocabulary=encoder)
