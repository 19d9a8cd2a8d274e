"""`elf guard` and `elf context` give a host's real answer, and leave no trace."""

import json

import pytest

from elf.runtime.preview import Previewer

BUN = "from: npm install\nto: bun add\nmode: apply"
RULE = "Store money as whole cents, and never as a float."


def claude_hook(project, name, **fields):
    event = {"hook_event_name": name, "session_id": "s", "cwd": str(project.root), **fields}
    answer = json.loads(project.elf("hook", "claude", input=json.dumps(event)).stdout or "{}")
    return answer.get("hookSpecificOutput", {})


def test_a_calls_own_deny_list_outranks_the_one_of_the_latest_hello(project, engine):
    project.entry("rewrites/bun.yaml", BUN)
    call = {"tool": "bash", "command": "npm install x"}
    engine.ask("hello", denied=[])
    assert "command" not in engine.ask("before_tool", **call, denied=["npm *"])
    assert engine.ask("before_tool", **call)["command"] == "bun add x"
    engine.ask("hello", denied=["npm *"])
    assert engine.ask("before_tool", **call, denied=[])["command"] == "bun add x"
    assert "command" not in engine.ask("before_tool", **call)


def test_guard_heeds_the_deny_rules_of_the_host_that_it_is_given(project):
    project.entry("rewrites/bun.yaml", BUN)
    project.write(".claude/settings.json", '{"permissions": {"deny": ["Bash(npm install:*)"]}}')
    call = {"tool_name": "Bash", "tool_input": {"command": "npm install x"}}
    assert claude_hook(project, "PreToolUse", **call) == {}
    assert project.json("guard", "npm install x", "--host", "claude") == {"decision": "allow"}
    assert project.json("guard", "npm install x")["command"] == "bun add x"


@pytest.mark.parametrize("loaded", ["AGENTS.md", "CLAUDE.md"])
def test_context_leaves_out_what_the_given_host_loads_by_itself(project, loaded):
    project.entry("rules/money.yaml", f"text: {RULE}")
    for name in ("AGENTS.md", "CLAUDE.md"):
        project.write(name, RULE if name == loaded else "Be brief.")
    told = claude_hook(project, "SessionStart").get("additionalContext", "")
    assert project.json("context", "hi", "--host", "claude")["system"] == told
    assert (RULE in told) == (loaded == "AGENTS.md")
    assert (RULE in project.json("context", "hi")["system"]) == (loaded == "CLAUDE.md")


def test_a_preview_is_always_of_a_new_session_and_records_nothing(project, engine):
    project.entry("heuristics/tags.yaml", "text: Tag from main.\nwhen: {keywords: release}")
    engine.ask("prompt", session="", text="make a release")
    logged = project.elf("log", "--json").stdout
    with Previewer(project.workspace) as previewer:
        for _ in range(2):
            assert "Tag from main." in previewer.prompt("make a release").context.text
    assert project.elf("guard", "git reset --hard").exit_code == 1
    assert project.elf("log", "--json").stdout == logged
