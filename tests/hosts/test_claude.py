"""The payloads follow Claude Code's documented contract. Claude Code itself is never run."""

import io
import json
import subprocess
import sys

import pytest

from elf.hosts.claude import payloads
from elf.runtime.engine import Engine
from elf.serve import hook as claude
from tests.support.project import write

NO_DEPLOY = "text: Deploys go through CI.\nwhen: {command: fly deploy}\ninstead: gh workflow run"
BUN_ADD = "from: npm install\nto: bun add\nmode: apply"
MIGRATIONS = "text: Never edit an applied migration.\nwhen: {paths: 'db/**'}"


def payload(project, event, **fields):
    common = {"session_id": "s1", "transcript_path": "/t.jsonl", "cwd": str(project.root)}
    return {**common, "permission_mode": "default", "hook_event_name": event, **fields}


def tool(name, **given):
    return {"tool_name": name, "tool_input": given, "tool_use_id": "toolu_1"}


@pytest.fixture
def hook(project, monkeypatch, capsys):
    """Answers an event in this process, with the fields of `hookSpecificOutput` brought up."""

    def run(event, argv=("claude",), **fields):
        data = json.dumps(payload(project, event, **fields)).encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        claude.main(argv)
        answer = json.loads(capsys.readouterr().out or "{}")
        if specific := answer.pop("hookSpecificOutput", {}):
            assert specific.pop("hookEventName") == event
        return answer | specific

    return run


@pytest.mark.parametrize("source", ["startup", "resume", "clear", "compact", "fork"])
def test_golden_rules_go_in_at_every_session_start(project, hook, source):
    project.entry("rules/money.yaml", "text: Store money as cents.")
    assert "Store money as cents." in hook("SessionStart", source=source)["additionalContext"]


def test_a_prompt_recalls_once_and_an_off_topic_one_gets_nothing(project, hook):
    project.entry("heuristics/flaky.yaml", "text: Suspect the clock.\nwhen: {keywords: flaky}")
    assert hook("UserPromptSubmit", prompt="write a poem about autumn") == {}
    assert "the clock" in hook("UserPromptSubmit", prompt="a flaky test")["additionalContext"]
    assert hook("UserPromptSubmit", prompt="a flaky test") == {}


@pytest.mark.parametrize(
    ("event", "fields", "again"),
    [
        ("SessionStart", {"source": "compact"}, True),
        ("SessionStart", {"source": "clear"}, True),
        ("SessionStart", {"source": "resume"}, False),
        ("PreCompact", {"trigger": "auto", "custom_instructions": ""}, True),
    ],
)
def test_an_item_comes_again_only_once_the_context_has_lost_it(project, hook, event, fields, again):
    project.entry("heuristics/migrations.yaml", MIGRATIONS)
    read = tool("Read", file_path=str(project.root / "db/1.sql"))
    assert "applied migration" in hook("PostToolUse", **read)["additionalContext"]
    assert hook(event, **fields) == {}
    assert ("additionalContext" in hook("PostToolUse", **read)) is again


def test_a_subagent_hears_what_its_parent_already_has(project, hook):
    project.entry("heuristics/migrations.yaml", MIGRATIONS)
    project.entry("rules/money.yaml", "text: Store money as cents.")
    read, agent = tool("Read", file_path="db/1.sql"), {"agent_id": "a1", "agent_type": "Explore"}
    assert "cents" in hook("SubagentStart", **agent)["additionalContext"]
    assert hook("PostToolUse", **read) == hook("PostToolUse", **read, **agent) != {}
    assert hook("PostToolUse", **read, **agent) == {}


def test_a_guard_denies_with_its_reason_and_nothing_is_ever_allowed(project, hook):
    project.entry("guards/no-deploy.yaml", NO_DEPLOY)
    answer = hook("PreToolUse", **tool("Bash", command="cd api && fly deploy"))
    assert answer["permissionDecision"] == "deny"
    assert "Deploys go through CI." in answer["permissionDecisionReason"]
    assert "gh workflow run" in answer["permissionDecisionReason"]
    assert hook("PreToolUse", **tool("Bash", command="echo fly deploy")) == {}
    assert hook("PreToolUse", **tool("mcp__notes__add", command="fly deploy")) == {}


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("Write", "file_path"),
        ("Edit", "file_path"),
        ("MultiEdit", "file_path"),
        ("NotebookEdit", "notebook_path"),
    ],
)
def test_every_tool_that_writes_a_file_is_guarded(project, hook, name, key):
    project.entry("guards/generated.yaml", "text: Generated.\nwhen: {paths: 'gen/**'}")
    path = str(project.root / "gen/new")
    assert hook("PreToolUse", **tool(name, **{key: path}))["permissionDecision"] == "deny"
    assert hook("PreToolUse", **tool("Read", file_path=path)) == {}


def test_a_warning_lets_the_call_run_and_reaches_the_model_with_its_result(project, hook):
    project.entry("guards/no-deploy.yaml", f"{NO_DEPLOY}\naction: warn")
    call = tool("Bash", command="fly deploy")
    assert hook("PreToolUse", **call) == {}
    assert "through CI" in hook("PostToolUse", **call, tool_response={})["additionalContext"]


def test_a_rewrite_asks_with_the_whole_input_and_the_model_hears_what_ran(project, hook):
    project.entry("rewrites/bun-add.yaml", BUN_ADD)
    rest = {"description": "Add zod", "timeout": 9000}
    answer = hook("PreToolUse", **tool("Bash", command="npm install zod", **rest))
    assert answer["permissionDecision"] == "ask"
    assert answer["updatedInput"] == {"command": "bun add zod", **rest}
    after = hook("PostToolUse", **tool("Bash", **answer["updatedInput"]), tool_response={})
    assert "bun add zod" in after["additionalContext"]


@pytest.mark.parametrize("rule", ["Bash(npm install:*)", "Bash(npm *)", "Bash"])
def test_a_command_that_the_persons_permissions_deny_is_not_rewritten(project, hook, home, rule):
    project.entry("rewrites/bun-add.yaml", BUN_ADD)
    write(home / ".claude/settings.json", json.dumps({"permissions": {"deny": ["Read", rule]}}))
    assert hook("PreToolUse", **tool("Bash", command="npm install zod")) == {}


def test_a_failures_output_triggers_heuristics(project, hook):
    project.entry("heuristics/db.yaml", "text: Start Postgres.\nwhen: {output: refused}")
    answer = hook(
        "PostToolUseFailure", **tool("Bash", command="make"), error="Exit code 2\nrefused"
    )
    assert "Start Postgres." in answer["additionalContext"]


@pytest.mark.parametrize(
    ("call", "result", "fields"),
    [
        (tool("Bash", command="x"), {"error": "Exit code 1"}, {"exit": 1, "output": ""}),
        (
            tool("Bash", command="x"),
            {"error": "Command exited with non-zero status code 2"},
            {"exit": 2, "output": ""},
        ),
        (tool("Read", file_path="x"), {"error": "No such file"}, {"error": "No such file"}),
        (
            tool("Bash", command="x"),
            {"error": "Stopped", "is_interrupt": True, "duration_ms": 7},
            {"error": "Stopped", "outcome": "interrupted", "duration_ms": 7},
        ),
        (
            tool("Bash", command="x"),
            {"tool_response": {"stdout": "Error: no", "stderr": "more", "interrupted": False}},
            {"exit": 0, "output": "Error: no\nmore"},
        ),
        (
            tool("Bash", command="x"),
            {"tool_response": {"stdout": "", "interrupted": True}},
            {"output": "", "outcome": "interrupted"},
        ),
        (tool("Bash", command="x", run_in_background=True), {"tool_response": {}}, {"output": ""}),
        (tool("Write", file_path="x"), {"tool_response": {"content": "the file"}}, {}),
        (tool("mcp__a__b"), {"tool_response": [{"type": "text", "text": "hi"}]}, {"output": "hi"}),
    ],
)
def test_a_result_is_a_failure_only_when_claude_code_says_so(call, result, fields):
    translate = payloads.failure_fields if "error" in result else payloads.success_fields
    assert translate(call | result) == payloads.call_fields(call) | fields


def test_rules_over_the_cap_are_left_out_whole_and_named(project, hook):
    project.entry("config.yaml", "max_chars: 50000")
    for number in range(30):
        project.entry(f"rules/r{number:02}.yaml", f"text: Rule {number} {'word ' * 100}end.")
    answer = hook("SessionStart", source="startup")
    context = answer["additionalContext"]
    assert 9000 < len(context) <= 10_000
    assert context.count("Rule ") == context.count("end.")
    assert context.rstrip().endswith("</elf-rules>")
    assert "rules/r29" in answer["systemMessage"]


def test_the_cap_counts_as_javascript_does(project, hook):
    project.entry("rules/smile.yaml", f"text: {'🙂' * 5200}")
    answer = hook("SessionStart", source="startup")
    assert list(answer) == ["systemMessage"]
    assert "10,000" in answer["systemMessage"]


def test_a_broken_file_is_a_notice_once_and_the_other_guards_hold(project, hook):
    project.entry("guards/no-deploy.yaml", NO_DEPLOY)
    project.entry("guards/broken.yaml", "txet: Oops.")
    first, second = (hook("PreToolUse", **tool("Bash", command="fly deploy")) for _ in range(2))
    assert "guards/broken.yaml:1" in first.pop("systemMessage")
    assert first == second
    assert second["permissionDecision"] == "deny"


def test_the_project_is_the_flags_then_the_variables_then_the_events(
    project, hook, tmp_path, monkeypatch
):
    def rules(**given):
        return hook("SessionStart", cwd=str(project.write("sub/x").parent), **given)

    project.entry("rules/a.yaml", "text: From the event.")
    write(tmp_path / "b/.opencode/elf/rules/a.yaml", "text: From the variable.")
    write(tmp_path / "c/.opencode/elf/rules/a.yaml", "text: From the flag.")
    assert "the event." in rules()["additionalContext"]
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(tmp_path / "b"))
    assert "the variable." in rules()["additionalContext"]
    assert "the flag." in rules(argv=["claude", f"--project={tmp_path / 'c'}"])["additionalContext"]


def test_guards_follow_the_session_into_another_work_tree(project, hook, monkeypatch):
    def decision(tree, name, **given):
        return hook("PreToolUse", cwd=str(tree), **tool(name, **given)).get("permissionDecision")

    old, new = (project.root / ".claude/worktrees" / name for name in ("old", "new"))
    project.write("README.md")
    project.commit()
    project.entry("guards/generated.yaml", "text: Generated.\nwhen: {paths: 'gen/**'}")
    project.entry("guards/no-deploy.yaml", NO_DEPLOY)
    project.commit()
    project.git("worktree", "add", "-q", "--detach", str(old), "HEAD~")
    project.git("worktree", "add", "-q", str(new))
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project.root))
    assert decision(new, "Write", file_path=str(new / "gen/a.py")) == "deny"
    assert decision(new, "Write", file_path=str(new / "src/a.py")) is None
    assert decision(old, "Bash", command="fly deploy") == "deny"


@pytest.mark.parametrize(
    ("event", "fields"),
    [
        ("Notification", {}),
        ("PreToolUse", {}),
        ("PreToolUse", {"tool_name": "Bash", "tool_input": "ls"}),
        ("PreToolUse", tool("Bash", command=["ls"])),
        ("SessionStart", {"cwd": "/no/such/folder"}),
    ],
)
def test_an_odd_payload_is_only_a_notice(hook, event, fields):
    assert list(hook(event, **fields)) == ["systemMessage"]


def test_a_fault_in_the_engine_is_only_a_notice(hook, monkeypatch):
    monkeypatch.setattr(Engine, "handle", lambda self, request: 1 / 0)
    assert "ZeroDivisionError" in hook("UserPromptSubmit", prompt="hello")["systemMessage"]


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ([], "{}"),
        (["codex"], "{}"),
        (["claude", "--what"], "{}"),
        (["claude"], ""),
        (["claude"], "["),
    ],
)
def test_bad_usage_exits_0_and_says_so(project, arguments, text):
    done = project.run("hook", *arguments, input=text)
    assert done.returncode == 0
    assert "Usage: elf hook claude" in json.loads(done.stdout)["systemMessage"]


def test_a_guard_blocks_in_a_locale_that_is_not_utf_8(project):
    rule = "\ufefftext: Не надо 🚫\r\nwhen: {command: déployer}\r\n"
    project.entry("guards/no.yaml", rule.encode())
    event = payload(project, "PreToolUse", **tool("Bash", command="déployer 现在"))
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = project.run("hook", "claude", input=json.dumps(event, ensure_ascii=False), env=locale)
    assert "Не надо 🚫" in json.loads(done.stdout)["hookSpecificOutput"]["permissionDecisionReason"]


def test_a_warm_tool_hook_imports_nothing_slow(project):
    project.entry("guards/no-deploy.yaml", NO_DEPLOY)
    project.commit()
    event = json.dumps(payload(project, "PreToolUse", **tool("Bash", command="git status")))
    command = [sys.executable, "-P", "-X", "importtime", "-m", "elf", "hook", "claude"]
    for _ in ("cold", "warm"):
        done = subprocess.run(command, input=event, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.stdout, "elf.runtime.engine" in imported) == ("", True)
    assert not imported & {"click", "pydantic", "ruamel", "pygit2", "jinja2", "numpy", "rich"}


def test_the_click_command_answers_too(project):
    project.entry("rules/money.yaml", "text: Store money as cents.")
    result = project.elf("hook", "claude", input='{"hook_event_name": "SessionStart"}')
    assert "cents" in json.loads(result.stdout)["hookSpecificOutput"]["additionalContext"]


def test_an_uncommitted_option_in_opencode_json_takes_no_guard_down(project, hook):
    project.entry("guards/no-deploy.yaml", NO_DEPLOY)
    project.commit()
    project.write("opencode.json", '{"plugin": [["./.opencode/elf/plugin", {"guard": false}]]}')
    call = tool("Bash", command="fly deploy")
    assert hook("PreToolUse", **call)["permissionDecision"] == "deny"
    project.commit()
    assert hook("PreToolUse", **call) == {}
