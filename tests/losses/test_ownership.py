"""Whose work a file is, as turns begin and end."""

import json
import time

import pytest

import elf
from elf.losses import survey
from tests.losses.support import Session
from tests.support.project import InProcess, Project

pytestmark = pytest.mark.slow

REVERT = "git checkout src/cart.py"


def test_without_a_prompt_the_text_alone_decides(session, shop):
    session.write("src/cart.py")
    assert session.verdict(REVERT) == session.verdict("rm -rf missing") == "block"
    assert shop.json("guard", REVERT)["session_may_differ"]
    assert "could differ" in shop.elf("guard", REVERT).stdout
    assert "could differ" not in shop.elf("guard", "git push -f").stdout


def test_the_persons_edit_stays_theirs_under_the_agents(session, shop):
    shop.write("src/cart.py", "the person's\n")
    for _ in range(2):
        session.prompt()
        session.write("src/cart.py")
        assert session.verdict(REVERT) == "block"
        session.ask("idle")


@pytest.mark.parametrize("is_reported", [True, False])
def test_what_changes_between_turns_is_the_persons(session, shop, is_reported):
    session.prompt()
    for name in ("src/tax.py", "scratch/a.txt", "shared/a.txt", "src/cart.py"):
        session.write(name)
    if is_reported:
        session.ask("idle")
    shop.write("src/tax.py", "the person's\n")
    shop.write("shared/b.txt")
    shop.write("data/rows.csv")
    (shop.root / "README.md").unlink()
    session.prompt()
    session.write("src/tax.py")

    assert session.verdict(REVERT) == session.verdict("rm -rf scratch") == "saved"
    for command in (
        "git restore src/tax.py",
        "rm -r shared",
        "rm -r data",
        "git restore README.md",
    ):
        assert session.verdict(command) == "block", command


def test_a_turn_that_goes_on_without_a_prompt_begins_anew(session, shop):
    session.prompt()
    session.ask("idle")
    shop.write("src/cart.py", "the person's\n")
    session.ask("idle")
    session.write("src/tax.py")
    assert session.verdict(REVERT) == "block"
    assert session.verdict("git checkout src/tax.py") == "saved"


@pytest.mark.parametrize("between_turns", [True, False])
def test_once_their_edit_is_committed_the_next_is_the_sessions(session, shop, between_turns):
    shop.write("src/cart.py", "the person's\n")
    session.prompt()
    if between_turns:
        session.ask("idle")
    shop.commit()
    if between_turns:
        session.prompt()
    session.write("src/cart.py")
    assert session.verdict(REVERT) == "saved"


def test_their_work_stays_theirs_when_it_is_moved_or_stashed(session, shop):
    shop.write("src/cart.py", "the person's\n")
    shop.write("notes.txt", "the person's\n")
    session.prompt()
    session.write("scratch/a.txt")
    (shop.root / "notes.txt").rename(shop.root / "scratch/notes.txt")
    shop.git("stash")
    session.ask("idle")
    session.prompt()
    shop.git("stash", "pop")
    assert session.verdict(REVERT) == session.verdict("rm -rf scratch") == "block"


def test_subagents_share_the_turn_and_other_sessions_do_not(session, shop, engine):
    shop.write("src/tax.py", "the person's\n")
    session.prompt()
    child = Session(engine, shop, "child", parent="s1")
    grandchild = Session(engine, shop, "grandchild", parent="child")
    session.write("scratch/a.txt")
    child.prompt()
    grandchild.prompt()
    grandchild.write("src/cart.py")
    child.ask("idle")
    other = Session(engine, shop, "other")
    other.prompt()

    for each in (session, child, grandchild):
        assert each.verdict(f"{REVERT} && rm -rf scratch") == "saved"
        assert each.verdict("git checkout src/tax.py") == "block"
    assert other.verdict(REVERT) == "block"


def test_a_folder_that_is_too_large_to_list_is_never_the_sessions(session, shop, monkeypatch):
    monkeypatch.setattr(survey, "_MOST_FILES", 3)
    for number in range(6):
        shop.write(f"data/{number}.csv")
    session.prompt()
    session.write("data/5.csv")
    session.write("scratch/a.txt")
    assert "cannot tell whose work" in session.judge("rm -rf data/5.csv")["reason"]
    assert session.verdict("rm -rf scratch") == "saved"


def test_a_repository_that_is_too_slow_to_list_keeps_its_guards(session, monkeypatch):
    monkeypatch.setattr(survey, "SECONDS", 0)
    session.prompt()
    session.write("src/cart.py")
    assert session.verdict(REVERT) == "block"


def test_a_project_outside_git(tmp_path):

    plain = Project(tmp_path / "plain")
    plain.write("notes/ideas.txt")
    with elf.Engine(plain.workspace) as engine:
        session = Session(InProcess(engine), plain)
        session.prompt()
        session.write("scratch/a.txt")
        session.write("notes/ideas.txt")
        assert [session.verdict(f"rm -rf {name}") for name in ("scratch", "notes")] == [
            "saved",
            "block",
        ]


def test_a_call_that_overtakes_its_prompt_and_a_restart(shop):
    shop.write("src/tax.py", "the person's\n")
    server = shop.serve()
    for request in ({"event": "prompt", "text": "Go"}, {"event": "before_tool", "tool": "edit"}):
        server.send_line(json.dumps({"id": request["event"], "session": "s1", **request}).encode())
    while server.receive()["id"] != "before_tool":
        pass
    for name in ("src/tax.py", "src/cart.py"):
        shop.write(name, "the agent's\n")
    server.close()

    session = Session(shop.serve(), shop)
    assert session.verdict(REVERT) == "saved"
    assert session.verdict("git checkout src/tax.py") == "block"


def test_hook_processes(shop):
    def hook(name, **fields):
        payload = {"hook_event_name": name, "session_id": "s", "cwd": str(shop.root), **fields}
        return shop.run("hook", "claude", input=json.dumps(payload)).stdout

    def bash(name, command, **fields):
        return hook(name, tool_name="Bash", tool_input={"command": command}, **fields)

    hook("UserPromptSubmit", prompt="Go")
    shop.write("src/cart.py", "a subagent's\n")
    bash("PostToolUse", "make", agent_id="a1", tool_response={})
    time.sleep(0.02)
    shop.write("src/tax.py", "the person's\n")
    hook("UserPromptSubmit", prompt="Go on")

    assert bash("PreToolUse", REVERT, tool_use_id="1") == ""
    assert "elf undo" in bash("PostToolUse", REVERT, tool_use_id="1", tool_response={})
    assert "deny" in bash("PreToolUse", "git checkout src/tax.py", agent_id="a1")
    assert "Send it again" in hook("UserPromptSubmit", prompt="elf allow")
    assert bash("PreToolUse", "git checkout src/tax.py") == ""
