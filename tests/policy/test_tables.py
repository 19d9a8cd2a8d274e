"""Every trigger key and every action is handled everywhere."""

import json
from dataclasses import fields, replace
from pathlib import Path

import pytest

from elf.cli.commands import add
from elf.compiler.schemas import trigger_parameters
from elf.git.trees import Blob
from elf.model.actions import Action
from elf.model.entries import KEY_SYNTAX, PROJECT, Entry, Example, Guard, Heuristic, Step, When
from elf.model.fields import Syntax
from elf.model.frozen import frozen
from elf.policy.conditions import CONDITIONS, covers
from elf.policy.conditions.base import Condition
from elf.policy.examples import fires
from elf.policy.validity import faults
from elf.review.diff.comparison import compare
from elf.review.diff.formats import markdown
from tests.policy.support import ROOT, bash, entries, policy

MANUAL = Path(__file__).parents[2] / "docs/entries.md"
RUN = Example(command="rm -rf a")
# For each key: a value, a narrower one, and an example on which only the first holds.
CASES = {
    "prompt": (("a", "b"), ("b",), Example(prompt="a")),
    "keywords": (("a", "b"), ("b",), Example(prompt="a")),
    "command": (("rm",), ("rm b",), RUN),
    "flags": (("-r", "-x"), ("-x",), RUN),
    "all_flags": ((("-r",),), (("-r",), ("-x",)), RUN),
    "unless_flags": (("-x",), ("-x", "-r"), RUN),
    "args": (("^a", "^b"), ("^b",), RUN),
    "operands": ("required", "none", RUN),
    "adds": (("a", "b"), ("b",), Example(path="f", new="a")),
    "removes": (("a", "b"), ("b",), Example(path="f", old="a")),
    "input": ({"a": "x"}, {"a": "x", "b": "y"}, Example(tool="t", input={"a": "x"})),
    "agent": (("a", "b"), ("b",), Example(command="ls", agent="a")),
    "os": (("linux", "macos"), ("macos",), RUN),
    "branch": (("a", "b"), ("b",), Example(command="ls", branch="a")),
    "changed": (("a", "b"), ("b",), Example(command="ls", history=(Step(edit="a"),))),
    "output": (("a", "b"), ("b",), Example(output="a")),
    "paths": (("a", "b"), ("b",), Example(path="a")),
    "tools": (("bash", "read"), ("read",), RUN),
    "directory": (("a", "b"), ("b",), Example(command="ls", directory="a")),
    "builtin": (("deletes-work",), ("deletes-work", "is-fed"), RUN),
}
# For each action: the engine's answer, and what `elf diff` says of a new guard that has it.
HANDLING = {
    Action.WARN: ("allow", "now warned about"),
    Action.BLOCK: ("block", "Newly blocked"),
    Action.REMIND: ("block", "now stopped once"),
    Action.ASK: ("block", "now asked about"),
}


def test_each_field_has_a_condition_and_a_syntax():
    assert list(CONDITIONS) == [field.name for field in fields(When)]
    assert all(isinstance(syntax, Syntax) for syntax in KEY_SYNTAX.values())


@pytest.mark.parametrize("key", [key for key in CONDITIONS if key != "passed"])  # only for `unless`
def test_a_narrower_value_holds_less_and_does_not_cover(key):
    *values, example = CASES[key]
    wide, narrow = (When(**{key: value}) for value in values)
    whens = (replace(w, command=("ls",)) if w.changed else w for w in (wide, narrow))
    advice = (Entry(name="heuristics/h", body=Heuristic(text="x", when=(w,))) for w in whens)
    assert [fires(entry, example, ROOT) for entry in advice] == [True, False]
    assert (covers(wide, narrow), covers(narrow, wide)) == (key != "operands", False)
    assert not covers(wide, When())
    assert not Condition.covers(CONDITIONS[key], wide, narrow)  # the default fails safe


@pytest.mark.parametrize("key", trigger_parameters())
def test_a_key_has_a_description_an_option_and_a_place_in_the_manual(key):
    assert trigger_parameters()[key]["description"]
    assert key in {option.name for option in add.heuristic.params}
    is_guard_option = key in {option.name for option in add.guard.params}
    assert is_guard_option == CONDITIONS[key].looks_at.is_for_guards
    assert f"`{key}`" in MANUAL.read_text("utf-8")


def test_a_field_without_a_condition_never_holds_silently():
    @frozen()
    class Extended(When):
        weekday: str = "friday"

    guard = Guard(text="x", when=(Extended(),))
    with pytest.raises(KeyError, match="weekday"):
        list(faults(guard, PROJECT))
    with pytest.raises(KeyError, match="weekday"):
        policy([Entry(name="guards/g", body=guard)]).decide(bash("ls"))
    with pytest.raises(KeyError, match="weekday"):
        covers(Extended(), When())


def guard_file(action):
    return json.dumps({"text": "No.", "when": {"command": "fly"}, "action": action})


@pytest.mark.parametrize("action", Action)
def test_an_action_reaches_the_engine_and_the_diff(action, project, engine):
    def side(action):
        return {".opencode/elf/guards/g.yaml": Blob.of(guard_file(action).encode())}

    answer, wording = HANDLING[action]
    project.entry("guards/g.yaml", guard_file(action))
    assert engine.ask("before_tool", tool="bash", command="fly")["decision"] == answer
    assert wording in markdown(compare(project.workspace, {}, side(action)))
    for other in Action:
        weakened = compare(project.workspace, side(action), side(other)).weakened
        assert bool(weakened) == (other.strictness < action.strictness)


def test_a_decision_has_the_strictest_action():
    guards = [entries(f"guards/{action}", guard_file(action)) for action in Action]
    rewrite = entries("rewrites/r", "from: fly\nto: flyctl\nmode: block")
    for count, expected in enumerate([None, *Action]):
        assert policy(*guards[:count]).decide(bash("fly")).action is expected
    assert policy(guards[0], rewrite).decide(bash("fly")).action is Action.BLOCK
