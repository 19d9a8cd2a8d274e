"""The keys on content, state and exceptions reach every command that writes or judges a guard."""

import json

import pytest

from elf.git.trees import Blob
from elf.review.diff.comparison import compare
from elf.review.diff.formats import markdown

PUSH = {"command": "git push", "changed": ["src", "lib"]}


@pytest.mark.slow
def test_add_writes_the_keys_and_check_runs_their_examples(project):
    project.write("src/a.py")
    project.write("scripts/a.py")
    content = project.json(
        *("add", "guard", "No print.", "--adds", r"print\(", "--unless", "paths: scripts"),
        *("--match", "print(1)", "--skip", "{path: scripts/a.py, new: print(1)}"),
    )
    assert (content["when"], content["unless"]) == (
        [{"adds": [r"print\("]}],
        [{"paths": ["scripts"]}],
    )
    tested = project.json(
        *("add", "guard", "Test first.", "--command", "git push", "--changed", "src"),
        *("--passed", "pytest", "--operands", "none", "--os", "macos", "--action", "remind"),
        *("--match", "{command: git push, history: [pass: pytest, edit: src/a.py]}"),
    )
    assert tested["unless"] == [{"passed": ["pytest"]}]
    sql = project.json(
        *("add", "guard", "Ask.", "--tool", "*sql", "--input", "db.name=^prod=1"),
        *("--match", "{input: {db: {name: prod=1}}}"),
    )
    assert sql["when"] == [{"tools": ["*sql"], "input": {"db.name": "^prod=1"}}]
    assert project.json("check") == {"ok": True, "problems": []}
    assert "`=`" in project.elf("add", "guard", "x", "--input", "a").stderr


def test_guard_tries_a_write_an_edit_and_a_tool(project):
    project.entry(
        "guards/a.yaml", "text: No.\nwhen: [{adds: print}, {input: {q: ^drop}, agent: b}]"
    )
    project.write("a.py", "print(1)\nx\n")
    assert project.elf("guard", "--path", "a.py", "--new", "print(2)").exit_code == 0
    edit = project.elf("guard", "--path", "a.py", "--old", "x", "--new", "-", input="print(2)")
    assert (edit.exit_code, "Adds line 2: print(2)" in edit.stdout) == (1, True)
    assert project.elf("guard", "--tool", "sql", "--input", "q=drop", "--agent", "b").exit_code == 1
    assert "--path" in project.elf("guard", "ls", "--new", "x").stderr


def test_the_agent_adds_a_guard_with_arguments_given_as_text(project, engine):
    given = {"tools": "sql", "input": "q=^drop", "changed": "db", "passed": "make", "action": "ask"}
    args = {"mode": "add-guard", "text": "Ask.", "unless": "agent: admin", **given}
    engine.ask("agent_tool", name="elf", args=args)
    shown = project.json("show", "guards/ask")
    assert shown["when"] == [{"tools": ["sql"], "input": {"q": "^drop"}, "changed": ["db"]}]
    assert shown["unless"] == [{"agent": ["admin"]}, {"passed": ["make"]}]


def test_the_workflow_pack_passes_its_examples(project):
    project.write("a.py")
    assert len(project.json("add", "pack", "workflow")) == 5
    assert project.json("check") == {"ok": True, "problems": []}


def side(**keys):
    text = json.dumps({"text": "No.", "when": PUSH, **keys})
    return {".opencode/elf/guards/g.yaml": Blob.of(text.encode())}


@pytest.mark.parametrize(
    ("strict", "loose", "reason"),
    [
        ({}, {"unless": {"passed": "pytest"}}, "it has a new `unless`"),
        ({"unless": {"passed": "a"}}, {"unless": {"passed": ["a", "b"]}}, "its `unless` is wider"),
        ({"unless": {"os": "linux", "agent": "a"}}, {"unless": {"os": "linux"}}, "is wider"),
        ({"unless": {"agent": "a"}}, {"unless": [{"agent": "a"}, {"branch": "b"}]}, "is wider"),
        ({}, {"action": "ask"}, "now only asks"),
        ({"action": "ask"}, {"action": "remind"}, "now only reminds"),
        ({}, {"when": PUSH | {"changed": "src"}}, "`when`"),
        ({}, {"when": PUSH | {"branch": "main"}}, "`when`"),
        ({}, {"when": PUSH | {"operands": "none"}}, "`when`"),
        ({"when": {"adds": ["a+", "b+"]}}, {"when": {"adds": "a+"}}, "`when`"),
    ],
)
def test_diff_reports_a_weakening_and_not_its_reverse(project, strict, loose, reason):
    [weakening] = compare(project.workspace, side(**strict), side(**loose)).weakened
    assert reason in weakening.reason
    assert compare(project.workspace, side(**loose), side(**strict)).weakened == []


def test_diff_knows_that_the_finish_is_another_moment_than_a_command(project):
    assert compare(project.workspace, side(), side(when={"changed": ["src", "lib"]})).weakened


def test_diff_knows_that_operands_are_counted_from_the_command(project):
    old, new = (side(when={"command": words, "operands": "none"}) for words in ("git push", "git"))
    assert compare(project.workspace, old, new).weakened


def test_diff_shows_the_circumstances_of_a_call(project):
    text = markdown(compare(project.workspace, {}, side(when=[PUSH, {"adds": "TODO"}])))
    assert "`git push # after edit src`: by `guards/g`" in text
    assert "`write FILE # to 'TODO'`: by `guards/g`" in text
