"""Whatever goes wrong, the turn goes on, guards hold, and the person is told."""

import json
import os
import resource
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from elf.runtime.memories import Memories
from tests.support.project import ELF, Project, ids, write

pytestmark = pytest.mark.slow

ASKS_UPS = "what does UPS error 120202 mean?"


@pytest.fixture(autouse=True)
def team(project):
    project.entry("rules/money.yaml", "text: Store cents 💶.")
    project.entry("memories/ups.yaml", "text: UPS error 120202 means a bad number.")
    project.entry("guards/deploy.yaml", "text: Deploys go through CI.\nwhen: {command: fly deploy}")


def a_turn(ask):
    """Check that the rule arrives and the guard holds. Gives what was recalled, and the notices."""
    replies = [
        ask("system"),
        ask("before_tool", call="1", tool="bash", command="fly deploy"),
        ask("prompt", text=ASKS_UPS),
        ask("after_tool", call="2", tool="bash", command="make", exit=2, output="No rule"),
        ask("idle"),
    ]
    assert "Store cents 💶." in replies[0]["context"]
    assert replies[1]["decision"] == "block"
    assert not any("error" in reply for reply in replies)
    return ids(replies[2]), "\n".join(n for reply in replies for n in reply.get("notices", ()))


def limited(project, requests, limit, value):
    """Serve these requests under a resource limit."""

    def restrict():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(limit, (value, value))

    lines = "".join(json.dumps({"id": n, **each}) + "\n" for n, each in enumerate(requests))
    done = subprocess.run(
        [*ELF, "serve"], cwd=project.root, input=lines, text=True, capture_output=True,
        preexec_fn=restrict, timeout=120,
    )  # fmt: skip
    assert done.returncode == 0, done.stderr
    return sorted(map(json.loads, done.stdout.splitlines()), key=lambda reply: reply["id"])


def test_a_home_that_cannot_be_written_costs_only_what_would_be_kept(project, tmp_path):
    blocked = write(tmp_path / "file", "") / "home"  # even root cannot make a folder in a file
    server = project.serve(env={"ELF_HOME": str(blocked)})
    recalled, notices = a_turn(server.ask)
    assert recalled == ["memories/ups"]
    assert "cannot write" in notices
    assert ids(server.ask("prompt", text=ASKS_UPS)) == []
    assert (
        "nothing was kept"
        in server.ask("agent_tool", name="mem_save", args={"text": "A fact"})["text"]
    )


@pytest.mark.parametrize("room", [0, 40_000], ids=["from the start", "midway"])
def test_on_a_full_disk_rules_and_guards_hold_and_the_person_is_told(project, room):
    requests = [
        {"event": "system"},
        {"event": "before_tool", "tool": "bash", "command": "fly deploy"},
        {"event": "prompt", "text": ASKS_UPS},
    ]
    system, guard, prompt = replies = limited(project, requests, resource.RLIMIT_FSIZE, room)
    assert "Store cents" in system["context"]
    assert guard["decision"] == "block"
    assert "context" in prompt
    assert any(reply.get("notices") for reply in replies)
    assert a_turn(project.serve().ask)[0] == ["memories/ups"]


def test_a_corrupt_journal_is_set_aside_and_never_deleted(project, engine):
    garbage = b"not a database" * 1000
    journal = write(project.workspace.home.journal, garbage)
    recalled, notices = a_turn(engine.ask)
    [kept] = journal.parent.glob("journal.db.damaged-*[0-9]")
    assert kept.read_bytes() == garbage
    assert recalled == ["memories/ups"]
    assert kept.name in notices
    assert ids(engine.ask("prompt", text=ASKS_UPS)) == []


@pytest.mark.parametrize("mode", ["NORMAL", "EXCLUSIVE"])
def test_with_the_journal_locked_guards_answer_and_records_arrive_later(project, mode):
    project.run("serve", input='{"event": "idle"}')
    with closing(sqlite3.connect(project.workspace.home.journal, isolation_level=None)) as holder:
        holder.execute(f"PRAGMA locking_mode = {mode}")
        holder.execute("BEGIN EXCLUSIVE")
        server = project.serve()
        recalled, notices = a_turn(server.ask)
        assert ids(server.ask("prompt", text=ASKS_UPS)) == []
    assert recalled == ["memories/ups"]
    assert "locked" in notices
    assert server.close() == 0
    assert ASKS_UPS in project.elf("log", "--json").stdout


def test_a_bug_in_recall_costs_that_alone_and_is_logged(project, engine, monkeypatch):
    monkeypatch.setattr(Memories, "for_prompt", lambda *_: 1 / 0)
    recalled, notices = a_turn(engine.ask)
    assert recalled == []
    assert "ELF recalled nothing: ZeroDivisionError" in notices
    assert "Traceback" in project.workspace.home.log.read_text()


def test_a_locale_without_unicode_and_spaces_in_paths_change_nothing(project, tmp_path):
    moved = Project(project.root.rename(tmp_path / "my prøject (copy) #1?"))
    moved.entry("rules/größe.yaml", b"\xef\xbb\xbftext: Gr\xc3\xb6\xc3\x9fe.\r\n")
    moved.entry("memories/größe.yaml", "text: Die Größe steht in Zoll.")
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    env["ELF_HOME"] = str(tmp_path / "my höme")
    server = moved.serve(env=env)
    assert a_turn(server.ask) == (["memories/ups"], "")
    assert "Größe." in server.ask("system")["context"]
    assert "memories/größe" in server.ask("prompt", text="Wo steht die Größe in Zoll?")["context"]
    assert server.close() == 0
    for command in (["list"], ["check"], ["context", ASKS_UPS]):
        done = moved.run(*command, env=env)
        assert (done.returncode, done.stderr) == (0, "")


def test_a_file_whose_name_is_not_utf8_still_counts(project, engine):
    project.entry(os.fsdecode(b"memories/caf\xe9.yaml"), "text: The osprey flag is new.")
    assert "osprey flag" in engine.ask("prompt", text="is the osprey flag new?")["context"]


def test_huge_input_is_answered_under_a_memory_cap(project):
    project.entry("memories/huge.yaml", "text: " + "x " * 4_000_000)
    project.entry("memories/deep.yaml", "text: " + "[" * 100_000)
    aliases = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
    project.entry("memories/laughs.yaml", f"a0: &a0 [x]\n{aliases}")
    filler = "lorem ipsum dolor " * 600_000
    requests = [
        {"event": "prompt", "text": f"{ASKS_UPS} {filler}"},
        {"event": "before_tool", "tool": "bash", "command": f"echo {filler}; fly deploy"},
        {"event": "after_tool", "tool": "bash", "command": "make", "exit": 1, "output": filler},
    ]
    replies = limited(project, requests, resource.RLIMIT_AS, 1 << 30)
    notices = "\n".join(notice for reply in replies for notice in reply.get("notices", ()))
    assert replies[1]["decision"] == "block"
    assert all(f"memories/{name}.yaml" in notices for name in ("huge", "deep", "laughs"))
    assert not project.workspace.home.log.exists()


def test_a_pipe_or_a_dead_link_among_the_entries_is_named_and_skipped(project, engine):
    os.mkfifo(project.workspace.entries / "rules/pipe.yaml")
    (project.workspace.entries / "rules/link.yaml").symlink_to("nowhere")
    _, notices = a_turn(engine.ask)
    assert "rules/pipe.yaml" in notices
    assert "rules/link.yaml" in notices


def test_a_folder_that_may_not_be_listed_is_named(project, engine, monkeypatch):
    def scandir(path):  # root may read anything, whatever its mode
        if path == str(closed):
            raise PermissionError(path)
        return real(path)

    closed, real = project.workspace.entries / "guards/db", os.scandir
    closed.mkdir()
    monkeypatch.setattr(os, "scandir", scandir)
    assert "guards/db:1: The file cannot be read: it is a folder" in a_turn(engine.ask)[1]


def test_a_kill_during_a_write_leaves_the_old_file_and_nothing_that_counts(project):
    path = project.workspace.entries / "rules/money.yaml"
    before = path.read_bytes()
    script = f"""if True:
        import os, pathlib
        from elf.workspace.files import write_atomically
        os.fsync = lambda _: os.kill(os.getpid(), 9)
        write_atomically(pathlib.Path({str(path)!r}), b"text: [")
    """
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert path.read_bytes() == before
    assert project.json("check") == {"ok": True, "problems": []}


def test_hooks_leave_the_repository_untouched(project, engine):
    project.commit()
    project.write("staged.py", "1")
    project.git("add", "staged.py")
    project.write("staged.py", "2")

    def files():
        return {path: path.read_bytes() for path in project.root.rglob("*") if path.is_file()}

    before = files()
    for _ in range(40):
        a_turn(engine.ask)
    assert files() == before
    project.git("fsck")
