import json
import os
import subprocess

import click
import pytest

from elf.compiler.packs import pack_names
from tests.support.project import ELF

pytestmark = pytest.mark.slow

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "a1B2c3"
PLACE = ("id", "kind", "origin", "file", "line", "in_force", "git")


@pytest.mark.parametrize(
    ("arguments", "keys"),
    [
        (
            ["rule", "Fix #12: no *.py", "--why", "no", "--tag", "a, b", "--tag", "c"],
            {"text": "Fix #12: no *.py", "why": "no", "tags": ["a", "b", "c"]},
        ),
        (
            ["heuristic", "Look.", "--keyword", "deploy", "--path", "*.md", "--match", "deploy it"],
            {
                "text": "Look.",
                "when": [{"keywords": ["deploy"]}, {"paths": ["*.md"]}],
                "examples": {"match": ["deploy it"]},
            },
        ),
        (
            [
                "memory",
                "We use SQS.",
                "--type",
                "Decision",
                "--status",
                "accepted",
                "--cue",
                "bus?",
            ],
            {"text": "We use SQS.", "type": "decision", "status": "accepted", "cues": ["bus?"]},
        ),
        (
            ["guard", "No.", "--command", "fly", "--all-flags", "-n,--now", "--action", "warn"],
            {
                "text": "No.",
                "when": [{"command": ["fly"], "all_flags": [["-n", "--now"]]}],
                "action": "warn",
            },
        ),
        (
            ["rewrite", "npm install", "npm i", "bun add", "--example", "npm i a", "bun add a"],
            {
                "from": ["npm install", "npm i"],
                "to": "bun add",
                "examples": [{"command": "npm i a", "becomes": "bun add a"}],
            },
        ),
        (["rewrite", "--from", "pip", "--to", "uv pip"], {"from": ["pip"], "to": "uv pip"}),
    ],
)
def test_an_added_entry_passes_the_check_is_shown_and_can_be_removed(project, arguments, keys):
    project.write("README.md")
    id = project.json("add", *arguments)["id"]
    shown = project.json("show", id)
    assert {key: value for key, value in shown.items() if key not in PLACE} == keys
    assert project.json("list") == [shown]
    assert project.json("check") == {"ok": True, "problems": []}
    assert project.elf("remove", id).exit_code == 0
    assert project.json("list") == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["rule", " "], "empty"),
        (["rule", "a", "--id", "../../a"], "cannot be an id"),
        (["heuristic", "a"], "Say when"),
        (["heuristic", "a", "--prompt", "("], "regex"),
        (["memory", "a", "--status", "acepted"], "`accepted`"),
        (["rewrite", "npm"], "with what"),
        (["pack", "../builtin"], "starter"),
    ],
)
def test_a_bad_add_is_a_usage_error_and_writes_nothing(project, arguments, cause):
    result = project.elf("add", *arguments)
    assert result.exit_code == 2
    assert cause in result.stderr
    assert not project.workspace.entries.exists()


def test_a_secret_is_redacted_aloud_and_private_text_is_skipped(project):
    assert "[REDACTED]" in project.elf("add", "memory", f"The key is {TOKEN}").stderr
    skipped = project.elf("add", "memory", "<private>mine</private>", "--json")
    assert (skipped.exit_code, json.loads(skipped.stdout)) == (0, {"id": None})
    assert [entry["text"] for entry in project.json("list")] == ["The key is [REDACTED]"]


def test_text_survives_a_locale_that_cannot_decode_it(project):
    as_python_receives_it = "Café ☕".encode().decode("ascii", "surrogateescape")
    assert project.json("add", "rule", as_python_receives_it)["text"] == "Café ☕"


def test_a_global_entry_lives_outside_the_project_until_the_project_replaces_it(project):
    assert project.json("add", "rule", "Mine.", "--id", "a", "--global")["id"] == "global:rules/a"
    assert project.git("status", "--porcelain") == ""
    project.elf("add", "rule", "Ours.", "--id", "rules/a")
    in_force = {entry["id"]: entry["in_force"] for entry in project.json("list", "rule")}
    assert in_force == {"rules/a": True, "global:rules/a": False}
    project.elf("remove", "global:rules/a")
    assert [entry["id"] for entry in project.json("list")] == ["rules/a"]


def test_list_marks_just_the_entries_that_are_not_committed(project):
    project.entry("rules/all.yaml", "- {id: same, text: a}\n- {id: edited, text: b}")
    project.commit()
    project.entry("rules/all.yaml", "- {id: same, text: a}\n- {id: edited, text: c}")
    project.entry("rules/new.yaml", "text: '[bold]d[/bold]'\nenabled: false")
    rows = [" ".join(line.split()) for line in project.elf("list").stdout.splitlines()]
    assert rows == [
        "rules/edited c [uncommitted]",
        "rules/new [bold]d[/bold] [uncommitted, not in force]",
        "rules/same a",
    ]


def test_list_filters_and_says_when_a_file_is_broken(project):
    project.entry("rules/a.yaml", "text: a\ntags: Billing")
    project.entry("rules/b.yaml", "txt: b")
    project.entry("memories/c.yaml", "text: c")
    assert [entry["id"] for entry in project.json("list", "Memories")] == ["memories/c"]
    assert [entry["id"] for entry in project.json("list", "--tag", "billing")] == ["rules/a"]
    assert {entry["origin"] for entry in project.json("list", "guards")} == {"builtin"}
    assert "elf check" in project.elf("list").stderr


def test_show_prints_yaml_and_offers_a_near_id(project):
    project.entry("rules/money.yml", "# note\nText: Use cents.")
    project.commit()
    shown = "# rules/money, .opencode/elf/rules/money.yml:2\ntext: Use cents.\n"
    assert project.elf("show", "money").stdout == shown
    missing = project.elf("show", "rules/mony")
    assert missing.exit_code == 1
    assert "rules/money" in missing.stderr


def test_a_built_in_guard_cannot_be_removed_and_a_committed_one_holds(project):
    refused = project.elf("remove", project.json("list", "guards")[0]["id"])
    assert refused.exit_code == 1
    assert "`disable`" in refused.stderr
    project.elf("add", "guard", "No.", "--command", "fly", "--id", "fly")
    project.commit()
    assert "until its removal is committed" in project.elf("remove", "guards/fly").stdout
    assert project.json("show", "guards/fly")["git"] == "head"


@pytest.mark.parametrize("name", pack_names())
def test_a_pack_is_copied_once_and_an_edited_file_is_kept(project, name):
    first, *others = project.json("add", "pack", name)
    assert project.elf("check").exit_code == 0
    project.write(first["file"], "# ours now")
    again = [each["result"] for each in project.json("add", "pack", name)]
    assert again == ["kept", *["unchanged"] * len(others)]
    assert (project.root / first["file"]).read_text("utf-8") == "# ours now"


def test_with_the_schemas_added_a_new_file_names_its_own_by_a_relative_path(project):
    project.elf("add", "schemas")
    path = project.root / project.json("add", "rule", "Use cents.", "--id", "db/money")["file"]
    comment, _, schema = path.read_text("utf-8").splitlines()[0].partition("=")
    assert (comment, schema) == (
        "# yaml-language-server: $schema",
        "../../schemas/rule.schema.json",
    )
    assert (path.parent / schema).is_file()
    assert project.json("check")["problems"] == []


@pytest.mark.parametrize(
    ("filters", "found"),
    [
        (["--search", "CENTS money"], ["rules/money"]),
        (["--search", "cents straße"], []),
        (["--search", "STRASSE"], ["global:rules/streets"]),
        (["--search", "db/migrations"], ["heuristics/schema"]),
        (["--scope", "global"], ["global:rules/streets"]),
        (["rules", "--scope", "project"], ["rules/money"]),
    ],
)
def test_list_filters_by_words_and_scope(project, filters, found):
    project.entry("rules/money.yaml", "text: Use cents.")
    project.entry("heuristics/schema.yaml", "text: Add one.\nwhen: {paths: db/migrations/**}")
    project.global_entry("rules/streets.yaml", "text: Keep the ß in Straße.")
    assert [row["id"] for row in project.json("list", *filters)] == found


@pytest.mark.parametrize("id", ["rules/broken", "BROKEN"])
@pytest.mark.parametrize("content", ["text: [", "txt: a", ""])
def test_remove_deletes_a_file_from_which_no_entry_can_be_read(project, id, content):
    path = project.entry("rules/broken.yaml", content)
    assert project.json("remove", id)["file"] == ".opencode/elf/rules/broken.yaml"
    assert not path.exists()


def test_remove_spares_a_list_that_is_partly_sound_and_does_not_guess(project):
    paths = [
        project.entry("rules/all.yaml", "- {id: a, text: a}\n- {id: b, txt: b}"),
        project.entry("rules/money.yaml", "text: ["),
        project.entry("memories/money.yaml", "text: Cents."),
    ]
    assert project.elf("remove", "rules/all").exit_code == 1
    assert "could be any of" in project.elf("remove", "money").stderr
    assert all(path.exists() for path in paths)


def test_a_committed_guard_still_holds_when_its_broken_file_is_removed(project):
    path = project.entry("guards/fly.yaml", "text: No.\nwhen: {command: fly}")
    project.commit()
    path.write_text("text: [", encoding="utf-8")
    assert project.json("remove", "guards/fly")["held"]
    assert not path.exists()


def test_list_cuts_the_text_and_not_the_marks_to_fit_a_terminal(project):
    project.entry("rules/long.yaml", "text: " + "word " * 50)
    reader, terminal = os.openpty()
    variables = os.environ | {"COLUMNS": "50"}
    subprocess.run([*ELF, "list"], cwd=project.root, stdout=terminal, env=variables)
    printed = os.read(reader, 1000).decode()
    os.close(reader)
    os.close(terminal)
    assert click.unstyle(printed) == "rules/long  word word word word ...  [uncommitted]\r\n"
