import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import elf
from elf.store.database import Database, StoreBusyError, StoreDamagedError, StoreError


class Notes(Database):
    scripts = ("CREATE TABLE notes (text TEXT);\n",)

    def migrations(self):
        return self.scripts


def test_a_newer_build_migrates_and_an_older_one_still_reads(tmp_path):
    with closing(Notes(tmp_path / "a.db")) as old:
        old.write("INSERT INTO notes VALUES ('kept')")
    with closing(Notes(tmp_path / "a.db")) as new:
        new.scripts += ("ALTER TABLE notes ADD COLUMN rank INTEGER DEFAULT 1;\n",)
        assert new.read("SELECT * FROM notes") == [("kept", 1)]
        assert new.value("PRAGMA user_version") == 2
    with closing(Notes(tmp_path / "a.db")) as old:
        assert old.value("SELECT text FROM notes") == "kept"


def test_a_failed_migration_changes_nothing(tmp_path):
    broken = Notes(tmp_path / "a.db")
    broken.scripts += ("CREATE TABLE more (a);\nNONSENSE;\n",)
    with pytest.raises(StoreError):
        broken.read("SELECT 1")
    with closing(sqlite3.connect(tmp_path / "a.db")) as raw:
        assert raw.execute("SELECT name FROM sqlite_master").fetchall() == []


def test_a_nested_transaction_rolls_back_whole(tmp_path):
    notes = Notes(tmp_path / "a.db")

    def fail():
        with notes.transaction():
            notes.write("INSERT INTO notes VALUES ('lost')")
            raise KeyError

    with pytest.raises(KeyError):
        fail()
    assert notes.read("SELECT * FROM notes") == []


def test_a_writer_gives_up_in_bounded_time_while_readers_go_on(tmp_path):
    holder, other = Notes(tmp_path / "a.db"), Notes(tmp_path / "a.db")
    with holder.transaction(), other.waiting(0.01):
        assert other.read("SELECT * FROM notes") == []
        with pytest.raises(StoreBusyError, match="locked by another process"):
            other.write("INSERT INTO notes VALUES ('late')")


def test_damage_found_within_a_transaction_is_reported_as_damage(tmp_path):
    with closing(Notes(tmp_path / "a.db")) as notes:
        notes.write("INSERT INTO notes VALUES ('lost')")
    (tmp_path / "a.db").write_bytes((tmp_path / "a.db").read_bytes()[:4096] + b"\xab" * 4096)
    with pytest.raises(StoreDamagedError), notes.transaction():
        notes.read("SELECT * FROM notes")
    assert notes.read("SELECT * FROM notes") == []


def test_every_thread_moves_on_when_one_of_them_finds_the_file_gone(tmp_path):
    notes = Notes(tmp_path / "a.db")
    notes.write("INSERT INTO notes VALUES ('old')")
    notes.path.unlink()
    with ThreadPoolExecutor(1) as other:
        other.submit(notes.write, "INSERT INTO notes VALUES ('new')").result()
    assert notes.read("SELECT * FROM notes") == [("new",)]


def test_an_old_sqlite_is_named_and_guards_hold_without_it(project, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")
    project.entry("guards/no-deploy.yaml", "text: Use CI.\nwhen: {command: fly deploy}\n")
    assert (
        "ELF needs SQLite 3.36 or newer, and this Python has 3.34.1" in project.elf("list").stderr
    )
    with elf.Engine(project.workspace) as engine:
        reply = engine.handle({"event": "before_tool", "tool": "bash", "command": "fly deploy"})
    assert reply["decision"] == "block"
    assert "needs SQLite 3.36" in reply["notices"][0]
