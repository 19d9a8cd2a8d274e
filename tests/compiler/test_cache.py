import os
import pty
import shutil
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import psutil
import pytest

from elf.compiler import parse
from elf.compiler.catalog import Catalog
from elf.compiler.memories.watch import SMALL_STORE
from elf.store.cache import Cache
from tests.support.project import ELF, ids

pytestmark = pytest.mark.slow


def found(engine, query):
    return ids(engine.ask("search", query=query))


def fill(project, count):
    for number in range(count):
        project.entry(f"memories/m{number}.yaml", f"text: Error E{number:05} comes from the queue.")


@pytest.fixture
def parsed(monkeypatch):
    """The names of the project's files, each time that one is parsed."""
    names, real = [], parse.parse_entries

    def spy(data, *, name, origin, file):
        if origin == "project":
            names.append(name)
        return real(data, name=name, origin=origin, file=file)

    monkeypatch.setattr(parse, "parse_entries", spy)
    return names


def test_only_a_changed_file_is_read_again(project, parsed):
    for name in ("rules/a", "rules/b", "memories/a", "memories/b"):
        project.entry(f"{name}.yaml", "text: Before.")
    time.sleep(0.05)  # a file that is newer than the clock's tick is always read again
    with Catalog(project.workspace) as catalog:
        catalog.compile()
    parsed.clear()
    project.entry("rules/a.yaml", "text: After!!")
    project.entry("memories/b.yaml", "text: After!!")
    with Catalog(project.workspace) as catalog:
        changed = [entry.id for entry in catalog.entries() if "After" in entry.body.text[:5]]
    assert changed == ["rules/a", "memories/b"]
    assert set(parsed) == {"rules/a.yaml", "memories/b.yaml"}


def test_a_branch_switch_is_in_force_at_the_next_event(project, engine):
    project.commit()
    project.git("switch", "-qc", "feature")
    project.entry("rules/a.yaml", "text: Only on the branch.")
    project.entry("memories/a.yaml", "text: The osprey flag is new.")
    project.commit()
    for branch, rules, memories in [("feature", 1, 1), ("main", 0, 0), ("feature", 1, 1)]:
        project.git("switch", "-q", branch)
        assert len(ids(engine.ask("system"))) == rules
        assert len(found(engine, "osprey")) == memories


def test_a_broken_file_is_named_once_and_the_others_keep_working(project, engine):
    project.entry("rules/good.yaml", "text: Still here.")
    project.entry("rules/bad.yaml", "text: Fine.\nwhyy: A slip.")
    project.entry("memories/bad.yaml", "text: [")
    reply = engine.ask("system")
    assert ids(reply) == ["rules/good"]
    assert ".opencode/elf/rules/bad.yaml:2" in reply["notices"][0]
    assert "memories/bad.yaml" in engine.ask("prompt", text="anything at all")["notices"][0]
    assert "notices" not in engine.ask("prompt", text="anything at all")


def test_two_files_with_one_id_lose_nothing(project, engine):
    project.entry("memories/a.yaml", "text: The osprey is first.")
    second = project.entry("memories/a.yml", "text: The heron is second.")
    assert "heron" in engine.ask("prompt", text="is the heron second?")["context"]
    second.unlink()
    assert (found(engine, "osprey"), found(engine, "heron")) == (["memories/a"], [])


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"not a database" * 500, lambda data: data[:5000], lambda data: b"",
     lambda data: data[:4096] + b"\xab" * (len(data) - 4096)],
    ids=["garbage", "cut short", "emptied", "pages overwritten"],
)  # fmt: skip
def test_a_damaged_cache_is_rebuilt(project, engine, damage):
    project.entry("rules/a.yaml", "text: A rule.")
    project.entry("memories/a.yaml", "text: The osprey flag is new.")
    project.elf("search", "osprey")
    path = Cache(project.workspace).path
    path.write_bytes(damage(path.read_bytes()))
    assert ids(engine.ask("system")) == ["rules/a"]
    assert found(engine, "osprey") == ["memories/a"]


def test_a_command_gets_past_damage_that_only_a_search_meets(project):
    project.entry("memories/a.yaml", "text: The osprey flag is new.")
    time.sleep(0.05)
    project.elf("search", "osprey")
    with closing(sqlite3.connect(Cache(project.workspace).path)) as cache, cache:
        cache.execute("UPDATE memories SET entry = x'00'")
    assert [item["id"] for item in project.json("search", "osprey")] == ["memories/a"]


def test_the_cache_can_be_deleted_under_a_running_engine(project, engine):
    project.entry("memories/a.yaml", "text: The osprey flag is new.")
    assert found(engine, "osprey") == ["memories/a"]
    shutil.rmtree(project.workspace.home.cache)
    assert found(engine, "osprey") == ["memories/a"]
    assert Cache(project.workspace).path.exists()


def test_a_change_of_model_needs_no_command(project, model, engine, monkeypatch):
    project.entry("memories/a.yaml", "text: Parcels are weighed at the depot.")
    with monkeypatch.context() as without:
        without.setenv("ELF_MODEL", "none")
        assert project.json("search", "heavy package") == []
    assert found(engine, "heavy package") == ["memories/a"]


def test_several_processes_can_compile_at_once(project):
    fill(project, 250)
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda _: project.run("search", "E00249", "--limit=1"), range(4)))
    assert [(run.stderr, run.stdout.split()[0]) for run in runs] == [("", "memories/m249")] * 4


def test_a_large_compile_runs_in_a_child_that_ends_with_a_killed_engine(project):
    fill(project, 3000)
    project.entry("rules/a.yaml", "text: A rule.")
    server = project.serve()
    assert "compiling" in server.ask("prompt", text="what is E02999?")["notices"][0]
    assert ids(server.ask("system")) == ["rules/a"]
    assert server.ask("before_tool", tool="bash", command="git stash clear")["decision"] == "block"
    children = psutil.Process(server.process.pid).children()
    assert children
    server.process.kill()
    assert psutil.wait_procs(children, timeout=20)[1] == [] or all(
        child.status() == psutil.STATUS_ZOMBIE for child in children
    )
    assert project.json("search", "E02999")[0]["id"] == "memories/m2999"


def test_a_large_store_never_delivers_stale_text_and_finds_edits_by_the_next_turn(project, engine):
    fill(project, SMALL_STORE + 50)
    project.elf("list")
    assert found(engine, "E00001") == ["memories/m1"]
    project.entry("memories/m1.yaml", "text: Error E00001 comes from the printer.")
    assert "printer" in engine.ask("prompt", text="what is error E00001?")["context"]
    project.entry("memories/new.yaml", "text: The osprey flag is new.")
    assert found(engine, "osprey") == ["memories/new"]
    project.entry("memories/m2.yaml", "text: The heron flag is old.")
    engine.ask("idle")
    assert found(engine, "heron") == ["memories/m2"]
    (project.workspace.entries / "memories/new.yaml").rename(project.root / "gone.yaml")
    assert found(engine, "osprey") == []


def test_cached_settings_follow_a_variable_that_opencode_json_names(project, monkeypatch):
    options = '{"plugin": [["./elf/plugin", {"limit": "{env:TEAM_LIMIT}"}]]}'
    project.write(".opencode/opencode.json", options)
    time.sleep(0.05)
    for limit in (4, 5):
        monkeypatch.setenv("TEAM_LIMIT", str(limit))
        with Catalog(project.workspace) as catalog:
            assert catalog.rulebook().settings.limit == limit


def test_a_cold_compile_shows_progress_on_a_terminal_and_none_in_a_pipe(project):
    fill(project, 450)
    screen, terminal = pty.openpty()
    env, shown = {**os.environ, "TERM": "xterm"}, b""
    with subprocess.Popen(
        [*ELF, "list"], cwd=project.root, env=env, stdout=subprocess.DEVNULL, stderr=terminal
    ):
        os.close(terminal)
        with open(screen, "rb", buffering=0) as output, suppress(OSError):  # as Linux ends it
            while chunk := output.read(4096):
                shown += chunk
    assert b"Compiling" in shown
    assert b"100%" in shown
    shutil.rmtree(project.workspace.home.cache)
    assert project.run("list").stderr == ""
