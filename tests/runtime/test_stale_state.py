"""A running engine shares its files with people and other processes, and keeps up with them."""

import os
import shutil
import sqlite3
import time
from contextlib import closing

import psutil
import pytest
from filelock import FileLock

from elf.compiler import parse
from elf.compiler.build import Build
from elf.compiler.memories.watch import SMALL_STORE
from elf.runtime import recorder
from elf.runtime.delivery import Delivery
from elf.store.cache import Cache
from tests.support.project import Project, ids

pytestmark = pytest.mark.slow

ASKS_UPS = "what does UPS error 120202 mean?"


@pytest.fixture(autouse=True)
def team(project):
    project.entry("rules/money.yaml", "text: Store cents.")
    project.entry("memories/ups.yaml", "text: UPS error 120202 means a bad number.")
    project.entry("guards/deploy.yaml", "text: Deploys go through CI.\nwhen: {command: fly deploy}")


def deploy(engine, **fields):
    return engine.ask("before_tool", tool="bash", command="fly deploy", **fields)


def notices(reply):
    return "\n".join(reply.get("notices", ()))


def fill(project, text):
    for number in range(SMALL_STORE + 50):
        project.entry(f"memories/m{number}.yaml", f"text: Error E{number:05} comes from {text}.")


@pytest.mark.parametrize(
    "remove", [os.unlink, lambda path: shutil.rmtree(path.parent)], ids=["file", "folder"]
)
def test_after_the_journal_is_deleted_engine_and_commands_share_the_new_one(project, remove):
    server = project.serve()
    server.ask("prompt", text=ASKS_UPS)
    assert deploy(server)["decision"] == "block"
    remove(project.workspace.home.journal)
    assert project.elf("mute", "guards/deploy", "--for", "1h").exit_code == 0
    assert deploy(server) == {"id": 3, "decision": "allow"}
    server.ask("prompt", text="words after the deletion")
    assert "words after the deletion" in project.elf("log", "--json").stdout


@pytest.mark.parametrize("version", [0, 1, 99])
def test_another_programs_database_is_treated_as_damage(project, engine, version):
    journal = project.workspace.home.journal
    for path in (journal, Cache(project.workspace).path):
        path.parent.mkdir(parents=True)
        with closing(sqlite3.connect(path)) as other:
            other.executescript(f"CREATE TABLE sent (theirs); PRAGMA user_version = {version}")
    reply = engine.ask("prompt", text=ASKS_UPS)
    assert ids(reply) == ["memories/ups"]
    [kept] = journal.parent.glob("journal.db.damaged-*[0-9]")
    assert [kept.name in notice for notice in reply["notices"]] == [True]
    assert ids(engine.ask("prompt", text=ASKS_UPS)) == []


def test_a_cache_that_is_deleted_again_and_again_leaves_no_file_open(project, engine):
    open_files = []
    for _ in range(6):
        assert ids(engine.ask("search", query="120202")) == ["memories/ups"]
        open_files.append(psutil.Process().num_fds())
        shutil.rmtree(project.workspace.home.cache)
    assert open_files[-1] <= open_files[0]


def test_a_failing_compile_leaves_the_last_rules_and_guards_in_force(project, engine, monkeypatch):
    rules = engine.ask("system")["context"]
    with monkeypatch.context() as faulty:
        faulty.setattr(Build, "run", lambda *_: 1 / 0)
        project.entry("rules/new.yaml", "text: A new rule.")
        project.entry("guards/new.yaml", "text: New.\nwhen: {command: new}")  # what a call checks
        reply = deploy(engine)
        assert reply["decision"] == "block"
        assert "ZeroDivisionError" in notices(reply)
        faulty.setattr(Delivery, "rules", lambda *_: 1 / 0)
        assert engine.ask("system")["context"] == rules
    assert "A new rule." in engine.ask("system")["context"]


def test_a_file_that_breaks_the_reader_costs_only_itself(engine, monkeypatch):
    real = parse.parse_entries

    def faulty(data, **where):
        return 1 / 0 if where["name"] == "rules/money.yaml" else real(data, **where)

    monkeypatch.setattr(parse, "parse_entries", faulty)
    reply = deploy(engine)
    assert reply["decision"] == "block"
    assert "rules/money.yaml" in notices(reply)


def test_a_host_that_numbers_its_calls_is_guarded_too(engine):
    assert deploy(engine, session=1, call=2)["decision"] == "block"


def test_arguments_nested_too_deep_get_an_error(engine):
    tags = []
    for _ in range(5000):
        tags = [tags]
    assert "`args`" in engine.ask("agent_tool", name="elf", args={"tags": tags})["error"]


@pytest.mark.parametrize("folder", ["rules", "memories"])
def test_a_file_that_breaks_again_is_named_again(project, engine, folder):
    for text, is_named in [("text: [", True), ("text: [", False), ("text: A", False)] * 2:
        project.entry(f"{folder}/a.yaml", text)
        assert ("a.yaml" in notices(engine.ask("prompt", text=ASKS_UPS))) == is_named


def test_records_lost_to_a_long_lock_are_mentioned(project, monkeypatch, request):
    monkeypatch.setattr(recorder, "_BACKLOG", 2)
    engine = request.getfixturevalue("engine")
    deploy(engine)
    with closing(sqlite3.connect(project.workspace.home.journal, isolation_level=None)) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        assert "losing the oldest records" in "".join(notices(deploy(engine)) for _ in range(2))


def test_a_recap_leaves_out_a_memory_that_has_been_deleted(project, engine):
    engine.ask("prompt", text=ASKS_UPS)
    (project.workspace.entries / "memories/ups.yaml").unlink()
    assert engine.ask("compacting")["context"] == ""


def test_old_text_is_not_delivered_while_a_child_compiles_the_new(project, engine):
    fill(project, "the queue")
    time.sleep(0.05)  # a file that is newer than the clock's tick is always read again
    project.elf("list")
    with FileLock(Cache(project.workspace).path.with_suffix(".lock")):  # the child waits for it
        fill(project, "the printer")
        assert "queue" not in engine.ask("prompt", text="what is error E00007?")["context"]
        assert ids(engine.ask("prompt", text=ASKS_UPS)) == ["memories/ups"]
        project.entry("memories/m7.yaml", "text: Error E00007 comes from the scanner.")
    for _ in range(20):  # a search waits a little for the child
        if found := engine.ask("search", query="E00007", limit=1)["items"]:
            break
    assert [item["text"] for item in found] == ["Error E00007 comes from the scanner."]


def test_two_engines_on_one_large_cache_both_see_an_edit(project):
    fill(project, "the queue")
    project.elf("list")
    servers = [project.serve(), project.serve()]
    for text in ("the queue", "the printer", "the scanner"):
        project.entry("memories/m7.yaml", f"text: Error E00007 comes from {text}.")
        for session, server in zip("ab", servers, strict=True):
            assert text in server.ask("prompt", session, text="what is error E00007?")["context"]


def test_a_link_to_a_folder_above_hides_no_guard(project, engine):
    for folder in ("rules", "heuristics", "rewrites"):
        (project.workspace.entries / folder).mkdir(exist_ok=True)
        (project.workspace.entries / folder / "up").symlink_to("..")
    reply = deploy(engine)
    assert (reply["decision"], notices(reply)) == ("block", "")


def test_the_project_is_the_same_from_a_subfolder_through_a_link(project, tmp_path):
    project.write("src/deep/file")
    (tmp_path / "link").symlink_to(project.root)
    server = project.serve("--project", str(tmp_path / "link/src/deep"))
    assert ids(server.ask("system")) == ["rules/money"]
    assert deploy(server)["decision"] == "block"


def test_the_database_of_opencode_elf_is_left_alone(project, engine):
    old = project.entry("memory.db", b"SQLite format 3\0 of another tool")
    assert project.elf("init").exit_code == 0
    assert project.json("check") == {"ok": True, "problems": []}
    assert ids(engine.ask("prompt", text=ASKS_UPS)) == ["memories/ups"]
    assert project.elf("uninstall").exit_code == 0
    assert old.read_bytes() == b"SQLite format 3\0 of another tool"


def test_arguments_that_are_not_utf8_are_read_as_windows_1252(project):
    project.entry("memories/cafe.yaml", "text: The café closes early.")
    word = os.fsdecode(b"caf\xe9")
    assert [item["id"] for item in project.json("search", word)] == ["memories/cafe"]
    assert ids(project.json("context", f"the {word} closes early")) == ["memories/cafe"]
    assert project.json("guard", "--path", word, "--cwd", word) == {"decision": "allow"}
    assert project.elf("guard", "-", input=b"fly deploy # \xff").exit_code == 1


def test_each_work_tree_has_the_rules_of_its_own_checkout(project, engine, tmp_path):
    project.commit()
    project.git("worktree", "add", "-q", str(tmp_path / "other"))
    other = Project(tmp_path / "other")
    other.entry("rules/money.yaml", "text: Store euros.")
    assert "Store euros." in other.json("context", "anything")["system"]
    assert "Store cents." in engine.ask("system")["context"]
