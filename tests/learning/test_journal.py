"""What is observed, what never is, and how it is shown, expired and erased."""

import json
import os
import time
from dataclasses import replace

import pytest

from elf.learning import cleanup
from elf.learning.capture import log
from elf.learning.cleanup import DAY
from elf.model.decisions import Decision
from elf.model.events import Event, ToolCall
from elf.store.database import StoreBusyError
from elf.store.journal import Journal
from elf.store.observations import Observations
from elf.store.upkeep import Upkeep
from tests.support.redaction_cases import build_cases, check

pytestmark = pytest.mark.slow


def logged(project, *args):
    return [json.loads(line) for line in project.elf("log", "--json", *args).stdout.splitlines()]


def start(agent, command, **fields):
    call = ToolCall(session=agent.session, tool="bash", command=command, **fields)
    agent.learner.observe_decision(call, Decision(), agent.settings, "test")


def travel(monkeypatch, days):
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + days * DAY)


def test_a_turn_is_logged_in_the_documented_shape(agent, project, tmp_path):
    agent.settings = replace(agent.settings, observations_file=str(tmp_path / "out/o.jsonl"))
    agent.says("é" * 130, agent="build")
    start(agent, "make", call="c1")
    agent.fails("make", "Error: no", 2, call="c1", duration_ms=41)
    agent.edits("a.py")
    agent.observe(Event(event="compacting", session="s1"))
    agent.rests()
    agent.rests()

    lines = logged(project)
    assert lines == [*map(json.loads, (tmp_path / "out/o.jsonl").read_bytes().splitlines())]
    assert all(line.pop("ts").endswith("Z") for line in lines)
    assert {(line.pop("session"), line.pop("source")) for line in lines} == {("s1", "test")}
    assert lines[-1].pop("duration_ms") >= 0
    make = {"agent": "", "tool": "bash", "call_id": "c1", "args": {"command": "make", "cwd": "."}}
    ended = {"success": False, "duration_ms": 41, "exit": 2, "error": "Error: no"}
    assert lines[:3] + lines[4:] == [
        {
            "type": "user_message",
            "agent": "build",
            "parent": None,
            "text": "é" * 100 + "…<30 more>",
        },
        {"type": "tool_call_start", **make},
        {"type": "tool_call_end", **make, **ended},
        {"type": "compaction"},
        {"type": "session_end", "tool_count": 2, "files_modified": 1, "observations_dropped": 0},
    ]
    assert [line["type"] for line in logged(project, "--recent", 1)] == ["session_end"]
    assert logged(project, "--session", "another") == []
    assert "bash failed: make" in project.elf("log").stdout


def test_a_duration_that_the_host_leaves_out_is_measured(agent, monkeypatch):
    start(agent, "make", call="c1")
    travel(monkeypatch, 1)
    agent.works("make", call="c1")
    assert agent.observations()[-1].duration_ms >= DAY * 1000


def test_the_observations_file_rotates(agent, tmp_path, monkeypatch):
    monkeypatch.setattr(log, "ROTATE_AT_BYTES", 1)
    agent.settings = replace(agent.settings, observations_file=str(tmp_path / "o.jsonl"))
    for word in ("one", "two", "three"):
        agent.says(word)
    kept = [json.loads((tmp_path / name).read_text())["text"] for name in ("o.jsonl.1", "o.jsonl")]
    assert kept == ["two", "three"]


def test_an_unwritable_observations_file_is_a_notice_and_loses_nothing(agent, tmp_path):
    agent.settings = replace(agent.settings, observations_file=str(tmp_path))
    agent.says("hello")
    assert "observations_file" in agent.journal.notices[0]
    assert len(agent.observations()) == 1


def test_nothing_is_kept_with_capture_off(agent):
    agent.settings = replace(agent.settings, capture=False)
    agent.says("no, use pnpm instead of npm")
    start(agent, "make")
    agent.fails("make", "Error: no")
    assert agent.observations() == agent.learned() == []


def test_file_contents_patches_and_diffs_never_enter(agent):
    agent.calls("read", paths=("a.py",), output="CONTENTS")
    agent.calls("patch", paths=("a.py",), command="*** Begin Patch\n+CONTENTS", output="CONTENTS")
    agent.calls(
        "edit", paths=("a.py",), error="String not found.\nString: CONTENTS", output="CONTENTS"
    )
    agent.works("cat a.py", "CONTENTS")
    agent.fails("cat a.py b.py", "x: CONTENTS error\ncat: b.py: No such file or directory")
    agent.fails("git diff --exit-code", "diff --git a/a b/a\n@@ -1 +1 @@\n+CONTENTS")
    agent.fails("./format.sh", "would change:\n--- a\n+++ a\n@@ -1 +1 @@\n CONTENTS\n+CONTENTS")
    for command in ("cat > a.py <<'EOF'\nCONTENTS\nEOF\nmake", "tee a <<-END\nCONTENTS"):
        start(agent, command)
        agent.fails(command, "Error: no")
    written = agent.written()
    assert b"CONTENTS" not in written
    assert b"cat: b.py: No such file" in written


@pytest.mark.parametrize("seed", range(3))
def test_no_secret_is_in_any_byte_written_and_look_alikes_are(agent, project, seed):
    file = agent.workspace.home.data / "observations.jsonl"
    agent.settings = replace(agent.settings, observations_file=str(file))
    cases = build_cases(seed)
    for case in cases:
        command, output = case["command"], case["output"]
        agent.session = case["id"]
        agent.says("word " * 15 + output)
        agent.says(command)
        start(agent, command)
        agent.fails(command, output, case["exit_code"])
        agent.works(f"RETRY=1 {command}", output)
        agent.fails("./noisy.sh", "noise\n" * 95 + output + "\nnoise" * 145)
        agent.calls("webfetch", error=output)
        agent.learner.save(f"Note: {output}", "semantic", [command])
    agent.learner.chores(agent.settings)
    written = agent.written().decode(errors="replace") + project.elf("review", "--json").stdout
    assert {case["id"]: check(case, written) for case in cases} == {
        case["id"]: ([], []) for case in cases
    }


def test_a_colour_code_does_not_hide_a_secrets_label(agent):
    agent.fails("./login", "\x1b[1mpassword\x1b[0m: \x1b[31mhunter22\x1b[0m")
    assert agent.observations()[0].error == "password: [REDACTED]"


def test_a_commands_secret_is_known_in_its_output_without_a_label(agent):
    agent.fails("PGPASSWORD=postgres ./login --token hunter22", "postgres refused hunter22")
    assert agent.observations()[0].error == "postgres refused [REDACTED]"


def test_a_huge_output_keeps_its_start_and_its_end(agent):
    agent.fails("./build.sh", "first\n" + "noise\n" * 1_000_000 + "fatal: the disk is full")
    [failure] = agent.learned()
    assert failure.error.startswith("first")
    assert len(failure.error) < 2000
    assert failure.text.endswith("fatal: the disk is full")


def test_an_event_that_meets_a_lock_stores_nothing_and_can_be_retried(agent):
    other = Journal(agent.workspace.home.journal)
    with other.transaction(), agent.journal.waiting(0.01), pytest.raises(StoreBusyError):
        agent.fails("make", "Error: no")
    other.close()
    agent.fails("make", "Error: no")
    assert ([each.count for each in agent.learned()], len(agent.observations())) == ([1], 1)


def test_commands_are_kept_with_their_folder_for_replay(agent):
    for _ in range(2):
        start(agent, "TOKEN=abc123 make", cwd="api")
        agent.works("TOKEN=abc123 make", cwd="api")
    agent.works("ls")
    assert Observations(agent.journal, agent.workspace.key).commands(10) == [
        ("ls", ".", 1),
        ("TOKEN=[REDACTED] make", "api", 2),
    ]


def test_a_search_finds_an_observation_that_the_index_is_far_behind(agent):
    with agent.journal.transaction():
        for number in range(1200):
            agent.works("make zanzibar" if number == 900 else f"make target{number}")
    found = agent.learner.search_observations("Zanzibar", 5)
    assert [item.text for item in found] == ["bash ok: make zanzibar"]


def test_a_fix_in_use_keeps_its_failure_from_expiring(agent, monkeypatch):
    [hint] = agent.learns_twice("npm ci", "npm error Use pnpm", "pnpm install")
    travel(monkeypatch, 50)
    agent.learner.observe_reply(Event(event="prompt"), [hint], 9, 1, agent.settings)
    removed = []
    for _ in range(2):
        travel(monkeypatch, 50)
        removed.append(cleanup.clean_up(agent.workspace, agent.journal, agent.settings).learnings)
    assert removed == [0, 2]


def test_learnings_are_listed_and_queried(agent, project):
    agent.fails("terraform plan", "Error: the state bucket is locked")
    agent.learns_twice("npm ci", "npm error Use pnpm", "pnpm install")
    project.elf("learn", "correction", "--original", "whitelist", "--corrected", "allowlist")

    def kinds(*args):
        return [each["kind"] for each in project.json("learn", *args)]

    assert kinds("list") == ["correction", "failure", "success", "failure"]
    assert kinds("list", "--recent", 1, "failure") == ["failure"]
    assert kinds("query", "locking buckets") == ["failure"]
    assert kinds("query", "--exact", "locking buckets") == kinds("query", "--exact", "%") == []
    assert kinds("query", "--exact", "pnpm install") == ["success"]
    assert "Use `allowlist` instead of `whitelist`." in project.elf("learn", "list").stdout
    assert project.elf("learn", "correction", "--original", "a", "--corrected", " ").exit_code == 2


@pytest.mark.parametrize("kind", ["failure", "success"])
def test_forgetting_erases_every_byte_of_a_lesson(agent, project, kind, monkeypatch):
    file = agent.workspace.home.data / "observations.jsonl"
    monkeypatch.setenv("ELF_OBSERVATIONS_FILE", str(file))
    agent.settings = replace(agent.settings, observations_file=str(file))
    agent.fails("./other.sh", "Error: something to keep")
    agent.says("please run npm install zanzibar")
    start(agent, "npm install zanzibar")
    agent.learns_twice("npm install zanzibar", "Error: quokka says no", "pnpm add zanzibar")
    agent.fails("npm install zanzibar", "Error: quokka says no", outcome="interrupted")
    agent.learner.chores(agent.settings)
    assert project.json("review")

    id = project.json("learn", "list", kind)[0]["id"]
    assert len(project.json("learn", "forget", id.rpartition("/")[2])["forgotten"]) == 2
    written = agent.written()
    assert b"zanzibar" not in written
    assert b"quokka" not in written
    assert [each.command for each in agent.learned()] == ["./other.sh"]
    assert b"something to keep" in file.read_bytes()
    assert project.json("review") == []
    assert project.elf("learn", "forget", id).exit_code == 1

    agent.works("./after-forgetting.sh")
    assert agent.learner.search_observations("forgetting", 5)


def test_forgetting_a_correction_or_a_memory_erases_it_and_its_words(agent, project):
    agent.says("no, use zanzibar instead of npm")
    agent.learner.save("Quokka runs the night build.", "semantic", ["wombat"])
    agent.learner.chores(agent.settings)
    project.elf("learn", "forget", *(each.id for each in agent.learned()))
    written = agent.written().lower()
    assert [word for word in (b"zanzibar", b"quokka", b"wombat") if word in written] == []


def test_private_data_expires_and_yaml_is_only_flagged(agent, project, monkeypatch):
    memory = project.entry("memories/old.yaml", "text: An old fact.")
    project.entry("rules/always.yaml", "text: A golden rule.")
    agent.fails("./old.sh", "Error: long ago")
    used = agent.learner.save("Still recalled.")
    travel(monkeypatch, 365)
    prompt = Event(event="prompt")
    agent.learner.observe_reply(
        prompt, [*agent.learner.items([used]).values()], 9, 1, agent.settings
    )
    agent.fails("./new.sh", "Error: today")

    expected = {"observations": 1, "learnings": 1, "cache_files": 0, "stale": ["memories/old"]}
    assert project.json("cleanup", "--dry-run") == {"dry_run": True, **expected}
    assert len(agent.learned()) == 3
    assert project.json("cleanup") == {"dry_run": False, **expected}
    assert [each.command or each.text for each in agent.learned()] == [
        "./new.sh",
        "Still recalled.",
    ]
    assert b"long ago" not in agent.written()
    assert memory.exists()


def test_one_projects_short_retention_spares_another_project(agent, project, tmp_path, monkeypatch):
    agent.says("hello")
    travel(monkeypatch, 100)
    elsewhere = replace(agent.workspace, root=tmp_path, checkout=None)
    cleanup.clean_up(elsewhere, agent.journal, replace(agent.settings, retention_days=1))
    assert len(agent.observations()) == 1


def test_chores_clean_up_once_a_day(agent, monkeypatch):
    agent.settings = replace(agent.settings, retention_days=0)
    agent.learner.chores(agent.settings)
    agent.says("hello")
    agent.learner.chores(agent.settings)
    assert len(agent.observations()) == 1
    travel(monkeypatch, 1)
    agent.learner.chores(agent.settings)
    assert agent.observations() == []


def test_one_start_with_the_clock_far_ahead_erases_nothing(agent, monkeypatch):
    agent.learner.save("Refunds go through the ledger.")
    agent.learner.chores(agent.settings)
    with monkeypatch.context() as wrong_clock:
        travel(wrong_clock, 400)
        agent.learner.chores(agent.settings)
    agent.learner.chores(agent.settings)
    assert agent.learned()
    for days in (400, 1):  # time that has really passed
        travel(monkeypatch, days)
        agent.learner.chores(agent.settings)
    assert agent.learned() == []


def test_old_caches_of_other_builds_are_removed(project):
    old = project.workspace.home.cache / "0123" / "cache-another.db"
    old.parent.mkdir(parents=True)
    old.touch()
    assert project.json("cleanup")["cache_files"] == 0
    os.utime(old, (0, 0))
    assert project.json("cleanup")["cache_files"] == 1
    assert not old.parent.exists()


def test_the_journal_stays_under_its_size_cap_and_keeps_its_fixes(agent, monkeypatch):
    monkeypatch.setattr(cleanup, "MAX_JOURNAL_BYTES", 1_000_000)
    agent.learns_twice("npm ci", "npm error Use pnpm", "pnpm install")
    with agent.journal.transaction():
        for number in range(1500):
            agent.works(f"echo {number} " + "x" * 1500)
    assert Upkeep(agent.journal).used_bytes() < 1_500_000
    assert agent.observations()[-1].text.startswith("echo 1499")
    assert agent.fixes() == ["pnpm install"]
