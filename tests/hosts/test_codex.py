"""The payloads are shaped as Codex sends them. tests/e2e/test_hook_hosts.py runs the real one."""

import json

import pytest

from elf.hosts.instructions import LoadedInstructions
from elf.hosts.table import host_named
from tests.support.project import write

BUN_ADD = "from: npm install\nto: bun add\nmode: apply"


@pytest.fixture
def host():
    return "codex"


def bash(command):
    return {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "call1"}


def completed(id, code):
    item = {"type": "CommandExecution", "id": id, "exit_code": code, "aggregated_output": "call1"}
    return json.dumps({"type": "event_msg", "payload": {"type": "item_completed", "item": item}})


@pytest.mark.parametrize(
    ("lines", "code"),
    [
        ([completed("call1", 3), completed("call10", 0), '{"cut": "call1'], 3),
        ([completed("call0", 1), completed("call1", 0)], 0),
        ([completed("call1", None)], None),
        (['["call1"]'], None),
        ([], None),
    ],
)
def test_the_exit_code_is_the_transcripts_and_is_never_guessed(hook, asked, tmp_path, lines, code):
    file = write(tmp_path / "rollout.jsonl", "\n".join(lines))
    assert hook("PostToolUse", **bash("make"), tool_response="ok", transcript_path=str(file)) == {}
    assert (asked[-1]["exit"], asked[-1]["output"]) == (code, "ok")


@pytest.mark.parametrize("header", ["Add File", "Update File", "Delete File", "Move to"])
def test_each_file_of_a_patch_is_guarded(project, hook, header):
    project.entry("guards/generated.yaml", "text: Generated.\nwhen: {paths: 'gen/**'}")
    patch = f"*** Begin Patch\n*** Update File: a.py\n*** {header}: gen/b c.py\n*** End Patch"
    answer = hook("PreToolUse", tool_name="apply_patch", tool_input={"command": patch})
    assert answer["permissionDecision"] == "deny"


@pytest.mark.parametrize(
    ("rules", "permission"),
    [
        ("", "allow"),
        ('prefix_rule(pattern=["npm"])\nprefix_rule(["git"], decision="forbidden")', "allow"),
        ('prefix_rule(pattern=["npm", ["ci", "install"]], decision="prompt")', "deny"),
        ('prefix_rule(["npm"], "forbidden")', "deny"),
        ('for each in TOOLS:\n  prefix_rule(pattern=[each], decision="forbidden")', "deny"),
        ("not Starlark at all", "deny"),
    ],
)
def test_a_rewrite_that_would_dodge_a_rule_becomes_a_block(project, hook, rules, permission):
    project.entry("rewrites/bun-add.yaml", BUN_ADD)
    project.write(".codex/rules/team.rules", rules)
    answer = hook("PreToolUse", **bash("npm install zod"))
    assert (answer["permissionDecision"], "bun add zod" in str(answer)) == (permission, True)
    assert hook("PreToolUse", **bash("ls")) == {}


def test_the_project_is_the_sessions_wherever_a_command_runs(project, hook, tmp_path, monkeypatch):
    project.entry("guards/no-deploy.yaml", "text: No.\nwhen: {command: fly deploy}")
    monkeypatch.chdir(project.root)
    assert (
        hook("PreToolUse", **bash("fly deploy"), cwd=str(tmp_path))["permissionDecision"] == "deny"
    )


def test_the_instruction_files_that_codex_loads(project, home):
    def loaded():
        return LoadedInstructions(project.workspace, host_named("codex"), ["api/a.py"]).paths

    own, guide = write(home / ".codex/AGENTS.md", "Mine."), project.write("AGENTS.md", "Ours.")
    project.write("api/AGENTS.md", "Not loaded from here.")
    assert loaded() == [own, guide]
    override = project.write("AGENTS.override.md", "Instead.")
    assert loaded() == [own, override]
    override.write_text("Too long to be loaded whole. " * 2000)
    assert loaded() == [own]
