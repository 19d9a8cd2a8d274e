"""`elf check --base` and `--staged`, on real repositories."""

import subprocess

import pytest

from tests.support.project import ELF, Project

pytestmark = pytest.mark.slow

GUARDS = r"""
- {id: no-print, text: No print., when: {paths: "*.py", adds: '^print\('}, instead: log.info}
- {id: keep, text: Keep tests., when: {paths: "*.py", removes: "def test_"}, action: ask}
- {id: migration, text: Migrate., when: {changed: models.py}, unless: {changed: "*.sql"}}
- {id: tested, text: Test it., when: {changed: "*.py"}, unless: {passed: pytest}}
- {id: deploy, text: Do not deploy., when: {command: fly}}
"""


@pytest.fixture
def branch(project):
    project.entry("guards/all.yaml", GUARDS)
    project.write("old.py", "print(1)\ndef test_a(): ...\n")
    project.write("models.py", "a = 1\n")
    project.write("0.sql")
    project.write(".gitignore", "build\n")
    project.commit()
    project.git("switch", "-qc", "work")
    return project


def found(project, *options):
    problems = project.json("check", *options)["problems"]
    return [(p["file"], p["line"], p["severity"]) for p in problems if p["code"] == "guard"]


def test_the_change_since_the_merge_base_is_judged_with_file_and_line(branch):
    branch.git("switch", "-q", "main")
    branch.write("theirs.py", "print(1)")
    branch.write("old.py", "def test_a(): ...\ndef test_b(): ...\n")
    branch.commit()
    branch.git("switch", "-q", "work")
    branch.git("mv", "old.py", "moved.py")
    branch.write("build/a.py", "print(2)")
    branch.write("data.py", b"\0\nprint(2)")
    branch.commit()
    report = branch.json("check", "--base", "main")
    assert (report["ok"], report["not_checkable"]) == (True, ["guards/deploy", "guards/tested"])

    branch.write("a b.py", "x = 1\nprint(2)\n")
    branch.commit()
    branch.write("untracked.py", "print(3)")
    assert sorted(found(branch, "--base", "main")) == [
        ("a b.py", 2, "error"),
        ("untracked.py", 1, "error"),
    ]
    result = branch.elf("check", "--base", "main", "--format", "github")
    assert result.exit_code == 1
    expected = (
        "::error file=a b.py,line=2,title=elf guard::guards/no-print: No print. Adds: print(2)"
    )
    assert f"{expected} Instead: log.info\n" in result.stdout
    assert "::notice title=elf check::Not checkable" in result.stdout


def test_a_milder_action_and_an_oversized_file_do_not_fail(branch):
    branch.write("old.py", "print(1)\n")
    branch.write("big.py", "print(1)\n" * 300_000)
    result = branch.elf("check", "--base", "main")
    assert result.exit_code == 0
    assert "old.py:2: warning: guards/keep: Keep tests. Removes: def test_a" in result.stdout
    assert "big.py: it is over 2 MB" in result.stdout


def test_a_change_cannot_remove_the_guard_that_it_breaks_and_meets_its_own(branch):
    branch.entry("guards/all.yaml", "text: No eval.\nwhen: {adds: eval}")
    branch.write("a.py", "print(2)\neval(2)\n")
    branch.commit()
    assert sorted(found(branch, "--base", "main")) == [("a.py", 1, "error"), ("a.py", 2, "error")]


def test_an_obligation_is_met_by_any_commit_of_the_branch(branch):
    branch.write("models.py", "a = 2\n")
    branch.commit()
    assert found(branch, "--base", "main") == [("models.py", 1, "error")]
    branch.write("1.sql", "alter")
    branch.commit()
    branch.write("models.py", "a = 3\n")
    branch.git("add", "models.py")
    assert found(branch, "--base", "main") == found(branch, "--staged") == []


def test_each_project_of_a_monorepo_judges_from_its_own_root(branch):
    branch.write("web/.opencode/elf/guards/g.yaml", "text: No.\nwhen: {paths: src/**, adds: eval}")
    branch.write("web/src/a.py", "eval(1)\nprint(1)\n")
    branch.write("src/a.py", "eval(1)")
    assert sorted(found(branch, "--base", "main")) == [("web/src/a.py", n, "error") for n in (1, 2)]
    package = Project(branch.root / "web")
    assert sorted(found(package, "--base", "main")) == [("src/a.py", n, "error") for n in (1, 2)]


def test_as_a_git_hook_it_judges_what_is_being_committed(branch):
    hook = branch.write(".git/hooks/pre-commit", f"#!/bin/sh\n{' '.join(ELF)} check --staged\n")
    hook.chmod(0o755)
    branch.write("old.py", "print(1)\nprint(2)\ndef test_a(): ...\n")
    assert found(branch, "--staged") == []
    done = subprocess.run(["git", "commit", "-am", "a"], cwd=branch.root, capture_output=True)
    assert done.returncode == 1
    assert b"old.py:2: error" in done.stderr


def test_what_a_merge_brings_in_is_not_the_staged_change(branch):
    branch.commit()
    branch.git("switch", "-q", "main")
    branch.write("theirs.py", "print(1)")
    branch.commit()
    branch.git("switch", "-q", "work")
    branch.git("merge", "--no-commit", "main")
    assert found(branch, "--staged") == []


def test_a_repository_with_no_commits_or_no_such_base(project):
    project.entry("guards/all.yaml", GUARDS)
    project.write("a.py", "print(1)")
    project.git("add", "-A")
    assert found(project, "--staged") == [("a.py", 1, "error")]
    assert "no commit yet" in project.elf("check", "--base", "main").stderr
    project.commit()
    assert "fetch-depth" in project.elf("check", "--base", "origin/main").stderr


@pytest.mark.parametrize("unless", ["{agent: docs}", "{command: tee}", "{input: {force: 'true'}}"])
def test_a_guard_that_a_session_may_have_lifted_is_not_checkable(project, unless):
    project.entry("guards/g.yaml", f"text: No eval.\nwhen: {{adds: eval}}\nunless: {unless}")
    project.write("a.py", "eval(1)")
    project.git("add", "-A")
    report = project.json("check", "--staged")
    assert (report["ok"], report["not_checkable"]) == (True, ["guards/g"])


def test_a_detached_pull_request_is_on_the_branch_that_github_names(branch, monkeypatch):
    branch.entry("guards/g.yaml", "text: No eval.\nwhen: {adds: eval}\nunless: {branch: spike/*}")
    branch.write("a.py", "eval(1)")
    branch.git("switch", "-q", "--detach")
    monkeypatch.setenv("GITHUB_HEAD_REF", "fix")
    assert found(branch, "--base", "main") == [("a.py", 1, "error")]
    monkeypatch.setenv("GITHUB_HEAD_REF", "spike/a")
    assert found(branch, "--base", "main") == []
