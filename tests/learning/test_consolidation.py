import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from elf.learning.consolidation.answers import read_answer
from elf.learning.duplicates import are_duplicates

pytestmark = pytest.mark.slow

FACT = "The ledger service must be running before the invoice tests."
MEMORY = {
    "type": "procedural",
    "text": FACT,
    "tags": ["billing"],
    "paths": ["billing/**", "/etc/*", "**"],
    "cues": ["why is the connection refused in accounting"],
}
ANSWER = json.dumps({"memories": [MEMORY]})


def work(engine, session, command="make invoices"):
    engine.ask("after_tool", session, tool="bash", command=command, exit=0)


def job(engine, session):
    return engine.ask("compacting", session).get("job")


def memories(project):
    return project.json("learn", "list", "memory")


@pytest.fixture
def engine(project):
    """Only a resident engine hands out jobs."""
    return project.serve()


@pytest.fixture
def endpoint(project):
    """A model's API on the loopback interface. Give it `replies`, and read its `requests`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.requests.append((self.path, self.headers, body))
            status, reply = server.replies.pop(0)
            self.send_response(status)
            self.send_header("Location", f"{server.url}/elsewhere")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *arguments):
            pass

    def configure(**llm):
        settings = {"llm": {"url": server.url, "model": "small", **llm}}
        project.global_entry("config.yaml", json.dumps(settings))

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.requests, server.replies, server.configure = [], [], configure
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def openai(text):
    return 200, {"choices": [{"message": {"content": text}}]}


def test_a_compaction_yields_a_memory_that_later_sessions_find(project, engine):
    assert job(engine, "s1") is None
    work(engine, "s1")
    assert "make invoices" in job(engine, "s1")
    engine.ask("consolidated", "s1", text=ANSWER)
    assert job(engine, "s1") is None

    [memory] = memories(project)
    assert (memory["type"], memory["tags"], memory["paths"]) == (
        "procedural",
        ["billing"],
        ["billing/**"],
    )
    context = engine.ask("prompt", "s2", text="connection refused in accounting, why?")["context"]
    assert FACT in context
    assert "accounting" not in context
    assert FACT in engine.ask("after_tool", "s3", tool="read", paths=["billing/a.py"])["context"]
    assert project.git("status", "--porcelain") == ""


def test_a_fact_met_again_gains_confidence_but_an_answer_sent_twice_does_not(project, engine):
    reworded = "Ledger service must be running before invoice tests"
    confidences = []
    for session, text in (("s1", FACT), ("s2", reworded)):
        work(engine, session)
        assert (FACT in job(engine, session)) == (session == "s2")
        for _ in range(2):
            engine.ask("consolidated", session, text=json.dumps([{"text": text}] * 2))
            confidences += [memory["confidence"] for memory in memories(project)]
    assert confidences == [0.5, 0.5, 0.667, 0.667]


def test_a_bad_or_missing_answer_is_tried_again_and_a_late_one_is_kept(project, engine):
    work(engine, "s1", "make first")
    engine.ask("consolidated", "s1", text=job(engine, "s1"))  # a host may echo the job
    work(engine, "s2", "make second")
    assert "make first" in job(engine, "s2")
    again = job(engine, "s2")
    assert "make second" in again
    assert "make first" in again

    work(engine, "s2", "make third")
    engine.ask("consolidated", "s2", text=ANSWER)
    assert len(memories(project)) == 1
    rest = job(engine, "s2")
    assert "make third" in rest
    assert "make second" not in rest


def test_a_late_answer_does_not_stand_for_a_newer_job(engine):
    work(engine, "s1", "make first")
    job(engine, "s1")
    work(engine, "s1", "make second")
    assert "make second" in job(engine, "s1")
    engine.ask("consolidated", "s1", text=ANSWER)
    rest = job(engine, "s1")
    assert "make second" in rest
    assert "make first" not in rest


def test_another_session_takes_over_a_job_only_after_its_deadline(agent, monkeypatch):
    agent.works("make first")
    assert agent.learner.consolidation_job("s1", agent.settings)
    assert agent.learner.consolidation_job("s2", agent.settings) is None
    later = time.time() + 600
    monkeypatch.setattr(time, "time", lambda: later)
    taken = agent.learner.consolidation_job("s2", agent.settings)
    assert taken["observations"] == ["bash ok: make first"]


def test_one_setting_turns_it_off(project, engine):
    project.entry("config.yaml", "consolidate: false")
    work(engine, "s1")
    assert job(engine, "s1") is None
    assert "`consolidate` setting is off" in project.elf("consolidate").stderr


def test_an_answer_is_redacted(agent):
    answer = [{"text": "Log in with TOKEN=abc123x.", "cues": ["<private>abc123x"]}]
    agent.learner.consolidated("s1", json.dumps(answer), agent.settings)
    assert len(agent.learned("memory")) == 1
    assert b"abc123x" not in agent.written()


@pytest.mark.parametrize(
    "answer",
    [
        ANSWER,
        f"Here [as asked] it is:\n```json\n{ANSWER}\n```\nDone.",
        '<think>{"memories": [{"text": "no"}]}</think>' + json.dumps([MEMORY]),
        json.dumps(MEMORY) + "\n" + json.dumps({"text": 3}),
        json.dumps({"procedural": [FACT], "semantic": []}),
        json.dumps({"memories": [None, {"content": FACT, "type": "Procedural", "tags": 5}]}),
    ],
)
def test_an_answer_is_read_however_it_is_wrapped(answer):
    assert [(memory.text, memory.type) for memory in read_answer(answer)] == [(FACT, "procedural")]


@pytest.mark.parametrize(
    "answer",
    ["", "Sorry, I cannot.", "- [] to do", '{"error": "busy"}', "[1]", "[" * 5000, ANSWER[:-9]],
)
def test_anything_else_is_no_answer(answer):
    assert read_answer(answer) is None


def test_an_empty_list_is_an_answer():
    assert read_answer('{"memories": []}') == read_answer("```json\n[]\n```") == []


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("The tests need Postgres running.", "Tests need a running Postgres", True),
        ("Run migrations with make migrate.", "Run database migrations with `make migrate`.", True),
        ("The API listens on port 8080.", "The API listens on port 9090.", False),
        ("Deploys use two slots in staging.", "In staging, deploys use two slots", True),
        ("Run the linter before you commit.", "Run the linter after you commit.", False),
        ("Turn the cache on in tests.", "Turn the cache off in tests.", False),
        ("Keep uploads under 5 MB.", "Keep uploads over 5 MB.", False),
        ("The worker calls the scheduler.", "The scheduler calls the worker.", False),
        ("Billing depends on the order queue.", "The order queue depends on billing.", False),
        ("Deploy on Fridays.", "Never deploy on Fridays.", False),
        ("Use pnpm instead of npm.", "Use npm instead of pnpm.", False),
        ("Tests need Postgres.", "Tests need Postgres, Redis, Kafka and a mail server.", False),
    ],
)
def test_twins(one, other, expected):
    assert are_duplicates(one, other) is expected


def test_consolidate_asks_an_openai_endpoint_and_picks_up_no_key(
    agent, project, endpoint, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "not-for-elf")
    endpoint.configure()
    agent.works("TOKEN=abc123x make invoices")
    endpoint.replies.append(openai(ANSWER))
    assert [memory["text"] for memory in project.json("consolidate")["added"]] == [FACT]
    assert project.json("consolidate")["requests"] == 0
    [(path, headers, body)] = endpoint.requests
    assert (path, headers["Authorization"], body["model"]) == (
        "/v1/chat/completions",
        None,
        "small",
    )
    assert "TOKEN=[REDACTED] make invoices" in body["messages"][0]["content"]


def test_consolidate_asks_an_anthropic_endpoint_with_the_named_key(
    agent, project, endpoint, monkeypatch
):
    endpoint.configure(api="anthropic", key_env="MY_KEY")
    agent.works("make invoices")
    assert "MY_KEY" in project.elf("consolidate").stderr
    monkeypatch.setenv("MY_KEY", "made-up")
    endpoint.replies.append((200, {"content": [{"type": "thinking"}, {"text": ANSWER}]}))
    assert FACT in project.elf("consolidate").stdout
    [(path, headers, body)] = endpoint.requests
    assert (path, headers["x-api-key"]) == ("/v1/messages", "made-up")
    assert headers["anthropic-version"]
    assert body["max_tokens"]


@pytest.mark.parametrize(
    ("reply", "complaint"),
    [
        ((401, {"error": "made-up is wrong"}), "401"),
        ((302, {}), "302"),
        ((200, ["odd"]), "did not answer as"),
        (openai(None), "did not answer as"),
        (openai("I cannot."), "Nothing was lost"),
    ],
)
def test_a_failing_endpoint_loses_nothing(agent, project, endpoint, monkeypatch, reply, complaint):
    monkeypatch.setenv("MY_KEY", "made-up")
    endpoint.configure(key_env="MY_KEY")
    agent.works("make invoices")
    endpoint.replies += [reply, openai(ANSWER)]
    failed = project.elf("consolidate")
    assert (failed.exit_code, len(endpoint.requests)) == (1, 1)
    assert complaint in failed.stderr
    assert "made-up" not in failed.stderr
    assert len(project.json("consolidate")["added"]) == 1


def test_a_busy_endpoint_is_asked_again(agent, project, endpoint, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    endpoint.configure(api="openai")
    endpoint.replies += [(429, {}), (529, {}), openai(ANSWER)]
    agent.works("make invoices")
    assert project.elf("consolidate").exit_code == 0
    assert [each["text"] for each in memories(project)] == [FACT]
    assert [wait for wait in waits if wait >= 1] == [1, 4]
    assert endpoint.requests[0][1]["User-Agent"].startswith("elf/")


@pytest.mark.parametrize(
    ("api", "reply", "complaint"),
    [
        ("anthropic", {"content": [{"text": ANSWER}], "stop_reason": "max_tokens"}, "cut off"),
        ("anthropic", {"content": [], "stop_reason": "refusal"}, "refused"),
        ("openai", {"choices": [{"message": {"content": None, "refusal": "No."}}]}, "refused"),
        ("openai", {"choices": [{"message": {}, "finish_reason": "length"}]}, "cut off"),
    ],
)
def test_a_refused_or_cut_answer_is_reported(agent, project, endpoint, api, reply, complaint):
    endpoint.configure(api=api)
    endpoint.replies.append((200, reply))
    agent.works("make invoices")
    assert complaint in project.elf("consolidate").stderr
    assert memories(project) == []


def test_a_project_cannot_choose_the_endpoint(agent, project, endpoint):
    project.entry("config.yaml", json.dumps({"llm": {"url": endpoint.url, "model": "small"}}))
    agent.works("make invoices")
    assert "No endpoint is configured" in project.elf("consolidate").stderr
    assert endpoint.requests == []
