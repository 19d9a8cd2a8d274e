"""Each format's rules apply in ELF when they applied before."""

import pytest

from elf.hosts.instructions import LoadedInstructions
from elf.hosts.table import host_named

pytestmark = pytest.mark.slow

CURSOR = ".cursor/rules/deep/style.mdc"
COPILOT = ".github/instructions/style.instructions.md"
CLAUDE = ".claude/rules/deep/style.md"
OPENCODE = ".opencode/rules/style.md"
AGENT = ".agent/rules/style.md"
TEXT = "Prefer {{ name }} to ${{ secrets.X }}: see #12."

ALWAYS = ("rules", {})
RELEVANCE = ("memories", {})


def on(*paths):
    return "heuristics", {"when": {"paths": list(paths)}}


@pytest.mark.parametrize(
    ("name", "frontmatter", "expected"),
    [
        (".cursorrules", None, ALWAYS),
        (".github/copilot-instructions.md", None, ALWAYS),
        (".claude/CLAUDE.md", None, ALWAYS),
        ("api/CLAUDE.md", None, on("api/**")),
        (CURSOR, "description:\nglobs: *.ts\nalwaysApply: true", ALWAYS),
        (CURSOR, "description: Style: the basics\nglobs: *.ts\nalwaysApply: false", on("*.ts")),
        (CURSOR, "globs: **/*.{ts, tsx},Makefile", on("**/*.ts", "**/*.tsx", "Makefile")),
        (CURSOR, 'globs: [**/*.py, "a,b/*.md"]', on("**/*.py", "a,b/*.md")),
        (CURSOR, "globs: \"src/**\", 'lib/**'", on("src/**", "lib/**")),
        (CURSOR, "globs: {src,lib}/**.js", on("src/**/*.js", "lib/**/*.js")),
        (CURSOR, "globs:\n- *.go\n- go.mod\nstray line", on("*.go", "go.mod")),
        (CURSOR, "globs:\nalwaysApply: false\n---\n---\nglobs: '*.c'", on("*.c")),
        (CURSOR, "a stray line\nglobs: *.c", on("*.c")),
        (CURSOR, "globs: app/[id]/page.tsx", on("app/[id]/page.tsx")),
        (CURSOR, "description: Naming: why\nglobs:", ("memories", {"cues": ["Naming: why"]})),
        (CURSOR, "description:\nglobs: []", ("heuristics", {"when": {"keywords": ["@style"]}})),
        (CURSOR, None, ("heuristics", {"when": {"keywords": ["@style"]}})),
        ("web/" + CURSOR, "alwaysApply: true", on("web/**")),
        ("web/" + CURSOR, "globs: *.ts, src/**", on("web/**/*.ts", "web/src/**")),
        (COPILOT, "applyTo: '**'", ALWAYS),
        (COPILOT, "applyTo: '**/*.yml, **/*.{a,b}'", on("**/*.yml", "**/*.a", "**/*.b")),
        (COPILOT, "applyTo: ['*.cs', '*.csproj']", on("*.cs", "*.csproj")),
        (COPILOT, "name: Style", RELEVANCE),
        (COPILOT, None, RELEVANCE),
        (CLAUDE, None, ALWAYS),
        (CLAUDE, "paths:\n  - 'src/**'\n  - lib/**", on("src/**", "lib/**")),
        (CLAUDE, "paths: src/**/*.ts", on("src/**/*.ts")),
        (CLAUDE, 'paths: "src/**, lib/**"', on("src/**", "lib/**")),
        (CLAUDE, "globs: **/*.rs", on("**/*.rs")),
        (CLAUDE, "paths: ../elsewhere/**", RELEVANCE),
        (OPENCODE, None, ALWAYS),
        (OPENCODE, "globs: ['*.json', 'src/**']", on("./*.json", "src/**")),
        (OPENCODE, "keywords: [unit test]", ("heuristics", {"when": {"keywords": ["unit test"]}})),
        (OPENCODE, "globs: ['src/**']\nos: [linux]", on("src/**")),
        (AGENT, "trigger: always_on\nglobs: *.py", ALWAYS),
        (AGENT, "trigger: glob\nglobs: *.py", on("*.py")),
        (AGENT, "trigger: model_decision\ndescription: SQL", ("memories", {"cues": ["SQL"]})),
    ],
)
def test_a_rule_keeps_its_activation_and_its_text(project, run_import, name, frontmatter, expected):
    project.write(name, TEXT if frontmatter is None else f"---\n{frontmatter}\n---\n{TEXT}\n")

    assert run_import().only == (expected[0], {"text": TEXT, **expected[1]})


@pytest.mark.parametrize(
    ("name", "frontmatter", "kind", "condition"),
    [
        (OPENCODE, "os: [win32]\nci: true", "memories", "os is win32 or ci is true"),
        (OPENCODE, "globs: [a/**]\nbranch: [main]\nmatch: all", "heuristics", "branch is main"),
        (
            OPENCODE,
            "globs: [a/**]\nkeywords: [x]\nmatch: all",
            "heuristics",
            "the request mentions x",
        ),
        (OPENCODE, "globs: [a/**]\nfileContains: unsafe", "heuristics", "a file contains unsafe"),
        (CURSOR, "globs: a/**, !a/gen/**", "heuristics", "the file is not a/gen/**"),
    ],
)
def test_a_condition_with_no_trigger_is_stated(
    project, run_import, name, frontmatter, kind, condition
):
    project.write(name, f"---\n{frontmatter}\n---\nBe careful.\n")

    folder, entry = run_import().only

    assert (folder, entry["text"]) == (kind, f"This applies only where {condition}.\n\nBe careful.")


def touch(server, path, session, tool="read"):
    return server.ask("after_tool", session, call="c", tool=tool, paths=[path])["context"]


def test_imported_triggers_fire_where_the_originals_did(project, run_import):
    project.write(OPENCODE, "---\nglobs: ['*.json']\ncommand: [/plan]\n---\nROOT-ONLY\n")
    project.write(CURSOR, "---\nglobs: *.json\n---\nANY-DEPTH\n")
    project.write(".cursor/rules/release.mdc", "MANUAL\n")
    done = run_import()
    server = project.serve()

    assert "only at the top" in done.notes(OPENCODE)
    assert "at any depth" in done.notes(CURSOR)
    assert "ROOT-ONLY" in touch(server, "package.json", "top")
    nested = touch(server, "web/package.json", "nested")
    assert ("ROOT-ONLY" in nested, "ANY-DEPTH" in nested) == (False, True)
    assert "ROOT-ONLY" in server.ask("prompt", "plan", text="/plan the next step")["context"]
    assert "MANUAL" not in server.ask("prompt", text="Prepare the release today")["context"]
    assert "MANUAL" in server.ask("prompt", text="Follow @release today")["context"]


def test_opencode_is_not_told_what_it_loads_until_the_text_is_gone(project, run_import):
    project.write("AGENTS.md", "# Rules\n## A\nFIRST\n## B\nSECOND\n")
    project.write("api/AGENTS.md", "NESTED\n")
    run_import("AGENTS.md", "api/AGENTS.md")
    server = project.serve()
    server.ask("hello", protocol=1, host="opencode-1")

    assert server.ask("system")["context"] == ""
    assert touch(server, "api/a.py", "reader") == ""
    assert touch(server, "api/a.py", "reader", "edit") == ""
    assert "NESTED" in touch(server, "api/new.py", "writer", "write")
    project.elf("import", "--detach")
    project.write("AGENTS.md", "# Rules\n## A\nFIRST\n")
    system = server.ask("system")["context"]
    assert ("FIRST" in system, "SECOND" in system) == (False, True)


@pytest.mark.parametrize(
    "config", ['{"instructions": [".opencode/rules/*.md"],}', '{"plugin": ["opencode-rules@next"]}']
)
def test_files_that_opencode_is_configured_to_load_are_held_back(project, run_import, config):
    project.write("opencode.jsonc", config)
    project.write(OPENCODE, "---\nos: linux\n---\nUse tabs.\n")

    (text,) = run_import().texts

    assert LoadedInstructions(project.workspace, host_named("opencode-2")).contains(text)
    assert not LoadedInstructions(project.workspace, host_named("claude")).contains(text)


def test_an_included_document_keeps_the_trigger_of_each_rule_that_includes_it(project, run_import):
    for name, glob in (("a", "*.ts"), ("b", "*.py"), ("c", "*.py")):
        project.write(f".cursor/rules/{name}.mdc", f"---\nglobs: {glob}\n---\n@docs/style.md\n")

    for text in ("Use tabs.", "Use spaces."):
        project.write("docs/style.md", text)
        entries = run_import().entries.values()
        found = sorted((entry["text"], *entry["when"]["paths"]) for entry in entries)
        assert found == [(text, "*.py"), (text, "*.ts")]
