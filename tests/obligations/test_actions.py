"""`remind` and `ask`, in a session."""

from tests.support.agent import Agent

PUBLISH = "text: A person approves a release.\nwhen: {command: npm publish}\naction: ask"
STYLE = "text: Write for users.\nwhen: {paths: '.changeset/*'}\naction: remind"


def test_a_reminder_stops_the_first_call_of_a_session_and_after_a_compaction(agent, project):
    agent.guard("style", STYLE)

    def write(who=agent):
        return who.tries_to_write(".changeset/a.md", "Fix")

    first = write()
    assert first["decision"] == "block"
    assert "Write for users." in first["reason"]
    assert "send it again" in first["reason"]
    assert write() == {"id": 1, "decision": "allow"}
    assert write(Agent(project, agent.engine, "s2"))["decision"] == "block"
    agent.ask("compacted")
    assert [write()["decision"] for _ in range(2)] == ["block", "allow"]


def test_a_reminder_that_was_given_lifts_no_other_guard(agent):
    agent.guard("style", STYLE)
    agent.guard("todo", "text: No TODO.\nwhen: {adds: TODO}")
    for _ in range(2):
        assert agent.tries_to_write(".changeset/a.md", "TODO")["decision"] == "block"


def test_a_host_that_can_ask_gets_a_question_with_any_rewrite(agent, project):
    project.entry("rewrites/tag.yaml", "from: npm publish\nto: npm publish --tag x\nmode: apply")
    agent.guard("publish", PUBLISH)
    agent.ask("hello", capabilities=["ask"])
    reply = agent.tries("npm publish")
    assert (reply["decision"], reply["command"]) == ("ask", "npm publish --tag x")
    assert "A person approves a release." in reply["reason"]
    assert "<elf-blocked>" not in reply["reason"]


def test_any_other_host_gets_a_block_that_the_person_can_lift_once(agent):
    agent.guard("publish", PUBLISH)
    agent.prompt()
    assert "`elf allow`" in agent.tries("npm publish")["reason"]
    assert not agent.may("npm publish")
    agent.prompt("elf allow")
    assert [agent.tries("npm publish")["decision"] for _ in range(2)] == ["allow", "block"]
