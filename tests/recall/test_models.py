"""Fetching models from a hub on the loopback interface."""

import hashlib
import json
import math
import os
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from model2vec import StaticModel
from safetensors.numpy import save_file
from tokenizers.implementations import BertWordPieceTokenizer

from elf.model.errors import ElfError
from elf.model.settings import DEFAULT_MODEL, Settings
from elf.recall import distillation, locations
from elf.recall.bert import Bert
from elf.recall.locations import TEACHER
from elf.recall.models import load_model, model_status, pull_model, start_download
from elf.recall.prose import programming_sentences
from elf.workspace.home import Home

pytestmark = pytest.mark.slow

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", ".", "a", "the", "file", "is", "open", "value", "not"]
WIDTH, HEADS = 8, 2


class Hub(ThreadingHTTPServer):
    """Serves the files below a folder as `owner/name/file`, and answers 403 for the rest."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), HubRequest)
        self.folder, self.downloads, self.open = folder, [], threading.Event()
        self.open.set()

    def add_static(self, hub_id):
        table = np.random.default_rng(0).normal(size=(len(WORDS), WIDTH)).astype(np.float32)
        StaticModel(table, small_tokenizer()._tokenizer).save_pretrained(self.folder / hub_id)
        return self.folder / hub_id


class HubRequest(BaseHTTPRequestHandler):
    def do_HEAD(self):
        file = self.server.folder / self.path[1:].replace("/resolve/main", "")
        data = file.read_bytes() if file.is_file() else b""
        self.send_response(200 if data else 403)
        self.send_header("Content-Length", str(len(data)))
        self.send_header("ETag", hashlib.sha1(data).hexdigest())
        self.send_header("X-Repo-Commit", "0" * 40)
        self.end_headers()
        return data

    def do_GET(self):
        if self.path.endswith(".safetensors"):
            self.server.downloads.append(self.path)
            self.server.open.wait(60)
        self.wfile.write(self.do_HEAD())

    def log_message(self, *args):
        pass


def small_tokenizer():
    return BertWordPieceTokenizer({word: number for number, word in enumerate(WORDS)})


def write_teacher(folder):
    """A BERT of one layer, with random weights."""
    layer = "encoder.layer.0"
    square = ["attention.self.query", "attention.self.key", "attention.self.value"]
    square += ["attention.output.dense", "intermediate.dense", "output.dense"]
    shapes = {f"{layer}.{name}.weight": (WIDTH, WIDTH) for name in square}
    shapes |= {f"{layer}.{name}.bias": (WIDTH,) for name in square}
    for name in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        shapes |= {f"{name}.LayerNorm.weight": (WIDTH,), f"{name}.LayerNorm.bias": (WIDTH,)}
    for name, count in (("word", len(WORDS)), ("position", 512), ("token_type", 2)):
        shapes[f"embeddings.{name}_embeddings.weight"] = (count, WIDTH)
    random = np.random.default_rng(0)
    weights = {name: random.normal(size=shape).astype("float32") for name, shape in shapes.items()}
    folder.mkdir(parents=True)
    save_file(weights, folder / "model.safetensors")
    config = {"num_hidden_layers": 1, "num_attention_heads": HEADS, "layer_norm_eps": 1e-12}
    (folder / "config.json").write_text(json.dumps(config))
    small_tokenizer().save(str(folder / "tokenizer.json"))
    return weights


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = Hub(tmp_path / "hub")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.delenv("ELF_MODEL")
    monkeypatch.delenv("ELF_OFFLINE")
    yield server
    server.open.set()
    server.shutdown()
    server.server_close()


@pytest.fixture
def place():
    return Home.find()


def test_pull_fetches_the_model_once(project, hub, place):
    hub.add_static(DEFAULT_MODEL)
    assert load_model(place, Settings()) is None
    reply = project.json("model", "pull")
    assert reply["state"] == "ready"
    assert StaticModel.from_pretrained(reply["path"]).dim == WIDTH
    assert reply["path"] in project.elf("model", "pull").stdout
    assert load_model(place, Settings()) is load_model(place, Settings()) is not None
    assert len(hub.downloads) == 1


def test_pull_reports_progress_and_prints_nothing(hub, place, capfd):
    size = (hub.add_static(DEFAULT_MODEL) / "model.safetensors").stat().st_size
    steps = []
    pull_model(place, Settings(), lambda *step: steps.append(step))
    assert steps[-1] == (size, size)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("sentences", [["The file is not open.", "Return the value."], []])
def test_a_stand_in_is_built_until_the_default_can_be_reached(hub, place, monkeypatch, sentences):
    monkeypatch.setattr(distillation, "programming_sentences", lambda: sentences)
    write_teacher(hub.folder / TEACHER)
    status = pull_model(place, Settings())
    assert status.state == "stand-in"
    assert DEFAULT_MODEL in status.note
    assert TEACHER in status.note
    vector = load_model(place, Settings()).encoder.encode(["open the file"])
    assert np.linalg.norm(vector) == pytest.approx(1)
    assert pull_model(place, Settings()) == status
    assert not start_download(place, Settings())
    assert len(hub.downloads) == 1
    hub.add_static(DEFAULT_MODEL)
    assert pull_model(place, Settings()).state == "ready"


def test_with_neither_model_recall_runs_on_keywords_and_says_so(project, hub, place):
    result = project.elf("model", "pull")
    assert result.exit_code == 1
    assert "HTTP 403" in result.stderr
    assert "keywords only" in result.stderr
    assert model_status(place, Settings()).state == "failed"
    assert load_model(place, Settings()) is None


def test_with_no_network_pull_gives_up_without_retrying(hub, place, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: pytest.fail("it waited to try again"))
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(ElfError, match="refused"):
            pull_model(place, Settings())


def test_a_chosen_model_gets_no_stand_in(hub, place):
    write_teacher(hub.folder / TEACHER)
    with pytest.raises(ElfError, match="acme/model could not be fetched"):
        pull_model(place, Settings(model="acme/model"))
    assert hub.downloads == []


def test_a_download_that_is_not_a_model_is_never_installed(hub, place):
    (hub.add_static(DEFAULT_MODEL) / "model.safetensors").write_text("<html>Sign in</html>")
    with pytest.raises(ElfError):
        pull_model(place, Settings())
    assert [path for path in place.models.iterdir() if path.is_dir()] == []


def test_a_damaged_model_is_reported_and_fetched_again(hub, place):
    hub.add_static(DEFAULT_MODEL)
    (pull_model(place, Settings()).path / "tokenizer.json").write_text("{")
    assert load_model(place, Settings()) is None
    assert model_status(place, Settings()).state == "broken"
    assert pull_model(place, Settings()).state == "ready"


def test_offline_and_none_never_download(hub, place):
    hub.add_static(DEFAULT_MODEL)
    with pytest.raises(ElfError, match="`offline` is set"):
        pull_model(place, Settings(offline=True))
    assert pull_model(place, Settings(model="none")).state == "off"
    assert not start_download(place, Settings(offline=True))
    assert not start_download(place, Settings(model="none"))
    assert hub.downloads == []


def test_a_local_folder_is_used_where_it_is(hub, place):
    folder = hub.add_static("my models/small")
    assert pull_model(place, Settings(model=str(folder), offline=True)).path == folder


@pytest.mark.parametrize("name", ["./missing", "../../up/there", "~nobody-here/x", "x" * 5000])
def test_a_missing_folder_is_not_taken_for_a_hub_id(hub, place, name):
    settings = Settings(model=name)
    assert load_model(place, settings) is None
    assert not start_download(place, settings)
    with pytest.raises(ElfError, match="does not exist"):
        pull_model(place, settings)


def test_one_background_download_finishes_by_itself_and_is_unseen_until_then(hub, place, capfd):
    hub.add_static(DEFAULT_MODEL)
    hub.open.clear()
    assert [start_download(place, Settings()) for _ in range(2)] == [True, False]
    wait_for(lambda: hub.downloads)
    assert model_status(place, Settings()).state == "downloading"
    assert load_model(place, Settings()) is None
    rival = threading.Thread(target=pull_model, args=(place, Settings()))
    rival.start()
    hub.open.set()
    rival.join()
    assert model_status(place, Settings()).state == "ready"
    assert len(hub.downloads) == 1
    assert capfd.readouterr() == ("", "")


def test_the_background_download_waits_after_a_failure(hub, place):
    assert start_download(place, Settings())
    wait_for(lambda: model_status(place, Settings()).state == "failed")
    hub.add_static(DEFAULT_MODEL)
    assert not start_download(place, Settings())
    os.utime(locations.attempt_file(place, DEFAULT_MODEL), (0, 0))
    assert start_download(place, Settings())
    wait_for(lambda: load_model(place, Settings()))


def test_the_forward_pass_agrees_with_a_plain_one(tmp_path):
    weights = write_teacher(tmp_path / "teacher")

    def linear(state, name):
        name = f"encoder.layer.0.{name}"
        return state @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normalise(state, name):
        standard = (state - state.mean(1, keepdims=True)) / state.std(1, keepdims=True)
        return standard * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    def plainly(tokens):
        rows = {"word": tokens, "position": range(len(tokens)), "token_type": [0]}
        parts = (weights[f"embeddings.{name}_embeddings.weight"][rows[name]] for name in rows)
        state, heads = normalise(sum(parts).astype(float), "embeddings"), []
        projected = (linear(state, f"attention.self.{name}") for name in ("query", "key", "value"))
        for query, key, value in zip(*(np.hsplit(each, HEADS) for each in projected), strict=True):
            attention = np.exp(query @ key.T / math.sqrt(WIDTH / HEADS))
            heads.append(attention / attention.sum(1, keepdims=True) @ value)
        state += linear(np.hstack(heads), "attention.output.dense")
        state = normalise(state, "encoder.layer.0.attention.output")
        inner = linear(state, "intermediate.dense")
        state += linear(inner * (1 + np.vectorize(math.erf)(inner / 2**0.5)) / 2, "output.dense")
        return normalise(state, "encoder.layer.0.output").mean(0)

    batch = np.array([[2, 6, 7, 9, 3], [2, 11, 5, 10, 3]])
    found = Bert(tmp_path / "teacher").encode(batch)
    np.testing.assert_allclose(found, [plainly(tokens) for tokens in batch], atol=2e-3)


def test_the_standard_library_has_enough_prose_to_teach_with():
    assert len(programming_sentences()) > distillation.TAUGHT_SENTENCES
