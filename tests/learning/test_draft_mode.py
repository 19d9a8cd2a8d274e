"""The agent drafts an entry, and a person decides."""

import pytest

from elf.review.accept import Review
from elf.store.drafts import Drafts

RULE = "text: Amounts are whole cents."
GUARD = """\
text: Deploys go through CI.
when: {command: fly deploy}
examples:
  match: [fly deploy --now]
  skip: [fly status]
"""


def draft(engine, kind, yaml):
    return engine.ask("agent_tool", name="elf", args={"mode": "draft", "kind": kind, "yaml": yaml})


def test_a_draft_waits_outside_the_work_tree_and_the_person_is_told(project, engine):
    reply = draft(engine, "guard", f"```yaml\n{GUARD}```")
    [waiting] = project.json("review")
    assert waiting["id"] in reply["text"]
    assert [notice for notice in reply["notices"] if "elf review" in notice]
    assert project.git("status", "--porcelain") == ""
    assert project.elf("guard", "fly deploy").exit_code == 0
    project.elf("review", "--accept", waiting["id"])
    assert project.elf("guard", "fly deploy").exit_code == 1
    assert "says this already" in draft(engine, "guard", GUARD)["text"]


@pytest.mark.parametrize(
    ("kind", "yaml", "complaint"),
    [
        ("law", RULE, "`kind` must be one of rule, "),
        ("rule", "", "`yaml` is needed"),
        ("rule", f"{RULE}\nwyh: Floats round.", "draft:2: "),
        ("rule", "text: [", "draft:1: "),
        ("rule", "text: Use TOKEN=abc123x", "draft:1: This holds"),
        ("rule", "text: Be\u200b brief.", "invisible"),
        ("guard", GUARD.replace("fly status", "fly deploy"), "draft:5: "),
        ("rewrite", "from: npm\nto: bun\nexamples: {command: npm i, becomes: yarn}", "draft:3: "),
    ],
)
def test_a_faulty_draft_is_answered_with_its_fault(project, engine, kind, yaml, complaint):
    assert complaint in draft(engine, kind, yaml)["text"]
    assert project.json("review") == []


def test_a_second_version_replaces_the_first(project, engine):
    draft(engine, "rule", RULE)
    draft(engine, "rule", f"{RULE}\nwhy: Floats round.")
    assert [each["entry"]["why"] for each in project.json("review")] == ["Floats round."]


def test_a_rejection_holds_for_any_kind_until_it_is_undone(project, engine):
    draft(engine, "rule", RULE)
    [waiting] = project.json("review")
    project.elf("review", "--reject", waiting["id"])
    assert "rejected before" in draft(engine, "memory", RULE)["text"]
    assert (project.json("review"), project.json("review", "--rejected")) == ([], [waiting])
    assert project.json("review", "--restore", waiting["id"]) == {"restored": [waiting["id"]]}
    assert (project.json("review"), project.json("review", "--rejected")) == ([waiting], [])
    assert project.elf("review", "--restore", waiting["id"]).exit_code == 1


def test_accepting_again_after_a_kill_writes_no_twin(agent, project, engine, monkeypatch):
    def killed(*arguments):
        raise SystemExit

    draft(engine, "rule", RULE)
    review = Review(agent.workspace, agent.journal)
    [waiting] = review.drafts()
    with monkeypatch.context() as patch:
        patch.setattr(Drafts, "decide", killed)
        with pytest.raises(SystemExit):
            review.accept(waiting)
    assert project.elf("review", "--accept", waiting.id).exit_code == 0
    assert len(list(project.workspace.entries.rglob("*.yaml"))) == 1
