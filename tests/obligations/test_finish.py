import pytest

import elf
from elf.obligations import turns
from tests.obligations.test_commits import NO_PRINT
from tests.support.agent import Agent
from tests.support.project import InProcess, ids

pytestmark = pytest.mark.slow

MIGRATION = """
    text: A change to a model needs a migration.
    when: {changed: "models/**"}
    unless: {changed: "migrations/**"}
"""


@pytest.fixture(autouse=True)
def guards(agent, project):
    project.entry("guards/migration.yaml", MIGRATION)
    agent.guard("no-print", NO_PRINT)


def test_all_reasons_go_in_one_message_and_meeting_them_ends_the_turn(agent, project):
    agent.prompt()
    assert agent.stops()
    project.write("models/user.py", "print(1)\n")
    project.commit()
    reply = agent.ask("finish")
    assert reply["decision"] == "block"
    assert reply["reason"].startswith("<elf-finish>")
    for expected in ("needs a migration", "models/user.py", "Adds line 1: print(1)"):
        assert expected in reply["reason"]
    project.write("models/user.py", "log(1)\n")
    project.write("migrations/1.sql")
    assert agent.stops()
    assert "notices" not in agent.ask("idle")
    assert agent.prompt()["context"] == ""


def test_the_same_content_is_sent_back_once_and_then_the_person_is_told(agent, project):
    for turn in range(2):
        assert agent.prompt()["context"] == ""
        project.write("models/user.py", f"turn = {turn}\n")
        reason = agent.ask("finish")["reason"]
        assert agent.prompt(reason, source="system")["context"] == ""
        project.write("README.md", f"beside the point {turn}\n")
        reply = agent.ask("finish")
        assert reply["decision"] == "allow"
        assert "needs a migration" in reply["notices"][0]
    agent.prompt()
    assert agent.stops()  # those files did not change in this turn


def test_a_turn_is_sent_back_twice_at_most_across_processes(agent, project):
    agent.prompt()
    decisions = []
    for attempt in range(4):
        project.write("models/user.py", f"attempt = {attempt}\n")
        with elf.Engine(project.workspace) as engine:
            hook = Agent(project, InProcess(engine))
            hook.ask("hello", capabilities=["finish"])
            decisions.append(hook.ask("finish")["decision"])
    assert decisions == ["block", "block", "allow", "allow"]


def test_the_persons_edits_are_not_the_turns_even_when_it_commits_or_edits_them(agent, project):
    project.write("models/user.py", "print('theirs')\n")
    project.write("src/a.py", "print('theirs too')\n")
    agent.prompt()
    project.write("src/a.py", "x = 1\nprint('reworded')\n")
    project.commit()
    assert agent.stops()
    project.write("src/a.py", "print('theirs too')\nprint('added')\n")
    project.write("src/b.py", "print('theirs')\n")
    reason = agent.ask("finish")["reason"]
    assert "line 2: print('added')" in reason
    assert "src/b.py" in reason
    assert "theirs too" not in reason


@pytest.mark.parametrize("how", ["merge -q", "rebase -q", "merge --no-ff --no-commit", "switch"])
def test_pulled_code_is_not_the_turns(agent, project, how):
    filler = "\n".join(f"line_{n} = 1" for n in range(9))
    project.write("src/a.py", f"{filler}\n")
    project.commit()
    project.git("switch", "-c", "theirs")
    project.write("models/user.py", "print(1)\n")
    project.write("src/a.py", f"{filler}\nprint('pulled')\n")
    project.commit()
    project.git("switch", "-")
    agent.prompt()
    project.write("src/a.py", f"own = 1\n{filler}\n")
    project.commit()
    project.git(*how.split(), "theirs")
    assert agent.stops()
    project.write("src/a.py", f"print('own')\n{filler}\nprint('pulled')\n")
    reply = agent.ask("finish")
    assert ids(reply) == ["guards/no-print"]
    assert "pulled" not in reply["reason"]


def test_a_generator_must_have_run_on_the_final_content(agent, project):
    agent.guard("proto", "text: Regenerate.\nwhen: {changed: proto/**}\nunless: {passed: make}")
    agent.prompt()
    project.write("proto/a.proto", "one")
    assert "no passing run of `make`" in agent.ask("finish")["reason"]
    agent.ran("make")
    assert agent.stops()


@pytest.mark.parametrize(
    ("capabilities", "action", "events"),
    [
        (["finish"], "warn", ["finish", "idle"]),
        ([], "block", ["finish", "idle"]),
        ([], "block", ["idle"]),
    ],
)
def test_otherwise_the_person_is_told_and_the_next_prompt_joined(
    agent, project, capabilities, action, events
):
    agent.guard("no-print", f"{NO_PRINT}    action: {action}")
    agent.ask("hello", capabilities=capabilities)
    agent.prompt()
    project.write("src/a.py", "x = 1\nprint(written_text)\n")
    replies = [agent.ask(event) for event in events]
    assert {reply.get("decision", "allow") for reply in replies} == {"allow"}
    [notice] = [notice for reply in replies for notice in reply.get("notices", ())]
    context = agent.prompt()["context"]
    for said in (notice, context):
        assert "Log, and do not print." in said
        assert "line 2 of src/a.py" in said
    assert agent.prompt()["context"] == ""
    stored = [file for file in project.workspace.home.data.rglob("*") if file.is_file()]
    assert stored
    assert not any(b"written_text" in file.read_bytes() for file in stored)


def test_a_send_back_that_the_host_could_not_deliver_joins_the_next_prompt(agent, project):
    agent.prompt()
    project.write("models/user.py")
    assert agent.ask("finish")["decision"] == "block"
    assert "needs a migration" in agent.ask("idle")["notices"][0]
    assert "needs a migration" in agent.prompt()["context"]


def test_nothing_is_said_after_an_interrupt_or_to_a_subagent(agent, project):
    agent.prompt()
    subagent = Agent(project, agent.engine, "s2")
    subagent.prompt(parent="s1", source="system")
    project.write("models/user.py")
    assert subagent.ask("finish", parent="s1") == {"id": 1, "decision": "allow"}
    assert "notices" not in agent.ask("idle")
    assert agent.prompt()["context"] == ""


def test_files_too_many_to_read_at_the_start_still_count_as_changed(agent, project, monkeypatch):
    monkeypatch.setattr(turns, "_MAX_READ_FILES", 0)
    project.write("models/user.py", "print('theirs')\n")
    agent.prompt()
    assert agent.stops()
    project.write("models/user.py", "print('theirs')\nx = 1\n")
    assert ids(agent.ask("finish")) == ["guards/migration"]


def test_a_package_of_a_monorepo_meets_the_enclosing_projects_guards(project):
    package = type(project)(project.root / "packages/api")
    package.entry("guards/own.yaml", "text: No TODO.\nwhen: {paths: 'lib/**', adds: TODO}")
    package.write("lib/a.py", "print('theirs')\n")
    with elf.Engine(package.workspace) as engine:
        agent = Agent(package, InProcess(engine))
        agent.ask("hello", capabilities=["finish"])
        agent.prompt()
        package.write("lib/a.py", "print('theirs')\n# TODO\n")
        project.write("models/user.py")
        found = ids(agent.ask("finish"))
    assert sorted(id.rpartition("/")[2] for id in found) == ["migration", "own"]
