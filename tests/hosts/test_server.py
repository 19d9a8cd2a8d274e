import json
import subprocess
import sys

import pytest

from elf.serve.stdio import MAX_LINE_BYTES
from elf.store.observations import Observations
from elf.store.opening import open_journal
from tests.support.project import ids

pytestmark = pytest.mark.slow


def test_hello_gives_the_versions_and_unknown_fields_are_ignored(project):
    reply = project.serve().ask("hello", protocol=7, host="newer", colour="green")
    assert reply == {"id": 1, "protocol": 1, "version": project.elf("--version").stdout.split()[1]}


def test_the_engine_itself_answers_what_is_no_request(engine):
    assert "JSON object" in engine.engine.handle(None)["error"]


@pytest.mark.parametrize(("command", "stored_first"), [("ls", 0), ("git reset --hard", 1)])
def test_only_an_allowed_call_is_recorded_after_its_reply(project, engine, command, stored_first):
    request = {"event": "before_tool", "tool": "bash", "command": command}
    with open_journal(project.workspace) as journal:
        log, counts = Observations(journal, project.workspace.key), []
        engine.engine.respond(request, lambda _: counts.append(len(log.latest(None))))
        assert (counts, len(log.latest(None))) == ([stored_first], 1)


def test_a_bad_request_gets_an_error_and_the_server_goes_on(project):
    server = project.serve()
    for line, id, message in [
        (b"not json", None, "not JSON"),
        (b'{"id": 4, "event": ', 4, "not JSON"),
        (b"[" * 100_000, None, "not JSON"),
        (b"[1]", None, "JSON object"),
        (b'{"id": "a", "event": "dance"}', "a", "Unknown event"),
        (b'{"id": 5, "event": ["prompt"]}', 5, "Unknown event"),
        (b'{"id": 6, "event": "prompt"}', 6, "needs `text`"),
        (b'{"id": 7, "event": "prompt", "text": 3}', 7, "`text` must be text"),
        (b'{"id": 8, "event": "after_tool", "tool": "x", "exit": NaN}', 8, "must be a number"),
    ]:
        server.send_line(line)
        reply = server.receive()
        assert reply["id"] == id
        assert message in reply["error"]
    assert server.ask("system")["context"] == ""


def test_half_a_surrogate_pair_or_a_bad_byte_does_not_let_a_command_through(project):
    server = project.serve()
    reply = server.ask("before_tool", tool="bash", command="git reset --hard # \ud83d")
    assert reply["decision"] == "block"
    server.send_line(
        b'{"event": "before_tool", "tool": "bash", "command": "git stash clear # \xff"}'
    )
    assert server.receive()["decision"] == "block"


def test_an_oversized_request_is_refused_and_its_command_blocked(project):
    server = project.serve()
    request = {"event": "before_tool", "tool": "bash", "command": "x" * MAX_LINE_BYTES, "id": 9}
    server.send_line(json.dumps(request).encode())
    reply = server.receive()
    assert (reply["id"], reply["decision"]) == (9, "block")
    assert server.ask("before_tool", tool="bash", command="ls")["decision"] == "allow"


def test_at_the_end_of_input_every_request_has_had_one_line_and_nothing_else(project):
    project.entry("memories/ups.yaml", "text: UPS error 120202 means a bad number.")
    requests = [
        {"id": n, "event": event, "session": str(n), "text": "UPS error 120202", "tool": "bash"}
        for n, event in enumerate(["prompt", "before_tool", "after_tool", "system", "idle"] * 10)
    ]
    done = project.run("serve", input="\n".join(map(json.dumps, requests)))
    replies = sorted(map(json.loads, done.stdout.splitlines()), key=lambda reply: reply["id"])
    assert [reply["id"] for reply in replies] == list(range(50))
    assert all(ids(reply) == ["memories/ups"] for reply in replies[::5])
    assert (done.returncode, done.stderr) == (0, "")


def test_options_and_the_project_arrive_as_flags(project, tmp_path):
    project.entry("rules/a.yaml", "text: A rule.")
    project.entry("rules/b.yaml", "text: Another.")
    project.write("src/deep/file")
    options = json.dumps({"disable": ["rules/b"], "maxChars": 900})
    server = project.serve("--project", str(project.root / "src/deep"), "--options", options)
    assert ids(server.ask("system")) == ["rules/a"]


@pytest.mark.parametrize("arguments", [["--options", "{"], ["--project", "nope"], ["--what"]])
def test_bad_flags_are_a_usage_error(project, arguments):
    done = project.run("serve", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert "Traceback" not in done.stderr


def test_a_guards_answer_imports_nothing_heavy_once_the_cache_is_warm(project):
    project.entry("guards/a.yaml", "text: No.\nwhen: {command: fly deploy}")
    project.commit()
    request = json.dumps(
        {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}}
    )
    for _ in range(2):
        done = project.run("hook", "claude", input=request, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "sqlite3" in imported
    assert imported.isdisjoint({"click", "pydantic", "ruamel.yaml", "pygit2", "jinja2", "numpy"})


def test_what_a_library_prints_never_reaches_the_replies(project):
    script = """if True:
        import os, elf.cli, elf.runtime.engine
        real = elf.runtime.engine.parse_event
        elf.runtime.engine.parse_event = lambda request: os.write(1, b"noise") and real(request)
        elf.cli.main()
    """
    done = subprocess.run(
        [sys.executable, "-c", script, "serve", "--project", str(project.root)],
        input=b'{"id": 1, "event": "compacted"}',
        capture_output=True,
    )
    assert json.loads(done.stdout) == {"id": 1}
    assert b"noise" in done.stderr
