"""Imported text reaches the model whole, once, and behind more specific advice."""

import pytest

from elf.exchange.importer import import_files
from tests.support.project import ids

pytestmark = pytest.mark.slow

MIGRATION = "src/Migrations/Init.cs"


def guide(sections, word="Layer"):
    points = "".join(f"- Keep step {n} short 🙂, named clearly and tested.\n" for n in range(16))
    return "# Guide\n\n" + "".join(f"## {word} {n}\n\n{points}\n" for n in range(sections))


def touch(engine, **call):
    return engine.ask("after_tool", **(call or {"tool": "read", "paths": [MIGRATION]}))


@pytest.fixture
def long_rules(project):
    project.write(".cursorrules", guide(30))
    import_files(project.workspace)


def test_a_host_with_no_limit_has_every_rule_in_its_system_prompt(long_rules, engine):
    reply = engine.ask("system")

    assert (len(reply["items"]), reply["context"].count("# Guide")) == (30, 1)
    assert engine.ask("prompt", text="Add an endpoint")["context"] == ""


def test_rules_past_the_hosts_limit_follow_once_and_again_after_a_compaction(long_rules, engine):
    engine.ask("hello", protocol=1, host="claude")

    for _ in range(2):
        replies = [engine.ask("system"), engine.ask("prompt", text="ok"), touch(engine)]
        told = "".join(reply["context"] for reply in replies)

        assert [id[-8:].rpartition("-")[2] for reply in replies for id in ids(reply)] == [
            str(n) for n in range(30)
        ]
        assert max(len(reply["context"].encode("utf-16-le")) for reply in replies) <= 20_000
        assert (told.count("<elf-rules>"), told.count("# Guide")) == (3, 1)
        assert touch(engine)["context"] == ""
        engine.ask("compacted")


def test_an_import_leaves_the_whole_budget_to_the_teams_own_rules(long_rules, project, engine):
    assert project.elf("add", "rule", "Zip every archive.").exit_code == 0
    assert project.elf("check").exit_code == 0
    engine.ask("hello", protocol=1, host="claude")
    assert ids(engine.ask("system"))[0] == "rules/zip-every-archive"


@pytest.mark.parametrize(
    "call",
    [
        {"tool": "read", "paths": [MIGRATION]},
        {"tool": "bash", "command": "cd src && cat Migrations/Init.cs"},
        {"tool": "bash", "command": f"sed -i s/a/b/ {MIGRATION}"},
    ],
)
def test_specific_advice_comes_at_the_first_touch_ahead_of_long_guides(project, engine, call):
    project.write(MIGRATION)
    project.write(".github/instructions/a.md", f"---\napplyTo: '**/*.cs'\n---\n{guide(9)}")
    project.write("src/Migrations/.cursorrules", guide(9, "Part"))
    import_files(project.workspace)
    project.entry("heuristics/type.yaml", "text: One.\nwhen: {paths: '*.cs'}")
    project.entry("heuristics/folder.yaml", "text: Two.\nwhen: {paths: 'src/Migrations/**'}")
    project.entry("heuristics/z-file.yaml", "text: Three.\nwhen: {paths: Init.cs}")
    project.entry("memories/file.yaml", f"text: Four.\npaths: {MIGRATION}")

    first = ids(touch(engine, **call))

    assert first[:3] == ["memories/file", "heuristics/z-file", "heuristics/folder"]
    assert "heuristics/type" in first
    assert len(first) + sum(len(ids(touch(engine, **call))) for _ in range(4)) == 22


def test_pieces_repeat_no_heading_to_the_model_or_in_the_list(project, engine):
    text = "# Guide\n## Never\n### On main\nRebase.\n### On tags\nMove them.\n## Logs\nUse JSON.\n"
    project.write("src/.cursorrules", text)
    import_files(project.workspace)

    told = touch(engine)["context"]

    assert [told.count(each) for each in ("# Guide", "## Never", "### On tags")] == [1, 1, 1]
    rows = project.elf("list").stdout.splitlines()
    assert [row.split("  ")[-2].strip() for row in rows] == [
        *("On main: Rebase.", "On tags: Move them.", "Logs: Use JSON.")
    ]


def test_a_package_holds_back_what_the_source_above_it_has_lost(project):
    project.write(".cursorrules", "## A\nUse tabs.\n## B\nLog in JSON.\n")
    import_files(project.workspace)
    project.write("web/.opencode/elf/rules/own.yaml", "text: Use pnpm.")
    project.write(".cursorrules", "## B\nLog in JSON.\n")

    told = type(project)(project.root / "web").json("context", "hello")["system"]

    assert [word in told for word in ("tabs", "JSON", "pnpm")] == [False, True, True]
