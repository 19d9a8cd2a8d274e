from itertools import count

import pytest

from elf.recall.index import Index
from elf.recall.opening import open_model
from elf.store.corpus import Corpus, IndexedText
from elf.store.database import Database


@pytest.fixture
def embedder(model):
    return open_model(model)


@pytest.fixture(params=["model", "keywords"])
def either(request):
    """Run the test with the real model, and again with none."""
    return request.getfixturevalue("embedder") if request.param == "model" else None


@pytest.fixture
def index_of(tmp_path):
    """Makes an index of {id: text} in a database of its own."""
    databases, numbers = [], count()

    def make(texts, embedder):
        databases.append(Database(tmp_path / f"{next(numbers)}.db"))
        databases[-1].read("PRAGMA synchronous = OFF")  # on a busy disk, each wait adds up
        corpus = Corpus(databases[-1], "memories")
        corpus.put(IndexedText(id, text) for id, text in texts.items())
        return Index(corpus, embedder)

    yield make
    for database in databases:
        database.close()
