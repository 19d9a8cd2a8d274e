import json
import re
from pathlib import Path

import pytest
from ruamel.yaml import YAML


class Imported:
    """The result of `elf import --json`, and the entries that the project then has."""

    def __init__(self, project, args):
        result = project.elf("import", *args, "--json")
        self.exit_code = result.exit_code
        self.data = json.loads(result.stdout)
        self.files = {file["file"]: file for file in self.data["files"]}
        folder = project.workspace.entries
        self.entries = {
            path.relative_to(folder).with_suffix("").as_posix(): YAML(typ="safe").load(path)
            for path in sorted(folder.glob("*/**/*.yaml"))
        }

    @property
    def texts(self):
        return [entry["text"] for entry in self.entries.values()]

    @property
    def only(self):
        """The kind's folder and the content of the one entry."""
        ((name, entry),) = self.entries.items()
        return name.partition("/")[0], entry

    def notes(self, file):
        return " ".join(self.files[file]["notes"])

    def fate(self, file, line):
        (span,) = (s for s in self.files[file]["spans"] if s["first"] <= line <= s["last"])
        return f"{span['outcome']}: {span['reason']}"


def claude_memory_folder(project):
    return Path.home() / ".claude/projects" / re.sub(r"[\W_]", "-", str(project.root)) / "memory"


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path: path.read_bytes() for path in files}


@pytest.fixture
def run_import(project):
    """Import, and hold the result to what is promised of every import."""

    def run(*args):
        originals = snapshot(project.root)
        done = Imported(project, args)
        after = snapshot(project.root)
        for path, data in originals.items():
            assert path.is_relative_to(project.workspace.entries) or after[path] == data
        for file in done.files.values():
            spans = file["spans"]
            lines = [line for span in spans for line in range(span["first"], span["last"] + 1)]
            assert lines == list(range(1, file["total"] + 1))
            assert all(span["entries"] or span["reason"] for span in spans)
            assert "not understood" not in [span["reason"] for span in spans]
        check = project.elf("check")
        assert check.exit_code == 0, check.stdout
        second = project.json("import", *args)
        assert (second["entries"], second["records"]) == ([], 0)
        assert snapshot(project.root) == after
        return done

    return run


@pytest.fixture
def files():
    return snapshot
