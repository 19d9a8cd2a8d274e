import random

import numpy as np
import pytest
from model2vec import StaticModel
from tokenizers.implementations import BertWordPieceTokenizer

from elf.model.settings import Settings
from elf.recall.everyday import everyday_prompts
from elf.recall.opening import open_model
from elf.recall.ranking import Recall
from tests.support.labelled import DATA, Labelled

pytestmark = pytest.mark.slow

SHIPPING, GAMES = Labelled(DATA / "recall"), Labelled(DATA / "recall-games")
CLINIC = Labelled(DATA / "recall-heldout")
UNANSWERABLE = [prompt for each in (SHIPPING, GAMES, CLINIC) for prompt in each.unanswerable]


def injector(index):
    recall = Recall([index], index.embedder)
    recall.prepare()
    return lambda prompt: [hit.id for hit in recall.recall(prompt, Settings()).hits]


@pytest.mark.parametrize("labelled", [SHIPPING, GAMES, CLINIC], ids=["shipping", "games", "clinic"])
def test_most_prompts_get_their_memory_and_the_rest_get_silence(index_of, either, labelled):
    index = index_of(labelled.memories, either)
    inject, recall = injector(index), Recall([index], either)
    assert labelled.found(inject) >= (0.55 if either else 0.45)
    assert labelled.quiet(inject) >= 0.9
    assert np.mean([not inject(prompt) for prompt in UNANSWERABLE]) >= 0.9
    found = labelled.found(lambda query: [hit.id for hit in recall.search(query, 3)])
    assert found >= (0.75 if either else 0.68)


@pytest.mark.parametrize("size", [1, 3, 20, 1_000, 10_000])
def test_the_gate_works_at_every_size(index_of, either, size):
    choose = random.Random(0)
    clauses = [part for text in GAMES.memories.values() for part in text.split(". ")]
    texts = {str(n): f"{'. '.join(choose.sample(clauses, 2))} (level{n})" for n in range(size - 1)}
    inject = injector(index_of({"ups-addr": SHIPPING.memories["ups-addr"], **texts}, either))
    assert inject("what's UPS error 120202") == ["ups-addr"]
    assert inject("UPS rejected the address because a line is too long") == ["ups-addr"]
    assert SHIPPING.quiet(inject) >= 0.9


def test_the_gate_suits_a_model_with_another_scale_and_vocabulary(index_of, model, tmp_path):
    """As in the potion models: no unused tokens, and long vectors that have much in common."""
    ours = StaticModel.from_pretrained(model, force_download=False)
    kept = [n for n, token in enumerate(ours.tokens) if not token.startswith("[unused")]
    table = ours.embedding[kept] * 40
    table[:, 0] += np.linalg.norm(table, axis=1) / 3
    tokenizer = BertWordPieceTokenizer({ours.tokens[n]: place for place, n in enumerate(kept)})
    StaticModel(table, tokenizer._tokenizer, normalize=True).save_pretrained(tmp_path / "other")
    inject = injector(index_of(CLINIC.memories, open_model(tmp_path / "other")))
    assert CLINIC.found(inject) >= 0.55
    assert CLINIC.quiet(inject) >= 0.9


def test_a_clear_match_is_heard_among_memories_that_raise_the_bar(index_of, either):
    heap = {str(number): prompt for number, prompt in enumerate(everyday_prompts())}
    inject = injector(index_of({"pets": "Dogs and cats are welcome on Fridays.", **heap}, either))
    assert inject("are dogs and cats welcome in the office") == ["pets"]


def test_the_gate_is_not_calibrated_on_the_prompts_that_measure_it():
    assert set(everyday_prompts()).isdisjoint(UNANSWERABLE)
