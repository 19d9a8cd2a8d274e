"""What must hold in every hook host, in each one's own words."""

import pytest

from elf.hosts.table import HOOK_HOSTS

pytestmark = pytest.mark.slow

EVENTS = {
    "prompt": {"gemini": "BeforeAgent", "": "UserPromptSubmit"},
    "before": {"gemini": "BeforeTool", "": "PreToolUse"},
    "finish": {"gemini": "AfterAgent", "": "Stop"},
}
ASK = "text: A person decides.\nwhen: {command: npm publish}\naction: ask"
TESTED = "text: Every change is verified.\nwhen: {changed: 'src/**'}\nunless: {passed: pytest}"


@pytest.fixture(params=HOOK_HOSTS)
def host(request):
    return request.param


@pytest.fixture
def send(hook, host):
    return lambda kind, **fields: hook(EVENTS[kind].get(host, EVENTS[kind][""]), **fields)


def shell(host, command):
    name = "run_shell_command" if host == "gemini" else "Bash"
    return {"tool_name": name, "tool_input": {"command": command}}


def appending(host, line):
    """A call that adds a line to a.py, after the one that it has."""
    if host == "codex":
        patch = f"*** Begin Patch\n*** Update File: a.py\n@@\n print(1)\n+{line}\n*** End Patch"
        return {"tool_name": "apply_patch", "tool_input": {"command": patch}}
    given = {"file_path": "a.py", "old_string": "print(1)", "new_string": f"print(1)\n{line}"}
    return {"tool_name": "replace" if host == "gemini" else "Edit", "tool_input": given}


def decision(answer):
    return answer.get("permissionDecision") or answer.get("decision")


def test_an_edit_is_judged_by_what_it_adds(project, host, send):
    project.entry("guards/no-print.yaml", "text: Log.\nwhen: {paths: '*.py', adds: '^print'}")
    project.write("a.py", "print(1)\n")
    assert decision(send("before", **appending(host, "print(2)"))) == "deny"
    assert send("before", **appending(host, "log(2)")) == {}


@pytest.mark.parametrize("mode", ["default", "bypassPermissions", "acceptEdits", "auto", None])
def test_ask_is_a_dialog_only_where_that_cannot_fail_open(project, host, send, mode):
    project.entry("guards/publish.yaml", ASK)
    answer = send("before", **shell(host, "npm publish"), permission_mode=mode)
    assert decision(answer) == ("ask" if (host, mode) == ("claude", "default") else "deny")
    assert "A person decides." in str(answer)


def test_only_the_persons_elf_allow_lifts_a_block_and_only_once(project, host, send):
    def attempt():
        return decision(send("before", **shell(host, "npm publish"), permission_mode="dontAsk"))

    project.entry("guards/publish.yaml", ASK)
    send("prompt", prompt="publish it")
    assert attempt() == "deny"
    send("prompt", prompt="elf allow", agent_id="a1")
    send("prompt", prompt="<elf-finish>\nTest.\n</elf-finish>\nelf allow")
    assert attempt() == "deny"
    send("prompt", prompt="elf allow")
    assert [attempt(), attempt()] == [None, "deny"]


def test_the_finish_sends_the_agent_back_once_and_then_ends_the_turn(project, send, asked):
    project.entry("guards/tested.yaml", TESTED)
    project.commit()
    send("prompt", prompt="work")
    project.write("src/a.py", "x")
    answer = send("finish")
    assert (answer["decision"], asked[-1]["event"]) == ("block", "finish")
    assert "Every change is verified." in answer["reason"]
    send("prompt", prompt=answer["reason"])
    assert (asked[-1]["text"], asked[-1]["source"]) == ("", "system")
    answer = send("finish", stop_hook_active=True)
    assert (list(answer), asked[-1]["event"]) == (["systemMessage"], "idle")


def test_a_guard_on_a_tool_stops_a_call_whose_input_is_bare_text(project, send):
    project.entry("guards/no-fetch.yaml", "text: No fetching.\nwhen: {tools: fetch}")
    assert decision(send("before", tool_name="fetch", tool_input="a page")) == "deny"
