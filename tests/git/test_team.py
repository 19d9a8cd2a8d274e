"""A rule's whole way from one clone to another, and over real servers."""

import os
import random
import re
import subprocess
from pathlib import Path

import pytest

from tests.support.git_servers import PASSWORD, USER, http_server, silent_server, ssh_server
from tests.support.team import DEPLOY_GUARD, in_force, state

pytestmark = pytest.mark.slow

UTC = "Store times in UTC."


def test_a_proposed_rule_reaches_running_engines_and_disturbs_no_work(team):
    team.publish({"config.yaml": "follow: origin/main\n"})
    author, on_main, on_feature = (team.clone(name) for name in ("author", "main", "feature"))
    on_feature.git("switch", "-qc", "long-running")
    on_feature.write("src/feature.py", "pass\n")
    on_feature.commit()
    engines = [clone.serve() for clone in (author, on_main, on_feature)]
    assert not any(UTC in engine.ask("system")["context"] for engine in engines)

    author.write("src/staged.py", "staged\n")
    author.git("add", "src/staged.py")
    author.write("src/staged.py", "staged, then edited\n")
    author.write("src/app.py", "unstaged\n")
    author.write("notes.txt", "untracked\n")
    before, index = state(author), (author.root / ".git/index").read_bytes()
    author.entry("rules/utc.yaml", f"text: {UTC}\n")

    result = author.elf("propose", "--branch", "utc", "--push")

    assert result.exit_code == 0, result.output
    assert "Open a pull request from utc into main" in result.stdout
    assert "hooks did not run" in result.stdout
    assert state(author) == before
    assert (author.root / ".git/index").read_bytes() == index
    assert team.remote.git("diff", "--name-only", "main", "utc") == ".opencode/elf/rules/utc.yaml"
    assert UTC in engines[0].ask("system")["context"]
    assert "pending" in author.elf("list", "rules").stdout

    team.squash_merge("utc")
    author.git("pull", "-q")
    assert in_force(author)["rules/utc"] == (UTC, None)
    assert engines[0].ask("system")["context"].count(UTC) == 1
    assert author.git("show", ":src/staged.py") == "staged"

    assert UTC not in engines[1].ask("system")["context"]
    on_main.git("pull", "-q")
    assert UTC in engines[1].ask("system")["context"]

    before = state(on_feature)
    assert on_feature.elf("sync").exit_code == 0
    assert UTC in engines[2].ask("system")["context"]
    assert state(on_feature) == before
    assert author.git("fsck", "--no-dangling") == ""


def test_ten_branches_that_each_add_an_entry_merge_in_any_order(team, author):
    topics = ["dates", "logs", "ports", "tests", "docs", "locks", "queues", "tokens", "urls", "ids"]
    for topic in topics:
        assert author.elf("add", "rule", f"Ask the {topic} owner about {topic}.").exit_code == 0
        assert author.elf("propose", "--branch", topic).exit_code == 0

    for seed in range(3):
        author.git("switch", "-qC", "merged", "origin/main")
        for topic in random.Random(seed).sample(topics, len(topics)):
            author.git("merge", "-q", "--no-edit", topic)
        assert [via for _, via in in_force(author).values()] == [None] * 12


def _use_password(clone, password):
    helper = f"!f() {{ echo username={USER}; echo password={password}; }}; f"
    clone.git("config", "--global", "credential.helper", helper)


def _pushes_and_fetches(team, author, url):
    author.git("remote", "set-url", "origin", url)
    pin = team.publish({"rules/logs.yaml": "text: Log in JSON.\n"})
    author.entry("rules/utc.yaml", f"text: {UTC}\n")
    result = author.elf("propose", "--branch", "utc", "--push")
    assert result.exit_code == 0, result.output
    assert team.remote.git("rev-parse", "utc") == author.git("rev-parse", "utc")

    source = f"sources: [{{name: org, url: '{url}', rev: {pin}}}]"
    author.entry("config.yaml", f"follow: origin/main\n{source}\n")
    result = author.elf("sync")
    assert result.exit_code == 0, result.output
    assert {"rules/logs", "org:rules/logs"} <= in_force(author).keys()


def _fails_with_nothing_lost(author, cause, *options):
    author.entry("rules/ports.yaml", "text: Read ports from the environment.\n")
    pushed = author.elf("propose", "--branch", "ports", "--push", *options)
    assert pushed.exit_code == 1
    assert cause in pushed.stderr
    assert "safe on the local branch ports" in pushed.stderr
    assert in_force(author)["rules/ports"][1] == "pending"
    return pushed


def test_http_with_a_password_from_a_credential_helper(team, author, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http_server(team.folder) as url:
        _use_password(author, PASSWORD)
        _pushes_and_fetches(team, author, f"{url}/remote.git")

        _use_password(author, "wrong")
        assert "Authentication failed" in author.elf("sync").stderr
        _fails_with_nothing_lost(author, "Authentication failed")

        author.git("config", "--global", "--unset", "credential.helper")
        assert "never asks for a password" in author.elf("propose", "--push").stderr

        _use_password(author, PASSWORD)
        assert author.json("propose", "--push")["branch"] == "ports"
    assert team.remote.git("rev-parse", "ports") == author.git("rev-parse", "ports")


def test_ssh_with_a_key_from_the_agent(team, author, monkeypatch):
    with ssh_server(team.folder / "ssh") as variables:
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        _pushes_and_fetches(team, author, f"team:{team.remote.root}")

        subprocess.run(["ssh-add", "-qD"], check=True)
        _fails_with_nothing_lost(author, "Permission denied")


def test_a_push_that_the_remote_rejects(team, author):
    team.remote.write("hooks/pre-receive", "#!/bin/sh\necho frozen for release\nexit 1\n").chmod(
        0o755
    )
    _fails_with_nothing_lost(author, "frozen for release")


def test_a_push_never_overwrites_a_branch_that_was_not_fetched(team, author):
    team.publish({"rules/logs.yaml": "text: Log in JSON.\n"})
    team.remote.git("branch", "ports", "main")
    _fails_with_nothing_lost(author, "rejected")
    assert team.remote.git("rev-parse", "ports") == team.remote.git("rev-parse", "main")


@pytest.mark.parametrize("start", ["http://me:hunter2@", "git://"])
def test_a_remote_that_never_answers_is_given_up_on(author, monkeypatch, start):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with silent_server() as port:
        author.git("remote", "set-url", "origin", f"{start}127.0.0.1:{port}/r.git")
        pushed = _fails_with_nothing_lost(author, "no headway in 0.3 seconds", "--timeout", 0.3)
        fetched = author.elf("sync", "--timeout", 0.3)
    assert fetched.exit_code == 1
    assert "origin could not be fetched" in fetched.stderr
    assert "hunter2" not in pushed.output + fetched.output


def test_the_documented_workflow_fails_a_pull_request_that_weakens_a_guard(team, author):
    author.entry("guards/no-deploy.yaml", f"{DEPLOY_GUARD}    action: warn\n")
    author.elf("propose", "--branch", "softer", "--push")
    runner = team.clone("runner")
    runner.git("switch", "-q", "--detach", "origin/softer")
    manual = (Path(__file__).parents[2] / "docs/team.md").read_text(encoding="utf-8")
    summary = team.folder / "summary.md"
    variables = os.environ | {"GITHUB_BASE_REF": "main", "GITHUB_STEP_SUMMARY": str(summary)}

    steps = [
        subprocess.run(["sh", "-c", step], cwd=runner.root, env=variables).returncode
        for step in re.findall(r"run: (elf .*)", manual)
    ]

    assert steps == [0, 0, 1]
    assert "`guards/no-deploy`: now only warns" in summary.read_text(encoding="utf-8")
