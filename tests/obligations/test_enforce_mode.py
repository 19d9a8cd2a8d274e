"""From prose to enforcement: the `enforce` mode, and what a drafted guard must bring."""

import re

import pytest

GUIDE = """
    # Guide

    ## Style
    - Log with `structlog`, not print.
    - Never deploy by hand.
      Ask CI.

    <!-- an aside --> <private>the hidden part</private>
"""
NO_PRINT = r"""
text: Log with structlog, not print.
when: {paths: "*.py", adds: 'print\('}
examples: {match: [print(x)], skip: [log(x)]}
"""


def tool(agent, **args):
    return agent.ask("agent_tool", name="elf", args=args)["text"]


def prose(agent, **args):
    return tool(agent, mode="enforce", **args).partition("The prose.")[2]


@pytest.mark.slow
def test_it_lists_the_prose_that_has_neither_a_guard_nor_a_draft(agent, project):
    assert "or there are none" in tool(agent, mode="enforce")
    project.write("AGENTS.md", GUIDE)
    project.write("api/CLAUDE.md", "Keep {{ routes }} thin.")
    project.entry("rules/cents.yaml", "text: Money is in cents.")
    project.entry("rules/copy.yaml", "text: Log with `structlog`, not print.")
    listed = prose(agent)
    assert "[AGENTS.md:5 (Style)]\nNever deploy by hand.\n  Ask CI." in listed
    assert "[api/CLAUDE.md:1]\nKeep {{ routes }} thin." in listed
    assert "[rules/cents]\nMoney is in cents." in listed
    assert listed.count("structlog") == 1
    assert "aside" not in listed
    assert "hidden" not in listed

    agent.guard("deploy", "text: Never deploy by hand. Ask CI.\nwhen: {command: fly deploy}")
    tool(agent, mode="draft", kind="guard", yaml=NO_PRINT)
    assert re.findall(r"^\[(.*)\]$", prose(agent), re.M) == ["rules/cents", "api/CLAUDE.md:1"]


def test_a_long_guide_comes_in_pages_that_miss_nothing(agent, project):
    project.write("AGENTS.md", "".join(f"- Rule number {n} of many.\n" for n in range(600)))
    first, second = prose(agent), prose(agent, query="2")
    assert 'query "2"' in first
    assert re.findall(r"number (\d+)", first + second) == list(map(str, range(600)))


def test_each_guard_in_the_guide_is_accepted_as_a_draft(agent, project):
    project.write("AGENTS.md", GUIDE)
    shown = re.findall(r"```yaml\n(.*?)```", tool(agent, mode="enforce"), re.S)
    answers = [tool(agent, mode="draft", kind="guard", yaml=text) for text in shown]
    assert [answer.split()[0] for answer in answers] == ["Drafted"] * 3


@pytest.mark.parametrize("examples", ["", "{match: [fly deploy]}", "{skip: [fly status]}"])
def test_a_guard_without_both_kinds_of_example_is_refused(agent, project, examples):
    text = "text: Use CI.\nwhen: {command: fly deploy}" + (examples and f"\nexamples: {examples}")
    assert "one `match` and one `skip`" in tool(agent, mode="draft", kind="guard", yaml=text)
    assert "Use CI." not in project.elf("review").stdout


@pytest.mark.slow
def test_the_reviewer_sees_how_often_it_would_have_fired(agent, project):
    for number, text in enumerate(["print(1)\n", "x = 1\nprint(1)\n", "print(1)\nprint(2)\n"]):
        project.write("src/a.py", text)
        project.commit(f"Step {number}")
    for command in ("git push", "git push", "git status"):
        agent.tries(command)
        agent.ran(command)
    agent.ask("idle")
    push = """
        text: Test before a push.
        when: {command: git push, changed: src/a.py}
        unless: {passed: pytest}
        examples: {match: [{history: [edit: src/a.py], command: git push}], skip: [git push]}
    """
    answers = "".join(tool(agent, mode="draft", kind="guard", yaml=y) for y in (NO_PRINT, push))
    for shown in (answers, " ".join(project.elf("review").stdout.split())):
        assert re.search(
            r"fired on 2 of the last 4 commits, such as: \w+ Step 2; \w+ Step 0", shown
        )
        assert "asked for a passing run on 4 of the last 4 commits" in shown
        assert "fired on at most 2 of 3 recorded commands, such as: git push" in shown
