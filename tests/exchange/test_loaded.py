import pytest

from elf.exchange.discovery import importable
from elf.hosts.contents import Contents
from elf.hosts.instructions import LoadedInstructions
from elf.hosts.table import host_named
from tests.support.project import write

HOSTS = ["opencode-1", "opencode-2", "claude"]
FILES = {
    "CLAUDE.md": "claude\n@docs/more.md",
    "docs/more.md": "included",
    ".claude/rules/all.md": "unconditional",
    ".claude/rules/some.md": "---\npaths: api/**\n---\nconditional",
    "api/AGENTS.md": "nested",
}


@pytest.mark.parametrize(
    ("host", "read", "expected"),
    [
        ("opencode-1", [], {"claude"}),
        ("opencode-2", [], set()),
        ("opencode-2", ["api/v1/a.py"], {"nested"}),
        ("claude", [], {"claude", "included", "unconditional"}),
        ("claude", ["api/a.py"], {"claude", "included", "unconditional", "conditional"}),
        ("", ["api/a.py"], {"claude", "nested"}),
    ],
)
def test_each_host_loads_its_own_files(project, host, read, expected):
    for name, text in FILES.items():
        project.write(name, text)
    loaded = LoadedInstructions(project.workspace, host_named(host), read)

    words = ("claude", "included", "unconditional", "conditional", "nested")
    assert set(filter(loaded.contains, words)) == expected


@pytest.mark.parametrize(
    ("name", "hosts"),
    [
        (".config/opencode/AGENTS.md", ["opencode-1", "opencode-2"]),
        (".claude/CLAUDE.md", ["opencode-1", "claude"]),
        (".claude/rules/mine.md", ["claude"]),
    ],
)
def test_hosts_load_the_persons_own_files_too(project, home, name, hosts):
    write(home / name, "Call me Captain.")

    loaded = {host: LoadedInstructions(project.workspace, host_named(host)) for host in HOSTS}

    assert [host for host in HOSTS if loaded[host].contains("Call me Captain.")] == hosts


@pytest.mark.parametrize(
    ("name", "hosts"),
    [("AGENTS.md", []), ("CLAUDE.md", ["opencode-2"])],
)
def test_a_root_file_reaches_just_the_hosts_that_do_not_load_it(
    project, run_import, engine, name, hosts
):
    project.write(name, "Use tabs.\n")

    assert run_import().only == ("rules", {"text": "Use tabs."})

    def is_given(host):
        engine.ask("hello", protocol=1, host=host)
        return "Use tabs." in engine.ask("system")["context"]

    assert list(filter(is_given, ["", *HOSTS])) == hosts


def test_an_unknown_host_keeps_the_golden_rules_that_agents_md_also_has(project, engine):
    project.write("AGENTS.md", "Use tabs.\n")
    project.entry("rules/tabs.yaml", "text: Use tabs.")

    assert engine.ask("system")["context"] == ""
    engine.ask("hello", protocol=1, host="gemini")
    assert "Use tabs." in engine.ask("system")["context"]


def test_whatever_import_makes_of_a_file_is_known_as_that_file(project, run_import):
    lead_in = "This is the first sentence of a long paragraph. " * 8 + "Never\ndo these."
    points = "".join(f"- Point number {n} of the list.\n" for n in range(60))
    code = "".join(f"step({n}, 'of the example')\n" for n in range(60))
    project.write(
        "api/AGENTS.md",
        f"## Style\nUse\u200b tabs.<private>Mine.</private> Log in with ghp_{'a1B2c3' * 6} now.\n"
        f"## Lists\n{lead_in}\n\n{points}\n### Example\n\n```\n{code}```\n",
    )

    texts = run_import().texts

    loaded = LoadedInstructions(project.workspace, host_named("opencode-2"), ["api/a.py"])
    assert [text for text in texts if not loaded.contains(text)] == []
    assert {"do these" in text for text in texts if "- Point" in text} == {True}
    assert {"do these" in text for text in texts if "step(" in text and "- P" not in text} == {
        False
    }


def test_a_phrase_inside_another_sentence_is_not_the_same_rule():
    contents = Contents("- Never use npm\n- Use tabs <!-- since May -->\n")

    assert contents.contains("Use tabs")
    assert not contents.contains("use npm")
    assert not contents.contains("Use tabs", why="They are narrower.")


def test_discovery_passes_over_other_projects_and_ignored_folders(project):
    project.write(".gitignore", "build/\n")
    for name in ("build/AGENTS.md", "sub/AGENTS.md", "sub/.git", ".venv/AGENTS.md", "a/AGENTS.md"):
        project.write(name, "Text")

    assert importable(project.workspace) == [project.root / "a/AGENTS.md"]
