"""Content guards, judged on what a commit is about to record."""

import pytest

from tests.support.agent import Agent

NO_PRINT = r"""
    text: Log, and do not print.
    when: {paths: "*.py", adds: '^\s*print\('}
"""


@pytest.fixture(autouse=True)
def no_print(agent):
    agent.guard("no-print", NO_PRINT)


@pytest.mark.slow
def test_only_what_the_line_commits_is_judged(agent, project):
    project.write("src/a.py", "x = 1\nprint(x)\n")
    project.write("src/b.py", "clean = 1\n")
    project.write("new.py", "print(2)\n")
    recorded = {
        "git commit -m x": "",
        "git commit -am src/b.py": "src/a.py",
        "git commit -m src/a.py src/b.py": "",
        "git commit -m x -- src": "src/a.py",
        "git commit -ma": "",
        "git add src/b.py && git commit -m x": "",
        "cd src && git add a.py && git commit -m x": "src/a.py",
        "git add -u && git commit -m x": "src/a.py",
        "git add -A; git commit -m x": "new.py src/a.py",
        'git add "$FILES" && git commit -m x': "new.py src/a.py",
        "git commit -m x && git add .": "",
        "git commit -a --dry-run": "",
        "mkdir new && cd new && git init && git add . && git commit -am x": "",
        'cd "$HERE" && git add . && git commit -m x': "new.py src/a.py",
        "echo git commit -a": "",
    }
    reasons = {line: agent.tries(line).get("reason", "") for line in recorded}
    named = {
        line: " ".join(f for f in ("new.py", "src/a.py") if f"Matched: {f}" in reason)
        for line, reason in reasons.items()
    }
    assert named == recorded
    assert "Adds line 2: print(x)" in reasons["git commit -m x -- src"]


def test_the_index_is_judged_and_not_the_disk(agent, project):
    project.write("src/a.py", "print(1)\n")
    project.git("add", ".")
    project.write("src/a.py", "log(1)\n")
    assert not agent.may("git commit -m x")
    assert agent.may("git commit -am x")


def test_old_matches_pass_when_edited_around_moved_or_merged(agent, project):
    old = "".join(f"line_{n} = 1\n" for n in range(9)) + "print(1)\n"
    project.git("switch", "-c", "theirs")
    project.write("src/a.py", old)
    project.commit()
    project.git("switch", "-")
    project.git("merge", "--no-ff", "--no-commit", "theirs")
    assert agent.may("git commit")
    project.commit()
    project.git("mv", "src/a.py", "src/moved.py")
    project.write("src/moved.py", f"more = 1\n{old}")
    assert agent.may("git commit -am x")


def test_a_file_that_the_line_removes_loses_everything(agent, project):
    project.write("tests/test_a.py", "def test_a(): ...\n")
    agent.guard("keep", "text: Keep the tests.\nwhen: {removes: 'def test_'}")
    assert "Keep the tests." in agent.tries("git rm -r tests && git commit -m x")["reason"]


def test_a_blocked_write_is_not_stored(agent, project):
    agent.prompt()
    assert not agent.may("cat > a.py <<EOF\nprint(written_text)\nEOF")
    assert agent.tries_to_write("a.py", "print(written_text)")["decision"] == "block"
    agent.ask("idle")
    stored = [file for file in project.workspace.home.data.rglob("*") if file.is_file()]
    assert stored
    assert not any(b"written_text" in file.read_bytes() for file in stored)


@pytest.mark.slow
def test_a_20_mb_write_reaches_the_server_and_gets_a_notice(project):
    content = "print(1)\n" * 2_300_000
    reply = Agent(project, project.serve()).tries_to_write("a.py", content)
    assert reply["decision"] == "allow"
    assert "a.py" in reply["notices"][0]


def test_binary_and_oversized_files_are_skipped_and_the_second_with_a_notice(agent, project):
    project.write("binary.py", b"\0\nprint(1)\n")
    assert agent.may("git add . && git commit")
    project.write("huge.py", b"print(1)\n" * 300_000)
    reply = agent.tries("git add . && git commit")
    assert reply["decision"] == "allow"
    assert "huge.py" in reply["notices"][0]


def test_an_ignored_file_may_hold_anything(agent, project):
    project.write(".gitignore", "scratch/\nsrc/\n")
    assert agent.tries_to_write("scratch/a.py", "print(1)")["decision"] == "allow"
    assert agent.tries_to_write("src/a.py", "print(1)")["decision"] == "block"  # it is tracked


def test_what_the_person_allowed_is_not_raised_again(agent, project):
    agent.prompt()
    assert agent.tries_to_write("src/a.py", "print(1)\n")["decision"] == "block"
    agent.prompt("elf allow")
    assert agent.tries_to_write("src/a.py", "print(1)\n")["decision"] == "allow"
    project.write("src/a.py", "print(1)\n")
    assert agent.may("git commit -am x")
    assert agent.stops()
    project.write("src/a.py", "print(1)\nprint(2)\n")
    reason = agent.tries("git commit -am x")["reason"]
    assert "print(2)" in reason
    assert "print(1)" not in reason


@pytest.mark.parametrize(("outcome", "decision"), [(None, "allow"), ("denied", "ask")])
def test_so_is_what_they_approved_in_the_hosts_dialog(agent, project, outcome, decision):
    agent.guard("no-print", f"{NO_PRINT}    action: ask")
    agent.ask("hello", capabilities=["ask"])
    assert agent.tries_to_write("src/a.py", "print(1)\n", call="c1")["decision"] == "ask"
    agent.ask("after_tool", tool="write", paths=["src/a.py"], call="c1", outcome=outcome)
    project.write("src/a.py", "print(1)\n")
    assert agent.tries("git commit -am x")["decision"] == decision


def test_a_line_that_mends_a_file_and_commits_is_told_to_mend_it_first(agent, project):
    project.write("src/a.py", "print(1)\n")
    advice = "run that part first"
    assert advice in agent.tries("sed -i /print/d src/a.py && git commit -am x")["reason"]
    assert advice not in agent.tries("git add -u && git commit -m x 2>/dev/null")["reason"]


@pytest.mark.slow
def test_a_package_keeps_its_old_matches_when_it_moves_and_its_imports_change(agent, project):
    def write(package):
        for n in range(51):
            project.write(f"{package}/m{n}.py", f"import {package}\nx = {n}\nprint({n})\n")

    write("old")
    project.commit()
    project.git("mv", "old", "new")
    write("new")
    assert agent.may("git commit -am x")
