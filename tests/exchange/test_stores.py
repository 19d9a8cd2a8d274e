"""The stores of the plugins that ELF replaces, and hookify's rules."""

import json
import sqlite3
import time
from contextlib import closing

import pytest

from elf.exchange.patterns import expansions, path_globs
from elf.policy.globs import matches
from elf.store.journal import Journal
from elf.store.learnings import Learnings
from tests.exchange.conftest import claude_memory_folder
from tests.support.project import write

pytestmark = pytest.mark.slow

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
LONG_AGO = 1_700_000_000


def memory_db(path):
    """The connection stays open, as a running plugin's does: its rows are still in the log."""
    path.parent.mkdir(parents=True, exist_ok=True)
    connection = sqlite3.connect(path, isolation_level=None)
    connection.executescript(rf"""
        PRAGMA journal_mode = WAL;
        CREATE TABLE golden_rules (id, content, embedding, created_at, hit_count);
        CREATE TABLE heuristics (id, pattern, suggestion, created_at);
        CREATE TABLE learnings (id, content, category, embedding, created_at, context_hash);
        INSERT INTO golden_rules VALUES ('g', 'Validate all input.', '[0.1]', 1, 3);
        INSERT INTO heuristics VALUES ('h', 'npm install|caf\u00e9', 'Check the lock file.', 1),
            ('i', 'push(?! --dry-run)', 'Pull before you push.', 1);
        INSERT INTO learnings VALUES
            ('l', 'Deploy failed with {TOKEN}', 'failure', x'00', {LONG_AGO}000, ''),
            ('m', '<private>mine</private>', 'success', x'00', 1, '');
    """)
    return closing(connection)


def learnings(project, *kinds):
    with closing(Journal(project.workspace.home.journal)) as journal:
        return Learnings(journal, project.workspace.key).recent(kinds, None)


def test_opencode_elf_rules_become_yaml_and_learnings_stay_private(project, run_import, files):
    name = ".opencode/elf/memory.db"
    with memory_db(project.root / name):
        before = files(project.root)
        done = run_import()
        assert files(project.root).items() >= before.items()

    assert {name.partition("/")[0]: entry for name, entry in done.entries.items()} == {
        "rules": {"text": "Validate all input."},
        "heuristics": {
            "text": "Check the lock file.",
            "when": {"prompt": r"npm install|caf\x{00e9}"},
        },
        "memories": {"text": "Pull before you push."},
    }
    assert "`push(?! --dry-run)` in row 3 cannot be used: RE2 refuses it" in done.notes(name)
    (failure,) = learnings(project, "failure", "success")
    assert (failure.text, failure.first_at) == ("Deploy failed with [REDACTED]", LONG_AGO)


def test_old_learnings_outlive_the_next_clean_up_but_not_forgetting(project, run_import):
    with memory_db(project.root / ".opencode/elf/memory.db"):
        run_import()
        project.elf("cleanup")
        (failure,) = learnings(project, "failure")
        project.elf("learn", "forget", failure.id)
        run_import()

    assert learnings(project, "failure") == []


def test_the_global_store_is_only_mentioned_and_never_becomes_the_teams(project, run_import, home):
    with memory_db(path := home / ".opencode/elf/memory.db"):
        assert "elf import ~/.opencode/elf/memory.db" in run_import().data["notes"][0]
        done = run_import(path)

    assert done.entries == {}
    assert [id.partition("/")[0] for id in done.data["entries"]] == [
        *("global:rules", "global:heuristics", "global:memories")
    ]


def test_observations_are_redacted_and_a_cut_line_costs_only_itself(project, run_import):
    base = {"ts": time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime()), "session": "s"}
    call = {**base, "tool": "bash", "call_id": "c"}
    lines = [
        {**base, "type": "user_message", "text": "Fix the build…<20 more>"},
        {**call, "type": "tool_call_start", "args": {"command": f"login {TOKEN}"}},
        {**call, "type": "tool_call_end", "success": False, "duration_ms": 12},
        {**base, "type": "compaction"},
        {**base, "type": "session_end", "duration_ms": 90, "tool_count": 1},
    ]
    name = ".opencode/learning/observations.jsonl"
    project.write(name, "\n".join(map(json.dumps, lines)) + '\n{"ts": "20')
    project.write(".opencode/.gitignore", "*\n")
    project.write(".cursorrules", "Use tabs.\n")

    done = run_import()

    assert done.files[name]["errors"] == ["line 6: not valid JSON. Is the file truncated?"]
    assert "Git ignores .opencode/elf" in done.data["notes"][0]
    log = project.elf("log", "--json").stdout
    assert all(line["type"] in log for line in lines)
    assert "login [REDACTED]" in log


def test_a_terraphim_learning_gives_its_fix_when_the_command_fails_again(project, run_import):
    project.write(
        ".terraphim/learnings/learning-1.md",
        """
        ---
        id: 1
        command: make docs: all #2
        exit_code: 2
        captured_at: 2024-03-01T10:00:00.123456789+00:00
        correction: just docs
        ---

        ## Command

        `make docs: all #2`

        ## Error Output

        ```
        make: *** No rule to make target 'docs'.
        ```

        ## Suggested Correction

        `just docs`
        """,
    )

    assert run_import().entries == {}
    call = {"call": "c", "tool": "bash", "command": "make docs: all #2", "exit": 2}
    reply = project.serve().ask(
        "after_tool", **call, output="make: *** No rule to make target 'docs'."
    )
    assert "just docs" in reply["context"]


def test_a_terraphim_correction_is_known_by_its_content(project, run_import):
    text = "---\ntype: correction\ncorrection_type: naming\n---\n\n## Original\n\n`utils`\n\n"
    project.write("old/a.md", text + "## Corrected\n\n`helpers`\n\n## Context\n\nIn the API.\n")

    run_import("old")

    (correction,) = learnings(project, "correction")
    assert correction.text == "Use `helpers` instead of `utils`. In the API."
    assert correction.type == "naming"


def accept_all(project):
    for draft in project.json("review"):
        assert project.elf("review", "--accept", draft["id"]).exit_code == 0


def test_a_thesaurus_is_offered_as_draft_rewrites(project, run_import):
    project.write(
        "docs/src/kg/bun install.md", "# bun add\n\nFast.\n\nsynonyms:: npm install, npm i\n"
    )
    project.write("docs/src/kg/wording.md", "# allowlist\n\nsynonyms:: whitelist\n")
    project.write("docs/src/kg/about.md", "# About\n")

    assert run_import().entries == {}
    accept_all(project)

    assert list(run_import().entries.values()) == [
        {"from": ["npm install", "npm i"], "to": "bun add"},
        {"from": "whitelist", "to": "allowlist", "target": "commit-message"},
    ]


def test_a_teammates_other_store_takes_no_rule_from_the_team(project, engine):
    path = project.write(".opencode/elf/memory.db")
    for id, rule in enumerate(("Use tabs.", "Log in JSON.")):
        path.unlink()
        with closing(sqlite3.connect(path)) as database:
            database.execute(f"CREATE TABLE golden_rules AS SELECT {id} id, '{rule}' content")
        assert ("Use tabs." in engine.ask("system")["context"]) == bool(id)
        assert project.json("import")["removed"] == []


def hookify(project, frontmatter):
    project.write(
        ".claude/hookify.rule.local.md", f"---\nname: rule\n{frontmatter}\n---\nAsk first.\n"
    )


def test_a_hookify_rule_blocks_nothing_until_its_draft_is_accepted(project, run_import):
    hookify(
        project, r"event: bash" "\n" r'pattern: "\bfly\s+(deploy|scale).*--now"' "\naction: block"
    )

    assert run_import().entries == {}
    assert project.elf("guard", "fly scale --now").exit_code == 0
    accept_all(project)
    assert project.elf("guard", "fly scale web --now").exit_code == 1
    assert project.elf("guard", "fly scale web").exit_code == 0


def test_a_hookify_path_condition_becomes_globs(project, run_import):
    condition = "  - field: file_path\n    operator: regex_match\n    pattern: \\.env$"
    hookify(project, f"event: file\nconditions:\n{condition}")
    run_import()
    accept_all(project)

    entry = {"text": "Ask first.", "when": {"paths": ["**/*.env"]}, "action": "warn"}
    assert run_import().only == ("guards", entry)


def conditions(event, *listed):
    items = (f"  - field: {f}\n    operator: {o}\n    pattern: {p}" for f, o, p in listed)
    return f"event: {event}\naction: block\nconditions:\n" + "\n".join(items)


@pytest.mark.parametrize(
    ("frontmatter", "when", "unless"),
    [
        ("event: file\npattern: console\\.log", [{"adds": ["(?i)console\\.log"]}], None),
        (
            conditions(
                "file",
                ("file_path", "ends_with", ".ts"),
                ("old_text", "contains", "test("),
                ("file_path", "not_contains", "/legacy/"),
            ),
            [{"paths": ["**/*.ts"], "removes": ["test\\("]}],
            [{"paths": ["**/legacy/**"]}],
        ),
        ("event: stop\npattern: .*", [{"changed": ["**"]}], None),
        (
            conditions("stop", ("transcript", "not_contains", "npm test|pytest")),
            [{"changed": ["**"]}],
            [{"passed": ["npm test", "pytest"]}],
        ),
        (
            conditions(
                "bash",
                ("command", "contains", "helm upgrade"),
                ("command", "not_contains", "--dry-run"),
            ),
            [{"command": ["helm upgrade"]}],
            [{"flags": ["--dry-run"]}],
        ),
        (
            'event: bash\npattern: "git push.*--tags\\\\b"',
            [{"command": ["git push"], "all_flags": [["--tags"]]}],
            None,
        ),
    ],
)
def test_a_hookify_rule_becomes_the_guard_that_means_the_same(project, frontmatter, when, unless):
    hookify(project, frontmatter)
    project.elf("import")
    accept_all(project)

    (guard,) = project.json("list", "guards", "--scope", "project")

    assert (guard["when"], guard.get("unless")) == (when, unless)


def test_claude_codes_memory_of_this_project_becomes_private_memories(project, run_import, home):
    folder = claude_memory_folder(project)
    write(folder / "MEMORY.md", "- [Staging](staging.md): slow\n\n## Builds\nGradle needs 8 GB.\n")
    write(folder / "staging.md", "---\ndescription: Latency\n---\nThe staging host is teal.\n")
    write(home / ".claude/projects/-other/memory/MEMORY.md", "The other host is mauve.\n")

    done = run_import()

    assert (done.entries, done.data["entries"], done.data["records"]) == ({}, [], 2)
    assert "host is teal" in project.elf("search", "staging host").stdout
    assert "mauve" not in project.elf("search", "other host mauve").stdout
    assert run_import(folder).data["entries"] == []


@pytest.mark.parametrize(
    ("frontmatter", "said"),
    [
        ("event: stop\npattern: should work now", "not by what was said"),
        ("event: bash\npattern: git push --tags\\$x", "neither a plain word nor a flag"),
        ("event: prompt\npattern: ship(?! it)", "not a valid regex"),
        ("event: bash\npattern: kill -[0-9]+", "more than plain words"),
        ("event: bash\npattern: fly\nenabled: false", "switched off"),
    ],
)
def test_a_hookify_rule_that_has_no_trigger_in_elf_says_why(project, frontmatter, said):
    hookify(project, frontmatter)

    assert said in project.elf("import").stdout
    assert project.json("review") == []


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        (r"\.(ts|tsx)$", "src/a.tsx", True),
        (r"\.tsx?$", "src/a.ts.bak", False),
        (r"secrets|\.pem$", "config/secrets/db.yaml", True),
        (r"/migrations/.*\.sql$", "db/migrations/2024/a.sql", True),
        (r"/migrations/.*\.sql$", "db/a.sql", False),
    ],
)
def test_a_path_regex_and_its_globs_agree(pattern, path, expected):
    globs = [glob for expansion in expansions(pattern) for glob in path_globs(expansion)]

    assert any(matches(glob, path) for glob in globs) is expected
