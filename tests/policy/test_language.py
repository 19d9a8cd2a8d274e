"""The manual's guards, each key that looks beyond the command, and `unless`."""

import re
from pathlib import Path

import pytest

from elf.compiler.parse import parse_entries
from elf.model.entries import PROJECT, Example, Step
from elf.model.events import ToolCall
from elf.policy import scenarios
from elf.policy.examples import failures
from elf.policy.state import State
from tests.policy.support import ROOT, bash, entries, policy

MANUAL = (Path(__file__).parents[2] / "docs/rules.md").read_text("utf-8")
GUARDS = {
    entry.name.removeprefix("guards/"): entry
    for text in re.findall(r"```yaml\n(.*?)```", MANUAL, re.S)
    for entry in entries("guards/manual", text)
}


def guard(when, unless="[]"):
    return policy(entries("guards/g", f"text: No.\nwhen: {when}\nunless: {unless}"))


def story(*steps):
    """Turn "edit a.py" and "pass pytest" into a history."""
    pairs = (step.split(" ", 1) for step in steps)
    return tuple(Step(**{verb.replace("pass", "pass_"): what}) for verb, what in pairs)


def decide(chosen, *steps, **example):
    return scenarios.decide(chosen, Example(history=story(*steps), **example))


SQL = {"project_id": "prod-eu", "query": "DELETE FROM carts"}


@pytest.mark.parametrize("name", GUARDS)
def test_the_examples_in_the_manual_pass(name):
    assert list(failures(GUARDS[name], ROOT)) == []


@pytest.mark.parametrize(
    ("name", "steps", "example", "action"),
    [
        ("no-print", [], {"path": "app/a.py", "new": "print(x)"}, "block"),
        ("no-print", [], {"path": "app/a.py", "old": "print(x)", "new": "print(y)"}, None),
        ("no-print", [], {"path": "scripts/a.py", "new": "print(x)"}, None),
        ("keep-tests", [], {"path": "tests/a.py", "new": "@pytest.mark.xfail"}, "ask"),
        ("keep-tests", [], {"path": "tests/a.py", "old": "def test_a(): ..."}, "ask"),
        ("keep-tests", [], {"path": "tests/a.py", "old": "def test_a", "new": "def test_b"}, None),
        ("test-first", ["edit src/a.py"], {"command": "git commit"}, "block"),
        ("test-first", ["edit src/a.py", "pass make test"], {"command": "git commit"}, None),
        ("test-first", ["edit README.md"], {"command": "git commit"}, None),
        ("test-first", ["edit src/a.py"], {}, None),
        ("regenerate", ["edit proto/a.proto"], {}, "block"),
        ("regenerate", ["edit proto/a.proto", "pass make proto"], {}, None),
        ("regenerate", ["edit proto/a.proto"], {"command": "ls"}, None),
        ("migration", ["edit app/models/a.py"], {}, "block"),
        ("migration", ["edit app/models/a.py", "edit db/migrations/2.sql"], {}, None),
        ("migration", ["edit db/migrations/2.sql"], {}, None),
        ("not-on-main", [], {"command": "git push", "branch": "main"}, "block"),
        ("not-on-main", [], {"command": "git commit", "branch": "release/1.2"}, "block"),
        ("not-on-main", [], {"command": "git commit", "branch": "Main"}, None),
        ("not-on-main", [], {"command": "git commit"}, None),
        ("link-the-issue", [], {"command": "gh pr create --body 'Tidy up'"}, "block"),
        ("link-the-issue", [], {"command": "gh pr create --body 'Fixes #12'"}, None),
        ("link-the-issue", [], {"command": "echo 'Fixes #12'; gh pr create"}, "block"),
        ("link-the-issue", [], {"command": "gh pr create --body-file - <<E\nFixes #1\nE"}, None),
        ("link-the-issue", [], {"command": "echo 'Fixes #1' >b; gh pr create -F b"}, None),
        ("changeset-style", [], {"path": ".changeset/a.md"}, "remind"),
        ("production-sql", [], {"tool": "mcp__db__execute_sql", "input": SQL}, "ask"),
        ("production-sql", [], {"tool": "DB_execute_sql", "input": SQL}, "ask"),
        ("production-sql", [], {"tool": "db_explain", "input": SQL}, None),
        ("production-sql", [], {"tool": "execute_sql", "input": SQL | {"project_id": "dev"}}, None),
        ("production-sql", [], {"tool": "execute_sql", "input": {"query": "drop a"}}, None),
    ],
)
def test_the_guards_in_the_manual(name, steps, example, action):
    assert decide(policy([GUARDS[name]]), *steps, **example).action == action


PUSH = guard("{command: git push, changed: 'src/**'}", "{passed: pytest}")
EDIT = "edit src/a.py"


@pytest.mark.parametrize(
    ("steps", "line", "reason"),
    [
        ([EDIT], "git push", "no passing run of `pytest`"),
        ([EDIT, "fail pytest"], "git push", "failed"),
        ([EDIT, "pass pytest"], "git push", None),
        ([EDIT, "pass cd src && uv run python -m pytest -x 2>&1"], "git push", None),
        ([EDIT, "pass pytest", EDIT], "git push", "no passing run"),
        ([EDIT, "pass pytest", "fail pytest"], "git push", "failed"),
        ([EDIT, "pass pytest", "pass pytest | tail"], "git push", None),
        ([EDIT, "pass pytest | tail"], "git push", "set -o pipefail"),
        ([EDIT, "pass pytest || true"], "git push", "`||` hides"),
        ([EDIT, "pass true || pytest"], "git push", "`||` hides"),
        ([EDIT, "pass pytest; echo"], "git push", "after it hides"),
        ([EDIT, "pass pytest &"], "git push", "foreground"),
        ([EDIT, "pass ! pytest"], "git push", "hides"),
        ([EDIT, "pass echo $(pytest)"], "git push", "hides"),
        ([EDIT, "pass echo pytest"], "git push", "no passing run"),
        ([EDIT, "pass cd /srv/other && pytest"], "git push", "no passing run"),
        ([EDIT, "pass set -o pipefail; pytest | tail"], "git push", None),
        ([EDIT, "pass bash -eo pipefail -c 'pytest | tail'"], "git push", None),
        ([EDIT, "pass (set -o pipefail); pytest | tail"], "git push", "pipe hides"),
        ([EDIT, "pass set -o pipefail; sh -c 'pytest | tail'"], "git push", "pipe hides"),
        ([EDIT, "pass set -o pipefail; set +o pipefail; pytest | tail"], "git push", "pipe hides"),
        *(
            ([EDIT, f"pass pytest {flag}"], "git push", f"`{flag}`")
            for flag in ("--collect-only", "--help", "--version", "--dry-run")
        ),
        ([EDIT, "pass pytest && sed -i s/a/b/ src/a.py"], "git push", "then wrote src/a.py"),
        ([EDIT, "pass git stash && pytest && git stash pop"], "git push", "`git stash` comes"),
        ([EDIT, "pass pytest && git checkout main"], "git push", "`git checkout` comes"),
        ([EDIT, "pass git pull && pytest && git switch -c fix && git commit"], "git push", None),
        ([EDIT, "pass pytest && git restore --staged a && git stash list"], "git push", None),
        ([EDIT, "pass docker compose exec -d app pytest"], "git push", "foreground"),
        ([EDIT, "pass docker compose exec app pytest -d"], "git push", None),
        ([EDIT, "pass setsid -f pytest"], "git push", "foreground"),
        ([EDIT, "fail pytest && git push"], "git push", "or a later command"),
        ([EDIT], "git stash && pytest && git stash pop && git push", "`git stash` comes"),
        ([EDIT], "pytest && git checkout -b fix && git push", None),
        ([EDIT], "docker run -d app pytest && git push", "foreground"),
        ([EDIT, "pass pytest"], "pytest; git push", None),
        ([EDIT, "pass pytest"], "mv src/a.py a.py && git push", "no passing run"),
        ([], "git rm src/a.py && git commit && git push", "no passing run"),
        ([EDIT], "pytest && git push", None),
        ([EDIT], "uv run pytest && git add . && git push 2>&1 | tail; echo done", None),
        ([EDIT], 'pytest && git commit -m "$(cat m)" && git push', None),
        ([EDIT], "set -o pipefail; pytest | tail && git push", None),
        ([EDIT], "pytest; git push", "`&&`"),
        ([EDIT], "pytest\ngit push", "`&&`"),
        ([EDIT], "pytest || git push", "`&&`"),
        ([EDIT], "pytest & git push", "`&&`"),
        ([EDIT], "pytest && echo ok; git push", "`&&`"),
        ([EDIT], "true || pytest && git push", "`&&`"),
        ([EDIT], "! pytest && git push", "`&&`"),
        ([EDIT], "pytest | tail && git push | cat", "pipefail"),
        ([EDIT], "pytest --help && git push", "`--help`"),
        ([EDIT], "git push && pytest", "no passing run"),
        ([EDIT], "pytest && sed -i s/a/b/ src/a.py && git push", "no passing run"),
        ([EDIT, "pass pytest"], "rm src/a.py; git push", "no passing run"),
        ([], "echo x > src/a.py && git push", "no passing run"),
    ],
)
def test_a_run_counts_only_if_it_provably_passed_on_this_content(steps, line, reason):
    found = decide(PUSH, *steps, command=line).findings
    assert [reason in finding.detail for finding in found] == ([True] if reason else [])


@pytest.mark.parametrize(
    ("fields", "outcome"),
    [
        ({"exit": 0}, "passed"),
        ({"exit": 2}, "failed"),
        ({"error": "Timed out"}, "failed"),
        ({}, "uncounted"),
        ({"exit": 0, "outcome": "interrupted"}, "uncounted"),
        ({"exit": 0, "input": {"run_in_background": True}}, "uncounted"),
    ],
)
def test_a_run_needs_an_exit_status_from_the_host(fields, outcome):
    assert [run.outcome for run in PUSH.runs(bash("pytest", **fields)).values()] == [outcome]


@pytest.mark.parametrize(
    ("branch", "line", "blocked"),
    [
        ("main", "git switch -c fix && git commit", False),
        ("main", "git checkout -b fix origin/main; git commit", False),
        ("main", "git switch --detach && git commit", False),
        ("main", "git checkout HEAD -- a && git commit", True),
        ("main", "git -C /srv/other switch -c fix && git commit", True),
        ("main", "git commit && git switch -c fix", True),
        ("fix", "git checkout main && git commit", True),
    ],
)
def test_the_branch_follows_a_switch_earlier_in_the_line(branch, line, blocked):
    chosen = guard("{command: git commit, branch: main}")
    assert decide(chosen, command=line, branch=branch).blocked is blocked


@pytest.mark.parametrize(
    ("when", "unless", "line", "blocked"),
    [
        ("{command: cargo test, operands: none}", "[]", "cargo test --release", True),
        ("{command: cargo test, operands: none}", "[]", "cargo test parser", False),
        ("{command: cargo test, operands: required}", "[]", "cargo test parser", True),
        ("{command: cargo test}", "{operands: required}", "cargo test", True),
        ("{command: cargo test}", "{operands: required}", "cargo test parser", False),
        ("{command: make}", "[{flags: -n}, {directory: docs}]", "cd docs && make", False),
        ("{command: make}", "[{flags: -n}, {directory: docs}]", "make -n; make", True),
        ("{command: make}", "{flags: -n}", "sudo -n make", True),
        ("{command: pytest}", "{command: uv run}", "uv run pytest", False),
        ("{command: pytest}", "{command: uv run}", "uv run ruff && pytest", True),
        ("{command: git add}", "{paths: docs}", "git add", True),
        ("{command: rm}", "{paths: docs}", "rm docs/a docs/b", False),
        ("{command: rm}", "{paths: docs}", "rm docs/a src/b", True),
        ("{command: git add}", "{paths: docs}", "git add docs/a", False),
        ("{command: git add}", "{paths: docs}", "git add docs/a src/b", True),
        ("{command: rm, paths: '*.py'}", "{paths: docs}", "rm docs/a.py b.txt", False),
        ("{command: rm, paths: '*.py'}", "{paths: docs}", "rm docs/a.py b.py", True),
        ("{tools: bash}", "{command: [ls, cat]}", "cd a && ls | cat", False),
        ("{tools: bash}", "{command: [ls, cat]}", "ls && make", True),
    ],
)
def test_unless_is_judged_on_the_same_command_and_file(when, unless, line, blocked):
    assert guard(when, unless).decide(bash(line)).blocked is blocked


def test_unless_leaves_out_some_of_the_changed_files():
    chosen = guard("{changed: src}", "[{paths: src/generated}, {changed: CHANGELOG.md}]")
    assert not decide(chosen, "edit src/generated/a.py").blocked
    assert decide(chosen, "edit src/generated/a.py", EDIT).blocked


@pytest.mark.parametrize(
    ("wanted", "arguments", "blocked"),
    [
        ("{a.b: ^x}", {"a": {"b": "xy"}}, True),
        ("{a.b: ^x}", {"a.b": "xy"}, True),
        ("{a.b: ^x}", {"a": [{"b": "y"}, {"b": "x"}]}, True),
        ("{a.0.b: ^x}", {"a": [{"b": "y"}, {"b": "x"}]}, False),
        ("{a.b: ^x}", {"a": "x"}, False),
        ("{Force: ^true$}", {"Force": True}, True),
        ("{a: ''}", {"a": 0}, True),
        ("{a: ''}", {}, False),
    ],
)
def test_input_follows_dotted_paths(wanted, arguments, blocked):
    assert (
        guard(f"{{input: {wanted}}}").decide(ToolCall(tool="t", input=arguments)).blocked is blocked
    )


def test_the_agent_and_the_system_narrow_a_guard_or_a_heuristic():
    chosen = guard("{command: make, agent: 'pl*', os: [macos, windows]}")
    assert decide(chosen, command="make", agent="Plan", os="macos").blocked
    assert not decide(chosen, command="make", agent="build", os="macos").blocked
    assert not decide(chosen, command="make", agent="plan", os="linux").blocked
    advice = policy(entries("heuristics/h", "text: x\nwhen: {keywords: go}\nunless: {agent: plan}"))
    assert advice.advice_for_prompt("go", agent="build")
    assert not advice.advice_for_prompt("go", agent="plan")


def test_state_is_asked_for_only_once_the_other_keys_hold():
    class Untouchable(State):
        branch = changed = last_run = is_ignored = read = None

    chosen = policy(GUARDS.values())
    for call in (bash("ls && git status > out.txt"), ToolCall(tool="read", paths=("src/a.py",))):
        assert not chosen.decide(call, Untouchable()).findings


def test_outside_git_changed_and_branch_are_not_in_force():
    assert not policy(GUARDS.values()).decide(bash("echo > src/a.py; git commit")).findings


def test_a_question_keeps_the_rewrite_that_must_follow_it():
    rewrite = entries("rewrites/r", "from: npm publish\nto: pnpm publish\nmode: apply")
    asking = entries("guards/g", "text: x\nwhen: {command: npm publish}\naction: ask")
    decision = policy(rewrite, asking).decide(bash("npm publish"))
    assert (decision.action, decision.rewritten.command) == ("ask", "pnpm publish")


@pytest.mark.parametrize(
    ("kind", "text", "cause"),
    [
        ("guards", "when: {changed: a, passed: make}", "Move it under `unless`"),
        ("guards", "when: {command: ls}\nunless: {passed: make}", "Add `changed`"),
        ("guards", "when: {changed: a}\nunless: {command: make}", "use `passed`"),
        ("guards", "when: {command: git push}\nunless: {command: git}", "lifts it wherever"),
        ("guards", "when: {changed: a}\nunless: {changed: [a, b]}", "lifts it wherever"),
        ("guards", "when: {command: ls}\nunless: {output: a}", "does not see `output`"),
        ("guards", "when: {command: ls}\nunless: {}", "names no trigger"),
        ("guards", "when: {adds: a, tools: read}", "use `input`"),
        ("guards", "when: {adds: a, command: git push}", "make it `git commit`"),
        ("guards", "when: {adds: '(?=a)'}", "not a valid regex"),
        ("guards", "when: {input: {a: '('}}", "not a valid regex"),
        ("guards", "when: {input: a}", "must be a mapping"),
        ("guards", "when: {os: darwin}", "linux, macos, windows"),
        ("guards", "when: {command: ls, operands: some}", "none, required"),
        ("guards", "when: {command: ls, branch: '!main'}", "under `unless`"),
        ("guards", "when: {command: '\"'}\nunless: {command: ls}", "first words"),
        ("guards", "when: {changed: a}\nexamples: {match: {history: {edit: a, fail: b}}}", "one"),
        ("heuristics", "when: {changed: a}", "gives no advice"),
        ("heuristics", "when: {prompt: a, adds: b}", "looks at a message"),
        ("heuristics", "when: {prompt: a}\nunless: {paths: b}", "looks at a message"),
    ],
)
def test_what_can_never_hold_is_an_error(kind, text, cause):
    data = f"text: x\n{text}".encode()
    parsed = parse_entries(data, name=f"{kind}/a.yaml", origin=PROJECT, file="a.yaml")
    [problem] = parsed.problems
    assert (parsed.entries, problem.severity) == ((), "error")
    assert problem.line > 1
    assert cause in str(problem)


@pytest.mark.parametrize(
    ("when", "line", "blocked"),
    [
        ("{command: wrangler deploy, flags: --env=prod}", "wrangler deploy --env prod", True),
        ("{command: wrangler deploy, flags: --env=prod}", "wrangler deploy --env dev prod", False),
        ("{command: gh pr create --base master}", "gh pr create --base=master", True),
        ("{command: gh pr create --base master}", "gh pr create -d -t x --base master", True),
        ("{command: gh pr create --base=master}", "gh pr create --base master", True),
        ("{command: gh pr create --base master}", "gh pr create --base develop", False),
        ("{command: git push --force origin}", "git push origin --force", True),
        *(
            (f"{{command: {runner} {one}}}", f"{runner} {other}", True)
            for runner in ("npm", "pnpm", "yarn", "bun")
            for one, other in (("test:e2e", "run test:e2e"), ("run test:e2e", "test:e2e"))
        ),
        ("{command: bun test}", "bun run test", False),
        ("{command: pnpm run install}", "pnpm install", False),
        ("{command: python manage.py}", "python3.12 manage.py", True),
        ("{command: pip install}", "pip3 install a", True),
        ("{command: python2}", "python3", False),
        (
            "{command: gh pr create, args: Summary}",
            "gh pr create --body-file - <<E\nSummary\nE",
            True,
        ),
        ("{command: git commit, args: WIP}", "echo WIP | git commit -F -", True),
        ("{command: python, args: WIP}", "echo WIP | python -", False),
    ],
)
def test_a_command_matches_its_other_spellings(when, line, blocked):
    assert guard(when).decide(bash(line)).blocked is blocked


def test_outside_git_a_guard_that_only_a_change_could_lift_is_not_in_force():
    chosen = guard("{command: npm publish}", "{changed: CHANGELOG.md}")
    assert decide(chosen, command="npm publish").blocked
    assert not chosen.decide(bash("npm publish"), State()).blocked
