"""Every row of the format table is complete, and reachable from `elf import`."""

import json
import pkgutil
import sqlite3
from contextlib import closing

import pytest

from elf.exchange import formats
from elf.exchange.formats import table
from elf.exchange.formats.table import FORMATS
from tests.exchange.conftest import claude_memory_folder
from tests.support.project import write

RULE = "Use tabs.\n"
# One file of each format, where its tool keeps it.
SAMPLES = {
    "elf-backup": ("b.jsonl", None),
    "ruler": (".ruler/AGENTS.md", RULE),
    "rulesync": (".rulesync/rules/a.md", RULE),
    "agents-md": ("api/AGENTS.md", RULE),
    "claude-md": (".claude/CLAUDE.md", RULE),
    "claude-rule": (".claude/rules/a.md", RULE),
    "opencode-rule": (".opencode/rules/a.md", RULE),
    "cursor": (".cursor/rules/a.mdc", RULE),
    "copilot": (".github/instructions/a.md", RULE),
    "agent-rule": (".windsurf/rules/a.md", RULE),
    "plain-rules": (".clinerules", RULE),
    "hookify": (".claude/hookify.a.local.md", "---\nevent: bash\npattern: dropdb\n---\nNo.\n"),
    "claude-memory": ("Claude Code's memory/a.md", RULE),
    "opencode-elf": (".opencode/elf/memory.db", None),
    "opencode-learning": (
        ".opencode/learning/observations.jsonl",
        json.dumps({"ts": "2026-01-01T00:00:00Z", "type": "session_end"}),
    ),
    "terraphim": (".terraphim/learnings/learning-1.md", "---\ncommand: make\nexit_code: 2\n---\n"),
    "terraphim-thesaurus": ("docs/src/kg/bun.md", "# bun\n\nsynonyms:: npm\n"),
    "markdown": ("notes.md", RULE),
}


def write_sample(project, name):
    file, content = SAMPLES[name]
    if name == "elf-backup":
        entry = project.entry("rules/a.yaml", "text: Use tabs.")
        content = project.elf("export", "--format", "jsonl").stdout
        entry.unlink()
    if name == "claude-memory":
        write(claude_memory_folder(project) / "a.md", content)
        return file
    project.write(file, content or "")
    if name == "opencode-elf":
        with closing(sqlite3.connect(project.root / file)) as database:
            database.executescript("CREATE TABLE golden_rules AS SELECT 'Use tabs.' AS content")
    return file


@pytest.mark.parametrize("format_", FORMATS, ids=lambda each: each.name)
def test_a_format_is_found_recognised_and_read(project, format_):
    file = write_sample(project, format_.name)

    named = [] if format_.locations or format_.is_store else [file]

    (report,) = project.json("import", "--dry-run", *named)["files"]

    assert (report["file"], report["format"], report["status"]) == (file, format_.name, "imported")


def test_every_format_has_its_own_name_and_every_module_has_a_row():
    modules = {module.name for module in pkgutil.iter_modules(formats.__path__)}

    assert sorted(each.name for each in FORMATS) == sorted(SAMPLES)
    assert modules - vars(table).keys() == {"table"}


def test_the_help_names_every_format(project):
    shown = "".join(project.elf("import", "--help").stdout.split())

    assert [each.name for each in FORMATS if each.title.replace(" ", "") not in shown] == []
