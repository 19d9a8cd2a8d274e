"""The payloads are shaped as Gemini CLI's are. tests/e2e/test_hook_hosts.py runs the real one."""

import json

import pytest

from elf.hosts.instructions import LoadedInstructions
from elf.hosts.table import host_named
from tests.support.project import write

BUN_ADD = "from: npm install\nto: bun add\nmode: apply"
RULES = "<hook_context>&lt;elf-rules&gt;\n- No, use bun.\n&lt;/elf-rules&gt;</hook_context>"


@pytest.fixture
def host():
    return "gemini"


def tool(name, **given):
    return {"tool_name": name, "tool_input": given}


def shell(command, **given):
    return tool("run_shell_command", command=command, **given)


@pytest.mark.parametrize(
    ("prompt", "fields"),
    [
        (f"{RULES}\n\nelf allow", {"text": "elf allow"}),
        ("see @a.md\n--- Content from referenced files ---\nNo, use yarn.", {"text": "see @a.md"}),
        ("<elf-finish>\nRun the tests.\n</elf-finish>", {"text": "", "source": "system"}),
        ("Another hook's.\n<elf-finish>\nTest.\n</elf-finish>", {"text": "", "source": "system"}),
        ("why this?\n<elf-blocked>\nNo, use bun.\n</elf-blocked>", {"text": "why this?"}),
    ],
)
def test_a_prompt_is_only_what_the_person_typed(hook, asked, prompt, fields):
    hook("BeforeAgent", prompt=prompt)
    assert {key: asked[-1][key] for key in asked[-1].keys() & {"text", "source"}} == fields


@pytest.mark.parametrize(
    ("prompt", "source"),
    [
        (
            "User steering update:\n<user_input>\n[Background command completed successfully.] "
            "No, use yarn.\n</user_input>\nInternal instruction: Plan again.",
            "system",
        ),
        (f"{RULES}\n\n[System: You successfully executed a tool but said nothing.]", "system"),
        ("what does [Background command completed] mean?", None),
    ],
)
def test_a_prompt_that_gemini_cli_wrote_is_not_the_persons(hook, asked, prompt, source):
    hook("BeforeAgent", prompt=prompt)
    assert asked[-1].get("source") == source


@pytest.mark.parametrize(
    ("text", "more", "fields"),
    [
        ("Output: (empty)\nProcess Group PGID: 7", {}, {"output": "", "exit": 0}),
        ("Output: a\nb\nExit Code: 3\nProcess Group PGID: 7", {}, {"output": "a\nb", "exit": 3}),
        ("Output: Exit Code: 3\nok", {}, {"output": "Exit Code: 3\nok", "exit": 0}),
        (
            "Output: a\nExit Code: 3\nProcess Group PGID: 7",
            {"returnDisplay": "a\nExit Code: 3"},
            {"output": "a\nExit Code: 3", "exit": 0},
        ),
        ("Output: a\nSignal: 9", {}, {"output": "Output: a\nSignal: 9"}),
        ("Command moved to background.", {}, {"output": "Command moved to background."}),
        ("Command was cancelled by user before it could complete.", {}, {"outcome": "interrupted"}),
        ("Output: (empty)\nError: spawn", {"error": {"message": "spawn"}}, {"error": "spawn"}),
    ],
)
def test_a_command_has_an_exit_code_only_if_it_ended(hook, asked, text, more, fields):
    response = {"llmContent": f"<untrusted_context>\n{text}\n</untrusted_context>", **more}
    assert hook("AfterTool", **shell("make"), tool_response=response) == {}
    keys = asked[-1].keys() & {"exit", "output", "error", "outcome"}
    assert {key: asked[-1][key] for key in keys} == fields


def test_the_engine_hears_where_a_command_runs_and_what_is_written(project, hook, asked):
    hook("BeforeTool", **shell("make", dir_path="api"))
    assert (asked[-1]["cwd"], asked[-1]["paths"]) == (str(project.root / "api"), [])
    hook("BeforeTool", **tool("write_file", file_path="a", content="x"))
    assert asked[-1]["edits"] == [{"path": "a", "content": "x"}]
    edit = tool("replace", file_path="a", old_string="x", new_string="y", allow_multiple=True)
    hook("BeforeTool", **edit)
    assert asked[-1]["edits"] == [{"path": "a", "old": "x", "new": "y", "all": True}]


def test_each_of_several_calls_gets_its_own_note_though_none_has_an_id(project, hook):
    project.entry("rewrites/bun-add.yaml", BUN_ADD)
    zod, ky = (hook("BeforeTool", **shell(f"npm install {name}")) for name in ("zod", "ky"))
    assert list(zod) == ["tool_input"]
    assert hook("AfterTool", **shell("ls")) == {}
    assert "bun add ky" in hook("AfterTool", **shell(**ky["tool_input"]))["additionalContext"]
    assert "bun add zod" in hook("AfterTool", **shell(**zod["tool_input"]))["additionalContext"]


def policy(*lines):
    return "policies/mine.toml", "\n".join(["[[rule]]", 'toolName = "run_shell_command"', *lines])


@pytest.mark.parametrize(
    ("file", "is_blocked"),
    [
        (policy('commandPrefix = ["yarn", "npm"]', 'decision = "ask_user"'), True),
        (policy('commandRegex = "np."', 'decision = "deny"'), True),
        (policy('commandPrefix = "npm"', 'decision = "allow"'), False),
        (policy('commandPrefix = "git"', 'decision = "deny"'), False),
        (policy('decision = "ask_user"'), False),
        (("settings.json", '// mine\n{"tools": {"exclude": ["run_shell_command(npm)"]}}'), True),
    ],
)
def test_a_rewrite_that_would_dodge_a_policy_becomes_a_block(project, hook, home, file, is_blocked):
    project.entry("rewrites/bun-add.yaml", BUN_ADD)
    write(home / ".gemini" / file[0], file[1])
    answer = hook("BeforeTool", **shell("npm install zod"))
    assert (answer.get("decision") == "deny", "bun add zod" in str(answer)) == (is_blocked, True)


@pytest.mark.parametrize("has_rules", [True, False])
def test_what_a_summary_replaced_is_sent_again_once(project, hook, tmp_path, has_rules):
    file = write(tmp_path / "session.jsonl", "")

    def record(text):
        with file.open("a") as lines:
            print(json.dumps({"content": [{"text": text}]}, separators=(",", ":")), file=lines)

    def say():
        answer = hook("BeforeAgent", prompt="flaky", transcript_path=str(file))
        record(host_named("gemini").as_delivered(context := answer.get("additionalContext", "")))
        return "cents" in context, "clock" in context

    if has_rules:
        project.entry("rules/money.yaml", "text: Store money as cents.")
    project.entry("heuristics/flaky.yaml", "text: Suspect the clock.\nwhen: {keywords: flaky}")
    assert [say(), say()] == [(False, True), (False, False)]
    record("<state_snapshot>So far.</state_snapshot>")
    assert [say(), say()] == [(has_rules, True), (False, False)]


def test_the_instruction_files_that_gemini_cli_loads(project):
    def loaded():
        return LoadedInstructions(project.workspace, host_named("gemini")).paths

    guide, more = project.write("GEMINI.md", "@./more.md"), project.write("more.md", "More.")
    agents = project.write("AGENTS.md", "Only if it is configured.")
    assert loaded() == [guide, more]
    project.write(".gemini/settings.json", '{"context": {"fileName": ["AGENTS.md", "GEMINI.md"]}}')
    assert loaded() == [agents, guide, more]
