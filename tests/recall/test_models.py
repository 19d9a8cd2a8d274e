"""Fetching models from a hub on the loopback interface."""

import hashlib
import os
import re
import shutil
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
from elf.recall import locations, models
from elf.recall.locations import RERANKER, REVISIONS, STAND_IN
from elf.recall.models import load_model, model_status, pull_model, start_download
from elf.workspace.home import Home

pytestmark = pytest.mark.slow

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", ".", "a", "the", "file", "is", "open", "value", "not"]
WIDTH = 8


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

    def add_reranker(self, model):
        shutil.copytree(model.with_name(RERANKER.replace("/", "--")), self.folder / RERANKER)


class HubRequest(BaseHTTPRequestHandler):
    def do_HEAD(self):
        file = self.server.folder / re.sub(r"/resolve/\w+", "", self.path[1:])
        data = file.read_bytes() if file.is_file() else b""
        self.send_response(200 if data else 403)
        self.send_header("Content-Length", str(len(data)))
        self.send_header("ETag", hashlib.sha1(data).hexdigest())
        self.send_header("X-Repo-Commit", "0" * 40)
        self.end_headers()
        return data

    def do_GET(self):
        if self.path.endswith((".safetensors", ".onnx")):
            self.server.downloads.append(self.path)
            self.server.open.wait(60)
        self.wfile.write(self.do_HEAD())

    def log_message(self, *args):
        pass


def small_tokenizer():
    return BertWordPieceTokenizer({word: number for number, word in enumerate(WORDS)})


def write_bert(folder):
    folder.mkdir(parents=True)
    table = np.random.default_rng(0).normal(size=(len(WORDS), WIDTH)).astype("float32")
    save_file({"embeddings.word_embeddings.weight": table}, folder / "model.safetensors")
    (folder / "config.json").write_text("{}")
    small_tokenizer().save(str(folder / "tokenizer.json"))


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


def test_a_stand_in_is_built_until_the_default_can_be_reached(hub, place):
    write_bert(hub.folder / STAND_IN)
    status = pull_model(place, Settings())
    assert status.state == "stand-in"
    assert DEFAULT_MODEL in status.note
    assert STAND_IN in status.note
    vector = load_model(place, Settings()).encoder.encode(["open the file"])
    assert np.linalg.norm(vector) == pytest.approx(1)
    assert pull_model(place, Settings()) == status
    assert REVISIONS[STAND_IN] in hub.downloads[0]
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
    write_bert(hub.folder / STAND_IN)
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
    files = sorted(folder.iterdir())
    assert pull_model(place, Settings(model=str(folder), offline=True)).path == folder
    assert sorted(folder.iterdir()) == files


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


def test_an_older_stand_in_works_until_the_one_that_every_teammate_has_replaces_it(
    hub, place, tmp_path, monkeypatch
):
    write_bert(hub.folder / STAND_IN)
    folder = locations.download_folder(place, STAND_IN)
    shutil.copytree(hub.add_static("trained/here"), folder)
    assert load_model(place, Settings())
    assert DEFAULT_MODEL in models.missing_models(place, Settings())
    assert pull_model(place, Settings()).path == folder
    assert DEFAULT_MODEL not in models.missing_models(place, Settings())
    monkeypatch.setenv("ELF_HOME", str(tmp_path / "teammate"))
    theirs = pull_model(Home.find(), Settings()).path / "model.safetensors"
    assert theirs != folder / theirs.name
    assert theirs.read_bytes() == (folder / theirs.name).read_bytes()


def test_the_second_stage_is_fetched_with_the_model_at_its_revision(model, hub, place, monkeypatch):
    monkeypatch.setattr("elf.recall.everyday.everyday_prompts", lambda: ["a", "b c", "d e f"])
    hub.add_static(DEFAULT_MODEL)
    lacking = pull_model(place, Settings())
    assert (lacking.state, lacking.lacks_reranker) == ("ready", True)
    assert "HTTP 403" in lacking.note
    hub.add_reranker(model)
    status = pull_model(place, Settings())
    assert (status.reranker.parent, status.lacks_reranker) == (place.models, False)
    assert REVISIONS[RERANKER] in hub.downloads[-1]
    assert models.missing_models(place, Settings()) == []

    (status.reranker / "tokenizer.json").write_text("{")
    assert load_model(place, Settings()).reranker is None
    assert "cannot be loaded" in model_status(place, Settings()).note
    assert pull_model(place, Settings()) == status


@pytest.mark.parametrize(
    ("settings", "reason"),
    [({"rerank": False}, "`rerank`"), ({"threshold": 0.7}, "`threshold`"), ({}, "onnxruntime")],
)
def test_a_second_stage_that_would_not_be_used_is_not_fetched(
    hub, place, monkeypatch, settings, reason
):
    if not settings:
        monkeypatch.setattr(models, "find_spec", lambda name: None)
    hub.add_static(DEFAULT_MODEL)
    status = pull_model(place, Settings(**settings))
    assert reason in status.note
    assert not status.lacks_reranker
    assert not locations.attempt_file(place, RERANKER).exists()
    assert not start_download(place, Settings(**settings))
