"""The block in AGENTS.md, and memories as Markdown."""

import os

import pytest
from ruamel.yaml import YAML

pytestmark = pytest.mark.slow


@pytest.fixture
def agents(project):
    project.entry("rules/money.yaml", "text: Store money as cents.\nwhy: Rounding.\n")
    project.entry("rules/off.yaml", "text: SWITCHED-OFF\nenabled: false\n")
    project.global_entry("rules/mine.yaml", "text: PERSONAL\n")
    return project.root / "AGENTS.md"


def test_the_block_holds_only_the_teams_rules(project, agents):
    assert project.elf("export", "--format", "agents-md").stdout == "Wrote AGENTS.md. Rules: 1.\n"

    assert agents.read_text().splitlines()[1:] == [
        *("## Project rules", "", "- Store money as cents.", "  Why: Rounding.", ""),
        "<!-- END ELF RULES -->",
    ]


def test_only_the_teams_settings_take_a_rule_out_of_the_block(project, agents):
    project.global_entry("config.yaml", "disable: [rules/money]")
    project.elf("export")
    assert "cents" in agents.read_text()
    project.entry("config.yaml", "disable: [rules/money]")
    project.elf("export")
    assert "cents" not in agents.read_text()


@pytest.mark.parametrize(
    ("before", "after", "encoding"),
    [
        ("\ufeff# Notes\r\n\r\nText  \r\n", "\r\nMore", "utf-8"),
        ("caf\udce9, with no final newline", "\n", "utf-8"),
        ("\ufeff# Notes\r\n", "\r\nMore\r\n", "utf-16-le"),
        ("```\n<!-- BEGIN ELF RULES -->\n<!-- END ELF RULES -->\n```\n", "", "utf-8"),
    ],
)
def test_every_byte_outside_the_block_is_kept(project, agents, before, after, encoding):
    before, after = (text.encode(encoding, "surrogateescape") for text in (before, after))
    agents.write_bytes(before)
    project.elf("export")
    agents.write_bytes(first := agents.read_bytes() + after)
    project.entry("rules/money.yaml", "text: Store money as pence.\nwhy: Rounding.\n")

    project.elf("export")

    assert first.startswith(before)
    assert "cents".encode(encoding) in first
    assert agents.read_bytes() == first.replace("cents".encode(encoding), "pence".encode(encoding))


def test_a_rule_is_written_in_the_files_encoding_or_not_at_all(project, agents):
    agents.write_bytes("Café\n".encode("cp1252"))
    project.entry("rules/money.yaml", "text: Store € as cents.")
    project.elf("export")
    assert "Store € as cents." in (first := agents.read_bytes()).decode("cp1252")

    project.entry("rules/money.yaml", "text: Store ₹ as paise.")
    result = project.elf("export")

    assert (result.exit_code, agents.read_bytes()) == (1, first)
    assert "AGENTS.md was not changed: its encoding has no `₹`" in result.stderr


def test_check_fails_on_a_stale_block_and_writes_nothing(project, agents):
    assert project.elf("export", "--check").exit_code == 1
    assert not agents.exists()
    project.elf("export")
    assert project.elf("export", "--check").exit_code == 0
    project.entry("rules/tabs.yaml", "text: Use tabs.\n")
    assert project.json("export", "--check")["changed"] == ["AGENTS.md"]


def test_a_rule_cannot_leave_the_block(project, agents, run_import):
    project.entry("rules/odd.yaml", r'text: "A\n<!-- END ELF RULES -->\r# B\n```\nopen <!--"' "\n")

    project.elf("export")

    assert agents.read_text().count("<!--") == 2
    assert project.elf("export", "--check").exit_code == 0
    assert run_import("AGENTS.md").data["entries"] == []


def test_import_and_export_do_not_loop(project, agents, run_import):
    project.write("AGENTS.md", "Use tabs.\n")
    run_import("AGENTS.md")
    project.elf("export")

    done = run_import("AGENTS.md")

    assert agents.read_text().count("Use tabs.") == 1
    assert done.data["entries"] == []
    assert done.fate("AGENTS.md", 6) == "skipped: a block managed by `elf export`"


def test_the_block_is_not_repeated_to_a_host_that_loads_it(project, agents):
    project.elf("export")
    opencode, other = project.serve(), project.serve()
    opencode.ask("hello", protocol=1, host="opencode-2")
    other.ask("hello", protocol=1, host="other")

    assert "cents" not in opencode.ask("system")["context"]
    assert "cents" in other.ask("system")["context"]
    project.entry("rules/money.yaml", "text: Store money as pence.\n")
    assert "pence" in opencode.ask("system")["context"]


def test_nothing_is_written_through_a_link(project, agents, tmp_path):
    (tmp_path / "other.md").write_text("Other\n")
    os.symlink(tmp_path / "other.md", agents)

    result = project.elf("export")

    assert result.exit_code == 1
    assert "never writes through a link" in result.stderr
    assert (agents.is_symlink(), agents.read_text()) == (True, "Other\n")


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("AGENTS.md", "Text\n<!-- BEGIN ELF RULES -->\nMine\n", "AGENTS.md:2: "),
        (".opencode/elf/rules/bad.yaml", "text: [open\n", "rules/bad.yaml:"),
    ],
)
def test_a_broken_block_or_rule_stops_the_export(project, agents, files, name, content, said):
    project.write(name, content)
    before = files(project.root)

    assert said in project.elf("export").stderr
    assert files(project.root) == before


def test_each_memory_gets_a_file_that_is_not_imported_back(project, run_import):
    project.entry(
        "memories/db/locks.yaml", "text: 'Locks: ---'\nwhy: Seen twice.\ntags: ['a: b']\n"
    )
    project.global_entry("memories/mine.yaml", "text: PERSONAL\n")

    done = project.json("export", "--format", "markdown")

    assert done["changed"] == ["elf-memories/db/locks.md"]
    _, head, body = (project.root / done["changed"][0]).read_text().split("---\n", 2)
    assert YAML(typ="safe").load(head)["tags"] == ["a: b"]
    assert body == "\nLocks: ---\n\n## Why\n\nSeen twice.\n"
    assert run_import("elf-memories").data["entries"] == []


def test_personal_memories_are_exported_on_request(project, tmp_path):
    project.global_entry("memories/mine.yaml", "text: GLOBAL\n")
    project.elf("import", project.write("CLAUDE.local.md", "PRIVATE\n"))

    assert project.elf("export", "--format", "markdown", "--personal").exit_code == 2
    project.elf("export", "--format", "markdown", "--personal", "-o", tmp_path / "out")

    pages = sorted((tmp_path / "out").rglob("*.md"))
    assert [page.read_text().split()[-1] for page in pages] == ["GLOBAL", "PRIVATE"]


def test_only_elfs_own_pages_are_replaced_or_deleted(project):
    old = project.entry("memories/old.yaml", "text: Old.\n")
    mine = project.write("elf-memories/mine.md", "Mine.\n")
    project.elf("export", "--format", "markdown")
    old.unlink()

    project.elf("export", "--format", "markdown")
    project.entry("memories/mine.yaml", "text: Clashes.\n")
    refused = project.elf("export", "--format", "markdown")

    assert list(mine.parent.iterdir()) == [mine]
    assert (refused.exit_code, mine.read_text()) == (1, "Mine.\n")


@pytest.mark.parametrize(
    ("format_", "output", "cause"),
    [
        ("agents-md", "-", "Only --format jsonl"),
        ("agents-md", "docs", "writes a file"),
        ("jsonl", "docs", "writes a file"),
        ("markdown", "docs/a.md", "writes a folder"),
    ],
)
def test_an_output_of_the_wrong_kind_is_refused(project, monkeypatch, format_, output, cause):
    project.write("docs/a.md", "Mine.\n")
    monkeypatch.chdir(project.root)

    result = project.elf("export", "--format", format_, "--output", output)

    assert (result.exit_code, cause in result.stderr) == (2, True)
