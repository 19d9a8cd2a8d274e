import json
import os
import shutil
import subprocess
import sys

import pytest

from elf.model.settings import Settings
from elf.recall.ranking import SHORTLIST, Recall
from elf.recall.reranker import Reranker
from tests.support.labelled import DATA, Labelled
from tests.support.project import ids

pytestmark = pytest.mark.slow

PLATFORM = Labelled(DATA / "recall-mlplatform")
UPS = "text: UPS error 120202 means that the ship-to number is invalid."


@pytest.fixture
def embedded(monkeypatch):
    """The texts that the second stage has encoded."""
    texts, embed = [], Reranker.embed
    monkeypatch.setattr(
        Reranker, "embed", lambda self, text, *more: texts.append(text) or embed(self, text, *more)
    )
    return texts


def test_a_prompt_embeds_only_its_shortlist_and_quiet_moments_the_rest(
    index_of, two_stages, embedded
):
    index = index_of(dict(list(PLATFORM.cued.items())[:50]), two_stages)
    recall, prompt = Recall([index], two_stages), "my pipeline vanished from the Airflow page"
    first = recall.recall(prompt, Settings())
    assert SHORTLIST < len(embedded) < SHORTLIST + 5
    list(index.embed_for_reranker())
    assert len(embedded) == 1 + 50
    assert recall.recall(prompt, Settings()) == first
    assert len(embedded) == 2 + 50


def test_a_request_is_heard_among_chatter(index_of, two_stages):
    prompt = (
        "Morning, and thanks for sorting out the slides yesterday, everybody liked them. "
        "I have to collect my car from the garage at three, so I may be slow to answer. "
        "Can I bring my puppy to work? Also, sorry about the typos, this keyboard is new."
    )
    texts = {"pets": "Dogs are welcome in the office.", "money": "Store money as integer cents."}
    recalled = Recall([index_of(texts, two_stages)], two_stages).recall(prompt, Settings())
    assert [hit.id for hit in recalled.hits] == ["pets"]


@pytest.mark.parametrize(
    ("prompt", "settings"),
    [
        ("what about the nightly job", {"threshold": 0.3}),
        ("what about the nightly job", {"rerank": False}),
        ("Warum ist der Job in der Nacht nicht gelaufen", {}),
        ("为什么每天晚上的 Airflow 任务没有运行", {}),
    ],
    ids=["threshold", "off", "German", "Chinese"],
)
def test_the_static_model_decides_as_if_there_were_no_second_stage(
    index_of, two_stages, embedder, embedded, prompt, settings
):
    texts = dict(list(PLATFORM.memories.items())[:15])
    both, one = (Recall([index_of(texts, each)], each) for each in (two_stages, embedder))
    assert both.recall(prompt, Settings(**settings)) == one.recall(prompt, Settings(**settings))
    assert embedded == []


def test_a_damaged_second_stage_is_reported_and_recall_goes_on(project, model, engine):
    folder = project.workspace.home.models / "Xenova--all-MiniLM-L6-v2"
    folder.mkdir(parents=True)
    shutil.copy(model / "tokenizer.json", folder)
    project.entry("memories/ups.yaml", UPS)
    reply = engine.ask("prompt", text="what is UPS error 120202?")
    assert ids(reply) == ["memories/ups"]
    assert "cannot be loaded" in reply["notices"][0]


def test_only_a_prompt_loads_it_and_it_writes_nothing_in_the_home_folder(project, model, tmp_path):
    project.entry("memories/ups.yaml", UPS)
    (home := tmp_path / "empty").mkdir()
    script = """if True:
        import json, sys
        from elf import Engine
        from elf.workspace.project import Workspace
        with Engine(Workspace.find(None)) as engine:
            for fields in json.loads(sys.argv[1]):
                engine.handle({"session": "s", **fields})
                print("numpy" in sys.modules, "onnxruntime" in sys.modules)
    """
    events = [
        {"event": "before_tool", "tool": "bash", "command": "git status"},
        {"event": "prompt", "text": "what is UPS error 120202?"},
    ]
    # onnxruntime keeps quiet by itself on a build server, so only these variables are passed.
    kept = {k: v for k, v in os.environ.items() if k.startswith(("ELF_", "PATH", "SYSTEMROOT"))}
    run = subprocess.run(
        [sys.executable, "-c", script, json.dumps(events)],
        env={**kept, "HOME": str(home), "USERPROFILE": str(home)},
        cwd=project.root,
        capture_output=True,
        text=True,
    )
    assert (run.stdout, run.stderr) == ("False False\nTrue True\n", "")
    assert list(home.iterdir()) == []
