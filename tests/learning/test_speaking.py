"""When learning speaks unasked, through the real engine. The cases are model-labelled."""

import sqlite3
from contextlib import closing

import pytest

pytestmark = pytest.mark.slow

NO_TOX = "bash: line 1: tox: command not found"


def bash(engine, session, command, exit=0, output=""):
    call = {"tool": "bash", "command": command, "output": output}
    return engine.ask("after_tool", session, **call, **({} if exit is None else {"exit": exit}))


def first_prompt(engine, session="new", **fields):
    return engine.ask("prompt", session, text="Add a refund button", **fields)["context"]


def stumble(engine, *sessions):
    for session in sessions:
        bash(engine, session, f"tox tests/{session}.py", 127, NO_TOX)
        bash(engine, session, f"scripts/check tests/{session}.py")


def test_a_mistake_of_two_sessions_goes_with_the_first_prompt_of_the_next(engine):
    stumble(engine, "a", "a")
    assert first_prompt(engine, "b") == ""
    stumble(engine, "b")
    assert first_prompt(engine, "b") == ""
    line = "\n`tox` fails here (tox: command not found). What works: `scripts/check`.\n"
    assert line in first_prompt(engine)
    assert first_prompt(engine) == ""


@pytest.mark.parametrize(
    ("command", "exit", "output", "stays"),
    [
        ("tox -e lint", 0, "", False),
        ("cd api && tox | tail -5", 0, "3 passed", False),
        ("tox 2>&1 | tail -5", 0, NO_TOX, True),
        ("tox 2>/dev/null || true", 0, "", True),
        ("tox 2>&1 | grep passed; echo done", 0, "done", True),
        ("tox", None, "Running in the background", True),
        ("uvx tox", 0, "", True),
        ("echo tox", 0, "tox", True),
    ],
)
def test_a_lesson_leaves_at_the_first_proven_success(engine, command, exit, output, stays):
    stumble(engine, "a", "b")
    bash(engine, "c", command, exit, output)
    assert bool(first_prompt(engine)) is stays


def test_all_the_lessons_take_at_most_600_characters(engine):
    for session in "ab":
        for name in ("alpha", "bravo", "charlie", "delta", "foxtrot", "hotel"):
            bash(engine, session, f"{name}-gen schema.json", 127, f"sh: {name}-gen: not found")
            bash(engine, session, f"vendor/toolchain/generators/bin/{name}-gen schema.json")
    context = first_prompt(engine)
    assert context.count("fails here") >= 3
    assert len(context) <= 600


@pytest.mark.parametrize(
    ("memory", "output", "is_told"),
    [
        ("Carrier error 480113 means the postcode is rural.", "label refused: 480113", True),
        ("ERR_SEAT_LIMIT means: log out elsewhere.", "Error: ERR_SEAT_LIMIT at login", True),
        ("On a StaleLedgerError, reseed.", "app.StaleLedgerError: version 3 is old", True),
        (
            '"prepared statement already exists" is the pooler.',
            "ERROR: prepared statement already exists",
            True,
        ),
        ("If it says the vault is sealed, ask ops.", "Error: the vault is sealed", True),
        ("Carrier error 480113 means the postcode is rural.", "label refused: 480114", False),
        ("Never swallow a ValueError in the ledger.", "ValueError: the ledger is odd", False),
        ("The vault holds the signing keys.", "Error: the vault is sealed", False),
        (
            '"No such file or directory" on CI is the cache.',
            "cp: a: No such file or directory",
            False,
        ),
    ],
)
def test_a_memory_comes_with_the_error_that_it_names(project, engine, memory, output, is_told):
    project.entry("memories/known.yaml", f"text: >-\n  {memory}")
    assert bash(engine, "a", "./ship.sh", 0, output)["items"] == []
    items = bash(engine, "a", "./ship.sh", 1, f"starting\n{output}\n")["items"]
    assert [item["id"] for item in items] == ["memories/known"] * is_told


def test_a_memory_comes_with_a_red_test_and_with_an_error_behind_a_pipe(project, engine):
    project.entry("memories/seat.yaml", "text: ERR_SEAT_LIMIT means that you must log out.")
    assert bash(engine, "a", "pytest", 1, "Error: ERR_SEAT_LIMIT\n1 failed in 2s")["items"]
    assert bash(engine, "b", "./ship.sh 2>&1 | tail", 0, "Error: ERR_SEAT_LIMIT at login")["items"]
    assert not bash(engine, "c", "cat old.log | tail", 0, "Error: ERR_SEAT_LIMIT at login")["items"]


@pytest.mark.parametrize(
    ("text", "is_rule"),
    [
        ("From now on, read settings through the loader.", True),
        ("Good. Never give a secret a default value.", True),
        ("please add this learning to AGENTS.md", True),
        ("Remember that staging shares the queue", True),
        ("Can you save this to your memory?", True),
        ("The plan:\n1. Always show the total", False),
        ("Never mind, go on", False),
        ("It always fails on Mondays", False),
        ("Do you remember the flag?", False),
        ("Add a section on testing to AGENTS.md", False),
        ("Always skip the slow tests, just this once", False),
    ],
)
def test_a_lasting_rule_gets_a_reminder_to_draft_it(engine, text, is_rule):
    assert ("`draft`" in engine.ask("prompt", text=text)["context"]) is is_rule
    for fields in ({"source": "system"}, {"parent": "main"}):
        assert engine.ask("prompt", text=text, **fields)["context"] == ""


def test_the_person_hears_once_of_a_draft_that_was_learned(project, engine):
    stumble(engine, "a")
    assert "notices" not in engine.ask("idle", "a")
    stumble(engine, "b")
    [notice] = engine.ask("idle", "b")["notices"]
    assert project.json("review")[0]["id"] in notice
    stumble(engine, "c")
    assert "notices" not in engine.ask("idle", "c")


def test_rows_that_an_older_elf_wrote_are_keyed_again(project, engine):
    stumble(engine, "a", "b")
    with closing(sqlite3.connect(project.workspace.home.journal)) as journal, journal:
        journal.execute(
            "UPDATE learnings"
            " SET signature = NULL, error_key = 'old', type = '', original = '', corrected = ''"
        )
    assert "scripts/check" in bash(engine, "c", "tox", 127, NO_TOX)["context"]
    assert "scripts/check" in first_prompt(engine)
