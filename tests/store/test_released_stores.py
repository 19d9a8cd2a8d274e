"""What an earlier ELF wrote must still open. Add a store for each new format, and change none."""

import shutil
from pathlib import Path

import pytest

from elf.workspace.files import private_folder
from tests.support.project import ids

FOLDER = Path(__file__).parent.parent / "data" / "stores"


def install(project, store):
    project.git("remote", "add", "origin", "https://example.invalid/team/shop.git")
    project.write("db/migrations/0001.sql")
    project.write("src/app.py")
    shutil.copytree(store / "entries", project.workspace.entries)
    shutil.copy(store / "journal.db", private_folder(project.workspace.home.data))


@pytest.mark.parametrize("store", sorted(FOLDER.iterdir()), ids=lambda store: store.name)
def test_a_released_store_still_works(project, store, request):
    install(project, store)
    assert project.json("check") == {"ok": True, "problems": []}
    ask = request.getfixturevalue("engine").ask

    rules = ask("system")
    assert (ids(rules), rules.get("notices")) == (["rules/money"], None)
    assert ask("before_tool", tool="bash", command="fly deploy")["decision"] == "block"
    assert ask("before_tool", tool="bash", command="npx tsc")["command"] == "bunx tsc"
    edit = ask("after_tool", call="edit", tool="edit", paths=["db/migrations/0001.sql"])
    assert ids(edit) == ["heuristics/migrations"]

    question = "What does UPS error 120202 mean?"
    assert ids(ask("prompt", "new", text=question)) == ["memories/ups"]
    assert ids(ask("prompt", "old", text=question)) == []
    assert "rebuilt on Sundays" in ask("search", query="staging database")["items"][0]["text"]
    error = "npm error This project is configured to use pnpm"
    failure = ask("after_tool", tool="bash", command="npm install left-pad", exit=1, output=error)
    assert "pnpm add left-pad" in failure["context"]


def test_what_the_second_format_added_still_works(project, request):
    install(project, FOLDER / "format-2")
    project.write(".cursor/rules/style.mdc", "---\nglobs: src/**\n---\nName amounts by weight.\n")
    ask = request.getfixturevalue("engine").ask

    write = {"tool": "write", "edits": [{"path": "a.py", "content": "print(1)"}], "paths": ["a.py"]}
    assert ids(ask("before_tool", **write)) == ["guards/no-print"]
    assert project.elf("import", "--check").exit_code == 1  # the entry still follows its source
    assert "Write dates in UTC." in project.elf("review").stdout
    assert "rebuilt on Sundays" in ask("search", query="test data vanished")["items"][0]["text"]
