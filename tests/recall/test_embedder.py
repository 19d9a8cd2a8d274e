import json

import numpy as np
import pytest
from model2vec import StaticModel
from safetensors.numpy import save_file
from tokenizers import Tokenizer

from elf.recall.static_model import StaticEncoder

pytestmark = pytest.mark.slow

TEXTS = ["Never edit an applied migration.", "ERR_PNPM_OUTDATED 120202", "café ☃ 缓存", "", "☃"]


def assert_encodes_as_model2vec_does(folder):
    theirs = StaticModel.from_pretrained(folder, force_download=False).encode(TEXTS, normalize=True)
    np.testing.assert_allclose(StaticEncoder(folder).encode(TEXTS), theirs, atol=1e-3)


@pytest.fixture
def tokenizer(model):
    return Tokenizer.from_file(str(model / "tokenizer.json"))


def test_the_real_model_encodes_as_model2vec_does(model):
    assert_encodes_as_model2vec_does(model)


@pytest.mark.parametrize("form", ["float16", "float64", "int8", "weights", "mapping"])
def test_every_form_of_table_encodes_as_model2vec_does(tmp_path, tokenizer, form):
    random, size = np.random.default_rng(0), tokenizer.get_vocab_size()
    table = random.normal(0, 30, (50 if form == "mapping" else size, 8)).astype(np.float32)
    extras = {}
    if form in ("weights", "mapping"):
        extras["weights"] = random.random(size)
    else:
        table = table.astype(form)
    if form == "mapping":
        extras["token_mapping"] = random.integers(0, 50, size)
    StaticModel(table, tokenizer, **extras).save_pretrained(tmp_path)
    assert_encodes_as_model2vec_does(tmp_path)


def test_the_sentence_transformers_layout_loads(tmp_path, tokenizer):
    table = np.random.default_rng(0).random((tokenizer.get_vocab_size(), 8), np.float32)
    save_file({"embedding.weight": table}, tmp_path / "model.safetensors")
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    (tmp_path / "config_sentence_transformers.json").write_text(json.dumps({}))
    assert_encodes_as_model2vec_does(tmp_path)


def test_text_that_the_model_cannot_read_counts_for_nothing(embedder):
    lengths = np.linalg.norm(embedder.embed(["the API", "调用API接口", "调用接口", ""]), axis=1)
    assert lengths[0] == pytest.approx(1)
    assert 0 < lengths[1] < 0.5
    assert not lengths[2:].any()
