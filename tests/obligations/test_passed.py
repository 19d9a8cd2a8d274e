"""`changed`, `passed` and `branch`, on real repositories."""

import os

import pytest

import elf
from elf.obligations import state
from tests.support.agent import Agent
from tests.support.project import InProcess

pytestmark = pytest.mark.slow

TEST_FIRST = """
    text: The tests must pass before a push.
    when: {command: git push, changed: ["src/**"]}
    unless: {passed: [pytest, make test]}
"""


@pytest.fixture
def edited(agent, project):
    agent.guard("test-first", TEST_FIRST)
    agent.prompt()
    assert agent.may("git push")
    project.write("src/a.py", "edited\n")
    return agent


def test_a_push_needs_a_pass_on_the_present_content(edited, project):
    assert "no passing run of `pytest` or `make test`" in edited.tries("git push")["reason"]
    edited.ran("pytest", exit=1)
    assert "last run of `pytest` failed" in edited.tries("git push")["reason"]
    edited.ran("pytest")
    assert edited.may("git push")
    project.write("README.md", "not watched\n")
    assert edited.may("git push")
    project.write("src/a.py", "edited by any means\n")
    assert not edited.may("git push")
    project.write("src/a.py", "edited\n")
    assert edited.may("git push")
    edited.ran("pytest | tail")
    assert edited.may("git push")
    edited.ran("pytest", exit=1)
    assert not edited.may("git push")


@pytest.mark.parametrize(
    ("command", "exit", "why"),
    [
        ("pytest | tail", 0, "set -o pipefail"),
        ("pytest || true", 0, "`||` hides"),
        ("pytest; echo", 0, "the command after it"),
        ("pytest &", 0, "foreground"),
        ("pytest", None, "foreground"),
        *((f"pytest {flag}", 0, flag) for flag in ("--collect-only", "--help", "--version")),
        ("make test --dry-run", 0, "--dry-run"),
    ],
)
def test_a_run_that_proves_nothing_is_explained(edited, command, exit, why):
    edited.ran(command, exit)
    reply = edited.tries("git push")
    assert reply["decision"] == "block"
    assert "does not count" in reply["reason"]
    assert why in reply["reason"]


def test_what_one_line_proves(edited):
    assert edited.may("pytest && git push")
    assert not edited.may("pytest; git push")
    edited.ran("set -o pipefail; pytest | tail")
    assert edited.may("git push")


@pytest.mark.parametrize("change", ["add", "delete", "rename", "link"])
def test_any_change_to_the_files_needs_another_pass(edited, project, change):
    edited.ran("pytest")
    file = project.root / "src/b.py"
    {
        "add": lambda: project.write(os.fsdecode(b"src/caf\xe9 new.py")),
        "delete": file.unlink,
        "rename": lambda: file.rename(file.with_name("c.py")),
        "link": lambda: file.with_name("link").symlink_to("nowhere"),
    }[change]()
    assert not edited.may("git push")
    edited.ran("pytest")
    project.commit()
    assert edited.may("git push")


def test_a_commit_erases_neither_an_obligation_nor_a_pass(agent, project):
    project.git("config", "core.autocrlf", "true")
    agent.guard("test-first", TEST_FIRST)
    project.git("switch", "-c", "feature")
    project.write("src/a.py", b"one\r\n")
    project.commit()
    assert not agent.may("git push")
    project.write("src/a.py", b"two\r\n")
    agent.ran("pytest")
    project.commit()
    agent.ask("compacted")
    with elf.Engine(project.workspace) as later:
        assert Agent(project, InProcess(later), "s2").may("git push")


def test_a_pass_is_found_again_after_commits_and_never_for_other_content(
    edited, project, monkeypatch
):
    edited.ran("pytest")
    project.commit()
    project.write("src/b.py", "changed in a later commit\n")
    project.commit()
    assert not edited.may("git push")
    project.git("revert", "--no-edit", "HEAD")
    assert edited.may("git push")
    monkeypatch.setattr(state, "_MAX_DRIFT", 0)
    edited.ran("pytest", exit=1)
    assert not edited.may("git push")
    edited.ran("pytest")
    assert edited.may("git push")


def test_a_pass_holds_only_in_its_own_work_tree(edited, project, tmp_path):
    edited.ran("pytest")
    project.git("worktree", "add", "-b", "other", str(tmp_path / "other"))
    other = type(project)(tmp_path / "other")
    other.write("src/a.py", "edited\n")
    with elf.Engine(other.workspace) as there:
        assert not Agent(other, InProcess(there)).may("git push")


def test_on_the_default_branch_the_base_is_its_upstream(agent, project, tmp_path):
    agent.guard("test-first", TEST_FIRST)
    project.git("clone", "-q", "--bare", ".", str(tmp_path / "remote"))
    project.git("remote", "add", "origin", str(tmp_path / "remote"))
    project.write("src/a.py", "before the session\n")
    project.git("push", "-qu", "origin", "HEAD")
    project.commit()
    agent.prompt()
    assert not agent.may("git push")
    project.git("push", "-q")
    assert agent.may("git push")
    project.git("reset", "-q", "--hard", "HEAD~")  # behind: the upstream's change is not ours
    assert agent.may("git push")


def test_with_no_upstream_the_base_is_head_when_the_session_began(edited, project):
    project.commit()
    edited.prompt()
    assert not edited.may("git push")
    assert Agent(project, edited.engine, "s2").may("git push")


def test_before_the_first_commit_every_file_has_changed(tmp_path, project):
    new = type(project)(tmp_path / "new")
    new.git("init", "-q", "-b", "main")
    new.entry("guards/tests.yaml", TEST_FIRST.replace("push", "commit"))
    new.entry("guards/main.yaml", "text: Use a branch.\nwhen: {command: git push, branch: main}")
    new.entry("guards/print.yaml", "text: No print.\nwhen: {adds: 'print'}")
    with elf.Engine(new.workspace) as engine:
        agent = Agent(new, InProcess(engine))
        agent.ask("hello", capabilities=["finish"])
        agent.prompt()
        new.write("src/a.py")
        assert not agent.may("git commit -m x")
        assert not agent.may("git push")
        agent.ran("pytest")
        assert agent.may("git add . && git commit -m x")
        new.write("notes.txt", "print\n")
        assert not agent.may("git add . && git commit -m x")
        new.commit()
        assert "notes.txt" in agent.ask("finish")["reason"]


def test_outside_git_only_what_is_written_is_judged(tmp_path, project):
    plain = type(project)(tmp_path / "plain")
    plain.entry("guards/tests.yaml", TEST_FIRST)
    plain.entry("guards/print.yaml", "text: No print.\nwhen: {adds: 'print'}")
    with elf.Engine(plain.workspace) as engine:
        agent = Agent(plain, InProcess(engine))
        agent.prompt()
        plain.write("src/a.py")
        agent.ran("pytest")
        assert agent.may("git commit && git push")
        assert agent.tries_to_write("a.py", "print")["decision"] == "block"
        assert agent.stops()


def test_the_branch_is_the_one_where_the_command_runs(agent, project, tmp_path):
    agent.guard("branch", "text: Not here.\nwhen: {command: git commit, branch: 'release/*'}")
    project.git("worktree", "add", "-b", "release/1", str(tmp_path / "release"))
    assert agent.may("git commit")
    assert not agent.may(f"git -C '{tmp_path}/release' commit")
    project.git("switch", "-c", "release/2")
    assert not agent.may("git commit")
    assert project.elf("guard", "git commit").exit_code != 0
    project.git("switch", "--detach")
    assert agent.may("git commit")


def test_a_guard_that_cannot_read_the_repository_does_not_allow(edited, project):
    (project.root / ".git/index").write_bytes(b"damaged" * 20)
    reply = edited.tries("git push")
    assert reply["decision"] == "block"
    assert "could not read the repository" in reply["notices"][-1]
    assert edited.may("ls")


def test_reading_the_state_runs_none_of_the_repositorys_filters(edited, project):
    project.write(".gitattributes", "* filter=mark\n")
    project.git("config", "filter.mark.clean", "touch filtered; cat")
    project.write("src/b.py", "# src/B.py\n")
    edited.ran("pytest")
    assert edited.may("git push")
    assert not (project.root / "filtered").exists()
