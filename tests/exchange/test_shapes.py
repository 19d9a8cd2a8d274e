"""Rules files in the shapes that real repositories have."""

import os
import textwrap

import pytest

pytestmark = pytest.mark.slow


def test_a_procedure_stays_whole_and_ordered(project, run_import):
    steps = (
        "# Setting up\n\n1. Install the tools:\n\n   ```bash\n   # not a heading\n"
        "   make tools\n   ```\n2. Run the tests:\n   ```bash\n   make test\n   ```\n3. Commit."
    )
    project.write("AGENTS.md", steps + "\n")

    assert run_import("AGENTS.md").only == ("rules", {"text": steps})


def handbook(sections):
    section = """
        ## Service {n}

        Service {n} owns queue q{n}. Restart it with care, and tell the channel when you do.

        | Flag | Meaning |
        |---|---|
        {rows}

        ```bash
        # Drain queue {n}
        svc drain q{n}
        ```
    """
    rows = "\n".join(f"| --limit-{{n}}-{row} | Bounds the work of lane {row} |" for row in range(8))
    template = textwrap.dedent(section).replace("{rows}", rows)
    return "# Handbook\n" + "".join(template.format(n=n) for n in range(sections))


def test_a_long_file_splits_at_real_headings_and_all_of_it_applies_always(project, run_import):
    project.write("AGENTS.md", handbook(30))

    done = run_import("AGENTS.md")

    assert len(done.entries) == 30
    for n, text in enumerate(sorted(done.texts, key=lambda text: int(text.split()[4]))):
        assert text.startswith(f"# Handbook\n\n## Service {n}\n")
        assert f"# Drain queue {n}\nsvc drain q{n}" in text
    assert {name.partition("/")[0] for name in done.entries} == {"rules"}
    assert done.data["always_tokens"] == pytest.approx(sum(map(len, done.texts)) / 4, abs=10)
    assert "tokens" in done.data["notes"][0]
    assert "/elf enforce" in done.data["notes"][0]
    assert "delete" not in done.notes("AGENTS.md").lower()


def test_a_file_that_opencode_loads_is_reported_with_its_cost(project, run_import):
    size = project.write("AGENTS.md", handbook(5)).stat().st_size

    assert f"loads this file itself ({size:,} bytes)" in run_import().notes("AGENTS.md")


@pytest.mark.parametrize(
    ("begin", "end"),
    [
        ("BEGIN TRACKER INTEGRATION v:1 hash:0a1b", "END TRACKER INTEGRATION"),
        ("TRACKER:START", "TRACKER:END"),
        ("tracker-agent-notes-v1", "end-tracker-agent-notes"),
        ("tracker start", "tracker end"),
    ],
)
def test_a_tools_managed_block_is_skipped(project, run_import, begin, end):
    block = f"<!-- {begin} -->\n## Tracker\n\nRun tracker sync.\n<!-- {end} -->"
    project.write("AGENTS.md", f"Keep commits small.\n\n{block}\n\n## Logs\nLog in JSON.\n")

    done = run_import("AGENTS.md")

    assert done.texts == ["Keep commits small.", "## Logs\nLog in JSON."]
    assert done.fate("AGENTS.md", 6).startswith("skipped: a block managed by a tool")


def test_marks_around_the_authors_own_text_hide_nothing(project, run_import):
    text = "<!-- MANUAL ADDITIONS START -->\nUse tabs.\n<!-- MANUAL ADDITIONS END -->\n"
    project.write(".cursorrules", text)

    assert run_import().texts == ["Use tabs."]


def test_a_nested_file_is_scoped_to_its_folder(project, run_import):
    project.write("cmd/tool/AGENTS.md", "Flags are kebab-case.\n")
    project.write("node_modules/left-pad/AGENTS.md", "Not ours.\n")
    project.write("docs/agents.md", "A page about agents.\n")

    entry = {"text": "Flags are kebab-case.", "when": {"paths": ["cmd/tool/**"]}}
    assert run_import().only == ("heuristics", entry)


def test_links_to_one_file_are_read_once(project, run_import):
    project.write("AGENTS.md", "Use tabs.\n")
    (project.root / ".cursor/rules").mkdir(parents=True)
    os.symlink("AGENTS.md", project.root / "CLAUDE.md")
    os.symlink("../../AGENTS.md", project.root / ".cursor/rules/main.mdc")

    found = run_import()
    named = run_import("CLAUDE.md", "AGENTS.md", ".cursor/rules/main.mdc")

    assert found.entries == named.entries
    assert found.fate(".cursor/rules/main.mdc", 1) == "skipped: the same file as AGENTS.md"
    assert named.only == ("rules", {"text": "Use tabs."})
    assert (project.root / "CLAUDE.md").is_symlink()


def test_a_link_out_of_the_repository_is_not_followed(project, run_import, tmp_path):
    (tmp_path / "notes.md").write_text("Someone's own notes.\n")
    os.symlink(tmp_path / "notes.md", project.root / ".cursorrules")

    done = run_import()

    assert done.entries == {}
    assert "leads out of the repository" in done.fate(".cursorrules", 1)


@pytest.mark.parametrize("content", ["@AGENTS.md", "@AGENTS.md\n", "@./AGENTS.md\n", "AGENTS.md"])
def test_a_file_that_only_points_to_another_adds_nothing(project, run_import, content):
    project.write("AGENTS.md", "Use tabs.\n")
    project.write("CLAUDE.md", content)

    assert run_import("CLAUDE.md").texts == ["Use tabs."]
    assert run_import().texts == ["Use tabs."]


def test_includes_are_followed_inside_the_repository_only(project, run_import, tmp_path):
    (tmp_path / "outside.md").write_text("From outside.\n")
    lines = ["@docs/style.md", "@../outside.md", "@https://example.invalid/a.md", "@docs/gone.md"]
    project.write("CLAUDE.md", "\n".join([*lines, "@CLAUDE.local.md", "```", "@docs/no.md", "```"]))
    project.write("CLAUDE.local.md", "My own.\n")
    project.write("docs/no.md", "Only an example.\n")
    project.write("docs/style.md", "Use tabs, and see @naming.md too.\n\n@../CLAUDE.md\n")
    project.write("docs/naming.md", "Names are nouns.\n")

    done = run_import()

    example = "```\n@docs/no.md\n```"
    assert done.texts == [example, "Names are nouns.", "Use tabs, and see @naming.md too."]
    assert done.fate("CLAUDE.md", 2).endswith("lies outside the repository")
    assert done.fate("CLAUDE.md", 3).endswith("ELF fetches none")
    assert done.fate("CLAUDE.md", 4).endswith("does not exist")
    assert done.fate("docs/style.md", 3).endswith("a cycle")


def test_one_sentence_under_minimal_frontmatter_is_a_rule(project, run_import):
    project.write(".cursor/rules/shell.mdc", "---\nalwaysApply: true\n---\nuse tmux for long jobs")

    assert run_import().entries == {"rules/shell": {"text": "use tmux for long jobs"}}


@pytest.mark.parametrize("fence", ["````", "```"])
def test_a_document_inside_one_fence_is_unwrapped(project, run_import, fence):
    inner = "## Scan\n\nRun:\n```bash\n# all files\nscan .\n```\n\n## Fix\n\nFix the cause."
    project.write(".opencode/rules", f"\n{fence}markdown\n{inner}\n{fence}\n")

    assert run_import().texts == inner.replace("\n\n## Fix", "\0## Fix").split("\0")


def test_text_that_is_not_markdown_stays_one_item(project, run_import):
    body = "// House rules\n\nconst tips = `\n# Layout\n" + "Keep composables small.\n" * 70 + "`;"
    project.write(".cursor/rules/ui.mdc", f"---\nglobs: **/*\nalwaysApply: false\n---\n{body}\n")

    done = run_import()

    assert done.only == ("rules", {"text": body})
    assert "in effect always on" in done.notes(".cursor/rules/ui.mdc")


def test_keys_with_no_equivalent_are_reported(project, run_import):
    name = ".github/instructions/review.instructions.md"
    project.write(
        name, "---\napplyTo: '**/*.go'\nexcludeAgent: [\"coding-agent\"]\n---\nBe kind.\n"
    )

    assert "no equivalent of `excludeAgent`" in run_import().notes(name)


def test_a_generated_rule_is_imported_once_from_its_source(project, run_import):
    body = "# Coding\n\n- Prefer static imports.\n"
    project.write(".rulesync/rules/coding.md", f'---\nroot: false\nglobs: ["**/*.ts"]\n---\n{body}')
    project.write(
        ".claude/rules/coding.md", f"<!-- Generated -->\n---\npaths:\n  - '**/*.ts'\n---\n{body}"
    )
    project.write(
        ".github/instructions/coding.instructions.md", f"---\napplyTo: '*.ts'\n---\n{body}"
    )

    done = run_import()

    assert done.only[1]["when"] == {"paths": ["**/*.ts"]}
    assert done.fate(".claude/rules/coding.md", 7).endswith("in .rulesync/rules/coding.md")


def test_the_same_text_for_other_paths_is_no_copy(project, run_import):
    project.write("api/AGENTS.md", "Run the linter.\n")
    project.write("web/AGENTS.md", "Run the linter.\n")

    assert list(run_import().entries) == ["heuristics/api-agents", "heuristics/web-agents"]


def test_a_section_that_two_files_share_is_imported_once(project, run_import):
    project.write("AGENTS.md", "## Style\nUse tabs.\n")
    project.write(".cursorrules", "## Style\nUse tabs.\n\n## Logs\nLog in JSON.\n")

    assert run_import().texts == ["## Style\nUse tabs.", "## Logs\nLog in JSON."]


def test_globs_or_keywords_stay_alternatives(project, run_import):
    rule = "---\nglobs:\n  - 'docs/**'\nkeywords:\n  - 'readme'\nmatch: any\n---\nSync the docs.\n"
    project.write(".opencode/rules/11-docs.md", rule)

    when = run_import().entries["heuristics/11-docs"]["when"]

    assert when == [{"paths": ["docs/**"]}, {"keywords": ["readme"]}]


@pytest.mark.parametrize("args", [(), ("AGENTS.md",)])
def test_rulers_output_is_followed_to_its_sources(project, run_import, args):
    project.write(".ruler/AGENTS.md", "Use tabs.\n")
    generated = "<!-- Generated by Ruler -->\n\n<!-- Source: .ruler/AGENTS.md -->\n\nUse tabs.\n"
    project.write("AGENTS.md", generated)

    done = run_import(*args)

    assert done.only == ("rules", {"text": "Use tabs."})
    assert done.files[".ruler/AGENTS.md"]["status"] == "imported"
    assert done.fate("AGENTS.md", 5) == "skipped: Ruler's copy of .ruler/AGENTS.md"


def test_a_memory_tools_placeholder_gives_nothing_and_says_why(project, run_import):
    name = ".github/copilot-instructions.md"
    project.write(name, "<claude-mem-context>\n# Recent\n\nNothing yet.\n</claude-mem-context>")

    done = run_import()

    assert (done.entries, done.exit_code) == ({}, 0)
    assert done.fate(name, 4) == "skipped: generated by a memory tool (<claude-mem-context>)"


def test_a_long_file_for_some_paths_stays_so_and_its_cost_is_reported(project, run_import):
    name = ".github/instructions/ops.instructions.md"
    project.write(name, "---\napplyTo: 'ops/**'\n---\n" + handbook(12))

    done = run_import()

    assert [entry["when"] for entry in done.entries.values()] == [{"paths": ["ops/**"]}] * 12
    assert f"brings {sum(map(len, done.texts)):,} characters" in done.notes(name)
