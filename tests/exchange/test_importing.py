"""What holds for every import: nothing twice, nothing unsafe, and a clear word on bad files."""

import re

import pytest

from elf.exchange.importer import import_files
from tests.support.project import write
from tests.support.redaction_cases import build_cases

pytestmark = pytest.mark.slow

RULES = "## Style\nUse tabs.\n\n## Logs\nLog in JSON.\n"
STYLE = ".opencode/elf/rules/cursorrules/01-style.yaml"
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def test_an_entry_names_its_source_and_lines(project, run_import):
    project.write(".cursorrules", RULES)

    run_import()

    assert "# Imported from .cursorrules, lines 1-2.\n" in (project.root / STYLE).read_text()


def test_the_text_report_accounts_for_every_line(project):
    project.write(".cursorrules", "<!-- draft -->\n" + RULES)

    assert [line.split() for line in project.elf("import").stdout.splitlines()[:4]] == [
        [".cursorrules", "(plain-rules)"],
        ["line", "1", "skipped", "an", "HTML", "comment"],
        ["lines", "2-4", "imported", "rules/cursorrules/01-style"],
        ["lines", "5-6", "imported", "rules/cursorrules/02-logs"],
    ]


def test_a_dry_run_reports_the_same_and_writes_nothing(project, files):
    project.write(".cursorrules", RULES)
    project.write(".claude/hookify.a.local.md", "---\nevent: bash\npattern: fly deploy\n---\nNo.")
    before = files(project.root)

    planned = project.json("import", "--dry-run")

    assert files(project.root) == before
    assert not project.workspace.home.journal.exists()
    assert project.json("import") == {**planned, "dry_run": False}


@pytest.mark.parametrize(
    "change",
    [
        lambda path: path.write_text("text: Use tabs, except in YAML.\n"),
        lambda path: path.rename(path.parent.with_name("tabs.yaml")),
        lambda path: path.unlink(),
    ],
)
def test_an_entry_that_was_edited_moved_or_removed_stays_so(project, run_import, change):
    project.write(".cursorrules", RULES)
    run_import()
    change(project.root / STYLE)

    done = run_import()

    assert done.data["entries"] == []
    assert done.files[".cursorrules"]["status"] == "unchanged"


def test_again_brings_back_only_what_is_gone(project, run_import):
    project.write(".cursorrules", RULES)
    run_import()
    (project.root / STYLE).unlink()

    assert run_import("--again").data["entries"] == ["rules/cursorrules/01-style"]


def test_without_the_ledger_equal_entries_are_still_not_doubled(project, run_import):
    project.write(".cursorrules", RULES)
    run_import()
    (project.workspace.entries / "imported.json").unlink()

    assert run_import().fate(".cursorrules", 2) == "unchanged: already an entry"


def test_untouched_entries_change_and_go_with_their_sections(project, run_import):
    project.write(".cursorrules", RULES)
    run_import()
    project.write(".cursorrules", "## Intro\nHello.\n\n## Style\nUse spaces.\n")

    done = run_import()

    assert done.entries == {
        "rules/cursorrules/01-intro": {"text": "## Intro\nHello."},
        "rules/cursorrules/01-style": {"text": "## Style\nUse spaces."},
    }
    assert done.data["removed"] == ["rules/cursorrules/02-logs"]


def test_a_changed_source_never_overwrites_an_edited_entry(project, run_import):
    project.write(".cursorrules", RULES)
    run_import()
    project.write(STYLE, "text: Mine.\n")
    project.write(".cursorrules", RULES.replace("tabs", "spaces"))

    done = run_import()

    assert done.texts == ["Mine.", "## Logs\nLog in JSON."]
    assert done.fate(".cursorrules", 2) == "skipped: changed in both places"


def test_a_changed_activation_replaces_the_old_entry(project, run_import):
    project.write(".cursor/rules/a.mdc", "---\nalwaysApply: true\n---\nUse tabs.\n")
    run_import()
    project.write(".cursor/rules/a.mdc", "---\nglobs: *.go\n---\nUse tabs.\n")

    assert list(run_import().entries) == ["heuristics/a"]


def test_comments_secrets_and_invisible_characters_stay_out(project, run_import, files):
    project.write(
        ".cursorrules",
        f"Use\u200b tabs<!-- HIDDEN -->. Log in with {TOKEN} now 👩\u200d💻\n"
        "<!--\n# HIDDEN\n\n-->\n<private>\n## HIDDEN\n</private>\n"
        "Write `<!-- kept -->` and `<private>` so.\n```html\n<!-- kept -->\n```\n",
    )

    done = run_import()

    assert done.texts == [
        "Use tabs. Log in with [REDACTED] now 👩\u200d💻\n"
        "Write `<!-- kept -->` and `&lt;private>` so.\n```html\n<!-- kept -->\n```"
    ]
    assert "line 1: U+200B" in done.notes(".cursorrules")
    assert "redacted" in done.notes(".cursorrules")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_reads_the_same_however_it_was_saved(project, run_import, encoding, newline):
    text = "---\nglobs: *.ts\n---\n# Café\n\n- Use tabs.\n".replace("\n", newline)
    project.write(".cursor/rules/a.mdc", text.encode(encoding))

    assert run_import().only[1] == {"text": "# Café\n\n- Use tabs.", "when": {"paths": ["*.ts"]}}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (".cursor/rules/logo.mdc", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "binary"),
        (".cursor/rules/cut.mdc", b"---\ndescription: Style\nglobs: *.t", "truncated"),
        ("memory.db", b"SQLite format 3\0" + b"\x10" * 50, "truncated"),
        ("settings.json", b'{"theme": "dark"}', "format is unknown"),
        ("huge.md", b"word " * 500_000, "larger than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_while_the_others_are_imported(
    project, run_import, name, content, cause
):
    project.write(name, content)
    project.write(".cursorrules", "Use tabs.\n")

    done = run_import(name, ".cursorrules")

    assert (done.exit_code, done.texts) == (1, ["Use tabs."])
    assert cause in done.files[name]["errors"][0]
    assert f"Error: {name}: " in project.elf("import", name).stdout


def test_a_file_cut_off_in_its_code_is_imported_with_a_warning(project, run_import):
    project.write(".cursorrules", "Run:\n```\nmake ")

    done = run_import()

    assert done.texts == ["Run:\n```\nmake \n```"]
    assert "truncated" in done.notes(".cursorrules")


@pytest.mark.parametrize(
    "line", ["使用制表符缩进".encode("gbk"), "Užívej tabulátory".encode("cp1250"), b"cut \xc3"]
)
def test_a_file_that_is_not_unicode_is_imported_with_a_warning(project, run_import, line):
    project.write(".cursorrules", b"Use tabs.\n" + line)

    assert "Line 2 is not UTF-8" in run_import().notes(".cursorrules")


def test_a_missing_path_is_a_usage_error(project):
    result = project.elf("import", "RULES.md")

    assert (result.exit_code, result.stderr) == (2, "elf: There is no file RULES.md.\n")


def test_personal_files_never_become_team_files(project, run_import):
    project.write("CLAUDE.local.md", "My sandbox is called teal.\n")
    project.write(".cursor/rules/mine.mdc", "---\nalwaysApply: true\n---\nCall me Captain.\n")
    project.write(".gitignore", "mine.mdc\n")

    found = run_import()
    named = run_import("CLAUDE.local.md")

    assert [file["status"] for file in found.files.values()] == ["left", "left"]
    assert not project.workspace.entries.exists()
    assert named.data["records"] == 1
    assert "called teal" in project.elf("search", "sandbox teal").stdout


def test_a_global_file_becomes_global_entries_without_the_home_path(project, run_import, home):
    path = write(home / ".claude/CLAUDE.md", "Call me Captain.\n")

    done = run_import(path)

    assert (done.entries, done.data["entries"]) == ({}, ["global:rules/claude"])
    written = (project.workspace.home.entries / "rules/claude.yaml").read_text()
    assert "from ~/.claude/CLAUDE.md" in written


def test_a_folder_outside_the_project_is_read_whole(project, run_import, files, tmp_path):
    write(tmp_path / "shared/go.instructions.md", "---\napplyTo: '*.go'\n---\nRun gofmt.\n")
    write(tmp_path / "shared/notes.md", "The staging host is slow.\n")

    done = run_import(tmp_path / "shared")

    assert list(done.entries) == ["heuristics/go", "memories/notes"]
    assert str(tmp_path).encode() not in b"".join(files(project.root).values())


def test_progress_is_reported_for_each_piece(project):
    project.write(".cursorrules", RULES)
    seen = []

    import_files(project.workspace, progress=lambda *step: seen.append(step))

    assert seen[-2:] == [(1, 2), (2, 2)]


def test_nested_files_of_another_checkout_keep_their_folders(project, run_import, tmp_path):
    write(tmp_path / "old/api/AGENTS.md", "Use uv.\n")

    assert run_import(tmp_path / "old").only[1]["when"] == {"paths": ["api/**"]}


def test_no_secret_or_control_character_gets_through(project, run_import, files):
    cases = [case for case in build_cases(seed=1) if len(case["output"]) < 3000]
    sections = (f"## Case\n```\n{case['command']}\n{case['output']}\n```\n" for case in cases)
    project.write(".cursorrules", "\n".join(["\x1b[1mBold\x1b[0m\x0c\x7f", *sections]).encode())

    assert run_import().entries["rules/cursorrules/01-intro"] == {"text": "Bold"}
    written = b"".join(files(project.workspace.entries).values()).decode()
    assert [secret for case in cases for secret in case["forbidden"] if secret in written] == []


@pytest.mark.parametrize(
    "code",
    [
        "Wrap pages in `<Private>`.",
        "```rust\nfn key() -> Rsa<Private>\n```",
        "Return `List<private>`.",
    ],
)
def test_code_that_says_private_takes_no_rule_with_it(project, run_import, code):
    project.write(".cursorrules", f"{code}\n\nKeep money in cents.")
    assert run_import().texts == [
        re.sub("<(?=[Pp]rivate)", "&lt;", code) + "\n\nKeep money in cents."
    ]


def test_a_link_keeps_its_address_when_the_file_is_split(project, run_import):
    address = "[g]: https://example.invalid/guide"
    project.write(".cursorrules", f"# API\nSee [the guide][G].\n# Money\nUse cents.\n\n{address}")
    assert f"# API\nSee [the guide][G].\n\n{address}" in run_import().texts


@pytest.mark.parametrize(
    "code", ["ssh a<private>\nHIDDEN\n</private>", "<Private>HIDDEN</Private>"]
)
def test_private_text_in_code_stays_out(project, run_import, code):
    project.write(".cursorrules", f"Log in so:\n```\n{code}\n```\nKeep money in cents.")
    [text] = run_import().texts
    assert ("HIDDEN" in text, "cents" in text) == (False, True)
