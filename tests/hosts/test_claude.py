"""The payloads follow Claude Code's documented contract. Claude Code itself is never run."""

import json
import subprocess
import sys

import pytest

from elf.hosts.instructions import LoadedInstructions
from elf.hosts.table import host_named
from elf.runtime.engine import Engine
from tests.support.project import write

pytestmark = pytest.mark.slow

NO_DEPLOY = "text: Deploys go through CI.\nwhen: {command: fly deploy}\ninstead: gh workflow run"
BUN_ADD = "from: npm install\nto: bun add\nmode: apply"
MIGRATIONS = "text: Never edit an applied migration.\nwhen: {paths: 'db/**'}"


def payload(project, event, **fields):
    common = {"session_id": "s1", "transcript_path": "/t.jsonl", "cwd": str(project.root)}
    return {**common, "permission_mode": "default", "hook_event_name": event, **fields}


def tool(name, **given):
    return {"tool_name": name, "tool_input": given, "tool_use_id": "toolu_1"}


@pytest.fixture
def host():
    return "claude"


@pytest.mark.parametrize("source", ["startup", "clear", "compact", "fork"])
def test_golden_rules_go_in_at_every_session_start(project, hook, source):
    project.entry("rules/money.yaml", "text: Store money as cents.")
    assert "Store money as cents." in hook("SessionStart", source=source)["additionalContext"]


def test_a_resumed_session_gets_the_golden_rules_only_if_it_lacks_them(project, hook, tmp_path):
    project.entry("rules/money.yaml", 'text: Store "money" in ¢.')
    rules = hook("SessionStart", source="startup")["additionalContext"]
    file = write(tmp_path / "t.jsonl", json.dumps({"content": [rules]}, ensure_ascii=False))
    assert hook("SessionStart", source="resume") == {}
    assert hook("SessionStart", source="resume", transcript_path=str(file)) == {}
    assert hook("SessionStart", source="fork", transcript_path=str(file)) == {}
    project.entry("rules/time.yaml", "text: Use UTC.")
    again = hook("SessionStart", source="resume", transcript_path=str(file))
    assert "Use UTC." in again["additionalContext"]


@pytest.mark.parametrize(
    ("fields", "source"),
    [
        ({"prompt": "fix it"}, None),
        ({"prompt": "fix it", "source": "sdk"}, None),
        ({"prompt": "elf allow", "agent_id": "a1"}, "system"),
        ({"prompt": "what is a <task-notification>?"}, None),
        ({"prompt": "<task-notification>\ndone\n</task-notification>"}, "system"),
        ({"prompt": "Stop hook feedback:\n<elf-finish>\nTest.\n</elf-finish>"}, "system"),
        *(
            ({"prompt": "elf allow", "source": source}, "system")
            for source in ("system", "loop_wakeup", "schedule_wakeup", "poll_event")
        ),
    ],
)
def test_a_prompt_that_no_person_typed_is_marked(hook, asked, fields, source):
    hook("UserPromptSubmit", **fields)
    assert asked[-1].get("source") == source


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


@pytest.mark.parametrize(
    ("event", "name"),
    [("PreToolUse", "PowerShell"), ("PreToolUse", "Monitor"), ("PreSkillShellCommand", "Bash")],
)
def test_every_way_to_run_a_command_is_guarded(project, hook, event, name):
    project.entry("guards/no-deploy.yaml", NO_DEPLOY)
    assert hook(event, **tool(name, command="fly deploy"))["permissionDecision"] == "deny"
    assert hook(event, **tool(name, command="fly status")) == {}


def test_each_tool_is_read_as_its_own_shell(hook):
    output, sources = r"rm -r .\node_modules", r"rm -r ~\Documents"
    assert hook("PreToolUse", **tool("PowerShell", command=output)) == {}
    assert hook("PreToolUse", **tool("PowerShell", command=sources))["permissionDecision"] == "deny"
    loop = "for each in a; do git push --force; done"
    assert hook("PreToolUse", **tool("Bash", command=loop))["permissionDecision"] == "deny"


def test_a_guard_sees_the_path_that_grep_searches(project, hook):
    project.entry("guards/env.yaml", "text: Secret.\nwhen: {paths: .env, tools: [read, grep]}")
    answer = hook("PreToolUse", **tool("Grep", pattern="KEY", path=".env"))
    assert answer["permissionDecision"] == "deny"


@pytest.mark.parametrize(
    ("call", "edits"),
    [
        (tool("Write", file_path="a", content="x"), [{"content": "x"}]),
        (
            tool("Edit", file_path="a", old_string="x", new_string="y", replace_all=True),
            [{"old": "x", "new": "y", "all": True}],
        ),
        (
            tool("MultiEdit", file_path="a", edits=[{"old_string": "x", "new_string": ""}] * 2),
            [{"old": "x", "new": "", "all": False}] * 2,
        ),
        (tool("NotebookEdit", notebook_path="a", new_source="y"), [{"old": "", "new": "y"}]),
    ],
)
def test_the_engine_hears_what_is_written_and_the_tools_arguments(hook, asked, call, edits):
    assert hook("PreToolUse", **call) == {}
    assert asked[-1]["edits"] == [{"path": "a", **edit} for edit in edits]
    assert asked[-1]["input"] == call["tool_input"]


def test_a_warning_lets_the_call_run_and_reaches_the_model_with_its_result(project, hook):
    project.entry("guards/no-deploy.yaml", f"{NO_DEPLOY}\naction: warn")
    call = tool("Bash", command="fly deploy")
    assert hook("PreToolUse", **call) == {}
    assert "through CI" in hook("PostToolUse", **call, tool_response={})["additionalContext"]


def test_a_question_about_a_rewritten_command_carries_the_rewrite(project, hook):
    project.entry("rewrites/bun-add.yaml", BUN_ADD)
    project.entry("guards/deps.yaml", "text: Ask first.\nwhen: {command: bun add}\naction: ask")
    answer = hook("PreToolUse", **tool("Bash", command="npm install zod"))
    assert answer["permissionDecision"] == "ask"
    assert answer["updatedInput"] == {"command": "bun add zod"}


def test_a_rewrite_goes_with_no_decision_and_the_model_hears_what_ran(project, hook):
    project.entry("rewrites/bun-add.yaml", BUN_ADD)
    rest = {"description": "Add zod", "timeout": 9000}
    answer = hook("PreToolUse", **tool("Bash", command="npm install zod", **rest))
    assert answer == {"updatedInput": {"command": "bun add zod", **rest}}
    after = hook("PostToolUse", **tool("Bash", **answer["updatedInput"]), tool_response={})
    assert "bun add zod" in after["additionalContext"]
    assert hook("PreSkillShellCommand", **tool("Bash", command="npm install zod")) == {}


@pytest.mark.parametrize(
    ("effect", "rule", "is_rewritten"),
    [
        ("deny", "Bash(npm install:*)", False),
        ("deny", "PowerShell(npm *)", False),
        ("deny", "Bash", False),
        ("ask", "Bash(npm *)", False),
        ("ask", "Bash", True),
        ("deny", "Bash(git *)", True),
    ],
)
def test_a_command_that_the_persons_permissions_restrict_is_not_rewritten(
    project, hook, home, effect, rule, is_rewritten
):
    project.entry("rewrites/bun-add.yaml", BUN_ADD)
    write(home / ".claude/settings.json", json.dumps({"permissions": {effect: ["Read", rule]}}))
    assert bool(hook("PreToolUse", **tool("Bash", command="npm install zod"))) is is_rewritten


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
        (tool("Bash", command="x"), {"tool_response": {"backgroundTaskId": "b1"}}, {"output": ""}),
        (tool("Monitor", command="x"), {"tool_response": {"taskId": "b1"}}, {"output": ""}),
        (tool("Write", file_path="x"), {"tool_response": {"content": "the file"}}, {}),
        (tool("mcp__a__b"), {"tool_response": [{"type": "text", "text": "hi"}]}, {"output": "hi"}),
    ],
)
def test_a_result_is_a_failure_only_when_claude_code_says_so(hook, asked, call, result, fields):
    hook("PostToolUseFailure" if "error" in result else "PostToolUse", **call, **result)
    keys = asked[-1].keys() & {"exit", "output", "error", "outcome", "duration_ms"}
    assert {key: asked[-1][key] for key in keys} == fields


@pytest.mark.parametrize(
    ("files", "loaded"),
    [
        (["AGENTS.md"], ["AGENTS.md"]),
        (["AGENTS.md", "CLAUDE.md"], ["CLAUDE.md"]),
        (["AGENTS.md", "CLAUDE.local.md"], ["CLAUDE.local.md"]),
        (["AGENTS.md", "../CLAUDE.md"], []),
        (["AGENTS.md", "own/CLAUDE.md"], ["own/CLAUDE.md", "AGENTS.md"]),
        ([".claude/rules/a.md", ".claude/rules/old/b.md"], [".claude/rules/a.md"]),
    ],
)
def test_the_instruction_files_that_claude_code_loads(project, home, monkeypatch, files, loaded):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(project.root / "own"))
    write(home / ".claude/CLAUDE.md", "Not in the configured folder.")
    project.write(".claude/settings.local.json", '{"claudeMdExcludes": ["**/old/**"]}')
    for name in files:
        project.write(name, "Text.")
    paths = LoadedInstructions(project.workspace, host_named("claude")).paths
    assert paths == [project.root / name for name in loaded]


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
        (["opencode"], "{}"),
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


@pytest.mark.parametrize("name", ["PreToolUse", "PostToolUse"])
def test_a_warm_tool_hook_imports_nothing_slow(project, monkeypatch, name):
    for variable in ("ELF_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(variable, raising=False)
    project.entry("guards/no-deploy.yaml", NO_DEPLOY)
    project.commit()
    event = json.dumps(payload(project, name, **tool("Bash", command="git status")))
    command = [sys.executable, "-P", "-X", "importtime", "-m", "elf", "hook", "claude"]
    for _ in ("cold", "warm"):
        done = subprocess.run(command, input=event, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.stdout, "elf.runtime.engine" in imported) == ("", True)
    assert not imported & {"click", "pydantic", "ruamel", "pygit2", "jinja2", "numpy", "rich"}
    assert not imported & {"hashlib", "subprocess", "logging", "re2", "elf.runtime.memories"}
    assert not imported & {"mcp", "elf.hosts.codex", "elf.hosts.gemini"}
    assert "platformdirs" not in imported or sys.platform != "linux"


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


def test_a_notice_that_claude_code_discards_is_given_at_the_next_event(project, hook):
    project.entry("guards/broken.yaml", "text: [")
    hook("PreCompact", trigger="auto")
    assert "broken.yaml" in hook("SessionStart", source="compact")["systemMessage"]
    assert hook("SessionStart", source="compact") == {}
