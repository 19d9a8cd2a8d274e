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
CLINIC, PLATFORM = Labelled(DATA / "recall-heldout"), Labelled(DATA / "recall-mlplatform")
UNANSWERABLE = [prompt for s in (SHIPPING, GAMES, CLINIC, PLATFORM) for prompt in s.unanswerable]


def injector(index):
    recall = Recall([index], index.embedder)
    return lambda prompt: [hit.id for hit in recall.recall(prompt, Settings()).hits]


def test_with_cues_and_both_stages_most_prompts_get_their_memory(index_of, two_stages):
    inject = injector(index_of(PLATFORM.cued, two_stages))
    assert PLATFORM.found(inject) >= 0.8
    assert PLATFORM.quiet(inject) >= 0.87


@pytest.mark.parametrize("has_model", [True, False])
@pytest.mark.parametrize("labelled", [SHIPPING, GAMES, CLINIC], ids=["shipping", "games", "clinic"])
def test_one_stage_recalls_half_without_cues(index_of, embedder, has_model, labelled):
    index = index_of(labelled.memories, embedder if has_model else None)
    inject, recall = injector(index), Recall([index], index.embedder)
    assert labelled.found(inject) >= 0.45
    assert labelled.quiet(inject) >= 0.9
    found = labelled.found(lambda query: [hit.id for hit in recall.search(query, 3)])
    assert found >= (0.75 if has_model else 0.68)


@pytest.mark.parametrize("size", [1, 20, 1_000])
def test_the_gate_works_at_every_size(index_of, either, size):
    choose = random.Random(0)
    clauses = [part for text in GAMES.memories.values() for part in text.split(". ")]
    texts = {str(n): f"{'. '.join(choose.sample(clauses, 2))} (level{n})" for n in range(size - 1)}
    inject = injector(index_of({"ups-addr": SHIPPING.memories["ups-addr"], **texts}, either))
    assert inject("what's UPS error 120202") == ["ups-addr"]
    assert inject("UPS rejected the address because a line is too long") == ["ups-addr"]
    assert not any(map(inject, SHIPPING.unanswerable[::8]))


def test_the_gate_suits_a_model_with_another_scale_and_vocabulary(index_of, model, tmp_path):
    """As in the potion models: no unused tokens, and long vectors that have much in common."""
    ours = StaticModel.from_pretrained(model, force_download=False)
    kept = [n for n, token in enumerate(ours.tokens) if not token.startswith("[unused")]
    table = ours.embedding[kept] * 40
    table[:, 0] += np.linalg.norm(table, axis=1) / 3
    tokenizer = BertWordPieceTokenizer({ours.tokens[n]: place for place, n in enumerate(kept)})
    StaticModel(table, tokenizer._tokenizer, normalize=True).save_pretrained(tmp_path / "other")
    inject = injector(index_of(CLINIC.memories, open_model(tmp_path / "other")))
    assert CLINIC.found(inject) >= 0.45
    assert CLINIC.quiet(inject) >= 0.9


def test_a_clear_match_is_heard_among_memories_that_raise_the_bar(index_of, either):
    heap = {str(number): prompt for number, prompt in enumerate(everyday_prompts())}
    inject = injector(index_of({"pets": "Dogs and cats are welcome on Fridays.", **heap}, either))
    assert inject("are dogs and cats welcome in the office") == ["pets"]


def test_the_gate_is_not_calibrated_on_the_prompts_that_measure_it():
    assert set(everyday_prompts()).isdisjoint(UNANSWERABLE)
