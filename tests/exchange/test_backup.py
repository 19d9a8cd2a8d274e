import json
import os
from contextlib import closing

import pytest

from elf.store.backup import DERIVED, TRANSIENT, JournalBackup
from elf.store.journal import Journal
from tests.support.project import Project

pytestmark = pytest.mark.slow

SAMPLES = {"TEXT": "é", "INTEGER": 7, "REAL": 4e9 + 0.1}
HEADER = {"type": "elf-backup", "format": 1}


def export(project):
    return project.elf("export", "--format", "jsonl").stdout


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    """Move to another machine: an empty home, and the project at another path."""

    def move(backup):
        (tmp_path / "backup.jsonl").write_text(backup)
        monkeypatch.setenv("ELF_HOME", str(tmp_path / "new home"))
        project = Project(tmp_path / "a new place")
        return project, tmp_path / "backup.jsonl"

    return move


def fill_every_table(project):
    with closing(Journal(project.workspace.home.journal)) as journal:
        listed = journal.read("SELECT name FROM sqlite_master WHERE type = 'table'")
        tables = {name for (name,) in listed} - DERIVED - TRANSIENT
        for key in (project.workspace.key, "/m/other", "host/team/other"):
            backup = JournalBackup(journal, key)
            for table in tables:
                columns = backup.tables[table].columns.values()
                row = {c.name: SAMPLES[c.type] for c in columns if c.default is None}
                row |= {"project": None} if "project" in row else {}
                row |= {name: key[-9:] for name in ("id", "call") if name in row}
                assert backup.restore(table, row, dry_run=False) == "added"
    return tables


def test_a_backup_of_every_table_restores_and_exports_identically(project, elsewhere):
    tables = fill_every_table(project)
    project.entry("config.yaml", "limit: 2\n")
    project.entry("rules/a.yaml", b"# A comment\r\ntext: caf\xe9\r\n")
    project.entry("guards/db/list.yml", "- id: x\n  text: No.\n  when: {command: dropdb}\n")
    project.global_entry("memories/mine.yaml", "text: 我的\n")
    backup = export(project)
    moved, path = elsewhere(backup)

    assert moved.elf("import", path).exit_code == 0

    assert export(moved) == backup
    assert {json.loads(line).get("table") for line in backup.splitlines()} == {None, *tables}
    assert (moved.workspace.entries / "rules/a.yaml").read_bytes().endswith(b"caf\xe9\r\n")
    again = moved.json("import", path)
    assert (again["entries"], again["records"], export(moved)) == ([], 0, backup)


def test_what_was_learned_is_known_again_after_a_move(project, elsewhere):
    project.elf("learn", "correction", "--original", "yarn", "--corrected", "pnpm")
    server = project.serve()
    server.ask("prompt", text="Tidy the shipping labels")
    server.close()
    moved, path = elsewhere(export(project))

    planned = moved.json("import", path, "--dry-run")

    assert moved.json("import", path) == {**planned, "dry_run": False}
    assert "pnpm" in moved.elf("search", "yarn pnpm").stdout
    assert "shipping labels" in moved.elf("log").stdout


def test_a_mute_is_neither_backed_up_nor_restored(project, elsewhere):
    project.entry("guards/deploy.yaml", "text: No.\nwhen: {command: fly deploy}\n")
    assert project.elf("mute", "guards/deploy", "--for", "1h").exit_code == 0
    backup = export(project)
    mute = {"type": "row", "table": "mutes", "values": {"entry": "guards/deploy", "until": 4e9}}
    moved, path = elsewhere(backup + json.dumps(mute))

    assert "restores no table 'mutes'" in moved.elf("import", path).stdout

    assert "mutes" not in backup
    assert moved.json("guard", "fly deploy")["decision"] == "block"


def test_different_work_is_kept_and_named(project, elsewhere):
    project.entry("rules/a.yaml", "text: Theirs.\n")
    project.entry("rules/b.yaml", "text: Also theirs.\n")
    moved, path = elsewhere(export(project))
    mine = moved.entry("rules/a.yaml", "text: Mine.\n")

    result = moved.elf("import", path)

    assert (result.exit_code, mine.read_text()) == (1, "text: Mine.\n")
    assert "rules/a.yaml differs from the backup's, and was kept" in result.stdout
    assert mine.with_name("b.yaml").exists()


@pytest.mark.parametrize("keep", [lambda text: text[:-45], lambda text: text[: text.rindex("{")]])
def test_a_truncated_backup_is_reported_and_the_rest_restored(project, elsewhere, keep):
    project.entry("rules/a.yaml", "text: A.\n")
    project.entry("rules/b.yaml", "text: B.\n")
    moved, path = elsewhere(keep(export(project)))

    result = moved.elf("import", path)

    assert (result.exit_code, "truncated" in result.stdout) == (1, True)
    assert (moved.workspace.entries / "rules/a.yaml").exists()


@pytest.mark.parametrize(
    "item",
    [
        *(
            {"type": "file", "origin": "project", "name": name, "text": "text: A."}
            for name in ("../a.yaml", "rules/../../a.yaml", "plugin/index.js", "rules/out/a.yaml")
        ),
        {"type": "file", "origin": "builtin", "name": "guards/a.yaml", "text": ""},
        {"type": "row", "table": "imports; DROP TABLE sent", "values": {}},
        {"type": "row", "table": "imports", "values": {"fingerprint) --": "x"}},
        {"type": "row", "table": "imports", "values": {"fingerprint": 1}},
        {"type": "row", "table": "imports", "values": {}},
    ],
)
def test_names_in_a_backup_are_only_text(project, files, tmp_path, item):
    (project.workspace.entries / "rules").mkdir(parents=True)
    (tmp_path / "out").mkdir()
    os.symlink(tmp_path / "out", project.workspace.entries / "rules/out")
    lines = (HEADER, item, {"type": "end", "lines": 3})
    path = project.write("backup.jsonl", "\n".join(map(json.dumps, lines)))
    before = files(tmp_path)

    done = project.json("import", path)

    assert [error[:7] for error in done["files"][0]["errors"]] == ["line 2:"]
    assert (files(tmp_path), done["records"]) == (before, 0)


def test_a_backup_file_is_for_its_owner_alone(project, tmp_path):
    project.elf("export", "--format", "jsonl", "--output", tmp_path / "b.jsonl")

    assert (tmp_path / "b.jsonl").read_text() == export(project)
    assert os.name == "nt" or (tmp_path / "b.jsonl").stat().st_mode & 0o077 == 0


def test_a_journal_that_cannot_be_opened_never_passes_for_an_empty_one(project, tmp_path):
    backup, journal = tmp_path / "b.jsonl", project.workspace.home.journal
    project.elf("learn", "correction", "--original", "npm", "--corrected", "pnpm")
    project.elf("export", "--format", "jsonl", "--output", backup)
    project.write("CLAUDE.local.md", "- My sandbox listens on port 4100.")
    project.commit()
    good = backup.read_bytes()
    journal.unlink()
    journal.mkdir()  # root may write to any file, but not to this
    for command in (
        ["export", "--format", "jsonl", "--output", backup],
        ["diff", "--replay"],
        ["import", project.root / "CLAUDE.local.md"],
    ):
        result = project.elf(*command)
        assert (result.exit_code, "cannot be written" in result.stderr) == (1, True)
    assert backup.read_bytes() == good
