from itertools import count

import pytest

from elf.model.settings import Settings
from elf.recall.index import Index
from elf.recall.models import load_model
from elf.recall.opening import open_model
from elf.store.corpus import Corpus, IndexedText
from elf.store.database import Database
from elf.workspace.home import Home


@pytest.fixture
def embedder(model):
    return open_model(model)


@pytest.fixture
def two_stages(model):
    """The static model, with the second stage that lies beside it."""
    embedder = load_model(Home.find(), Settings(model=str(model)))
    assert embedder.reranker, "Run scripts/test, which fetches it."
    return embedder


@pytest.fixture(params=["two_stages", "embedder", "keywords"])
def either(request):
    """Run the test with both real models, with the static one alone, and with none."""
    return None if request.param == "keywords" else request.getfixturevalue(request.param)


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
