import pytest

from elf.model.settings import Settings
from elf.recall import gate
from elf.recall import index as index_module
from elf.recall.everyday import everyday_prompts
from elf.recall.index import Index
from elf.recall.ranking import Recall
from elf.store.corpus import Corpus, IndexedText
from elf.store.database import Database
from tests.support.labelled import DATA, Labelled

pytestmark = pytest.mark.slow

TEXTS = Labelled(DATA / "recall").memories
PETS = IndexedText("pets", "Dogs and cats are welcome.")
BY_MEANING = "puppy kitten"  # shares no word with it


def best(index, query):
    return Recall([index], index.embedder).search(query, 1)[0].id


@pytest.fixture
def elsewhere():
    """Gives the same corpus as another process would open it."""
    opened = []

    def open_again(index):
        opened.append(Database(index.corpus.database.path))
        return Corpus(opened[-1], "memories")

    yield open_again
    for database in opened:
        database.close()


def test_another_processs_writes_are_seen_without_a_reload(
    index_of, embedder, elsewhere, monkeypatch
):
    index = index_of(TEXTS, embedder)
    index.refresh()
    fetched, fetch = [], index.corpus.vectors
    monkeypatch.setattr(
        index.corpus, "vectors", lambda *args: fetched.extend(found := fetch(*args)) or found
    )
    other = elsewhere(index)
    other.put([PETS])
    assert best(index, BY_MEANING) == "pets"
    other.put([IndexedText("pets", "Kafka is down.")])
    assert best(index, BY_MEANING) != "pets"
    other.remove(["pets"])
    assert best(index, "kafka") != "pets"
    assert len(fetched) == 2


def test_many_edits_leave_only_the_living_vectors(index_of, embedder):
    index = index_of({"pets": PETS.text}, embedder)
    for number in range(60):
        index.corpus.put([IndexedText("edited", f"version {number}")])
        assert best(index, BY_MEANING) == "pets"
    rows, _ = index.cosines(embedder.embed(["version"])[0])
    assert rows.tolist() == [1, 61]


def test_a_replaced_database_is_read_afresh(index_of, embedder):
    index = index_of({"a": "Bring an umbrella.", "b": "Kafka is down."}, embedder)
    assert best(index, "rain") == "a"
    database = index.corpus.database
    database.close()
    database.discard()
    index.corpus.put([IndexedText("b", "Kafka is down."), PETS])
    assert best(index, BY_MEANING) == "pets"
    assert Recall([index], embedder).search(BY_MEANING, 1)[0].score > 0.4


def test_catching_up_goes_in_steps_and_is_kept(index_of, embedder, elsewhere):
    index = index_of(TEXTS, embedder)
    assert [index.catch_up(100) for _ in range(3)] == [100, len(TEXTS) - 100, 0]
    assert Index(elsewhere(index), embedder).catch_up() == 0


def test_a_locked_database_is_still_searched(index_of, either, elsewhere):
    index = index_of(TEXTS, either)
    with elsewhere(index).database.transaction():
        recalled = Recall([index], either).recall("what's UPS error 120202", Settings())
    assert recalled.hits[0].id == "ups-addr"


def test_documents_too_old_for_a_vector_are_found_by_their_words(index_of, embedder, monkeypatch):
    monkeypatch.setattr(index_module, "MOST_VECTORS", 10)
    index = index_of({"pets": PETS.text, **TEXTS}, embedder)
    assert index.catch_up() == 10
    assert Recall([index], embedder).search("dogs and cats", 1)[0].match == "hybrid"
    assert best(index, "dogs and cats") == "pets"


def test_a_heap_of_learnings_does_not_raise_the_bar_for_the_teams_memories(index_of):
    heap = {f"private:{n}": prompt for n, prompt in enumerate(everyday_prompts())}
    recall = Recall([index_of({"pets": PETS.text}, None), index_of(heap, None)], None)
    assert recall.recall("flatten the nested array", Settings()).threshold > 0.75
    recalled = recall.recall("can we bring dogs or cats to the office", Settings())
    assert [hit.id for hit in recalled.hits] == ["pets"]
    assert recalled.threshold == pytest.approx(gate.LOWEST_THRESHOLD, abs=0.1)


def test_calibration_is_shared_and_outlasts_an_edit(index_of, embedder, elsewhere, monkeypatch):
    calibrated, calibrate = [], gate._calibrate
    monkeypatch.setattr(gate, "_calibrate", lambda index: calibrated.append(1) or calibrate(index))

    def threshold(index):
        return Recall([index], embedder).recall("what's UPS error 120202", Settings()).threshold

    index = index_of(TEXTS, embedder)
    first = threshold(index)
    index.corpus.put([PETS])
    assert threshold(Index(elsewhere(index), embedder)) == pytest.approx(first, abs=0.01)
    assert len(calibrated) == 1
    index.corpus.put(IndexedText(f"again-{id}", text[::-1]) for id, text in TEXTS.items())
    threshold(index)
    assert len(calibrated) == 2
