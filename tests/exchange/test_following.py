"""An imported entry follows its source, and no import loses a rule or revives one."""

import json
import random
import re
from dataclasses import replace

import pytest

from elf.compiler import entry_file
from elf.compiler.catalog import Catalog
from elf.exchange import ledger
from elf.exchange.importer import import_files
from elf.runtime.engine import Engine
from elf.store.learnings import Learnings
from elf.store.opening import open_journal
from elf.syntax.yaml.writer import to_yaml
from tests.exchange.conftest import claude_memory_folder
from tests.support.project import InProcess, Project, write

pytestmark = pytest.mark.slow

STYLE, LOGS = "## Style\nUse tabs.\n", "## Logs\nLog in JSON.\n"
STYLE_FILE = ".opencode/elf/rules/cursorrules/01-style.yaml"
GUIDE, NOTES = ".cursor/rules/go.mdc", ".cursor/rules/notes.mdc"
HEADS = {
    ".cursorrules": "",
    GUIDE: "---\nglobs: *.go\n---\n",
    NOTES: "---\ndescription: Notes\n---\n",
}


def system(engine):
    return engine.ask("system")["context"]


def touch(engine, session):
    return engine.ask("after_tool", session, tool="read", paths=["a.go"])["context"]


def texts(project):
    return sorted(entry["text"] for entry in project.json("list", "--scope", "project"))


@pytest.fixture
def imported(project):
    project.write(".cursorrules", f"{STYLE}\n{LOGS}")
    import_files(project.workspace)
    return project


def test_text_that_left_its_source_is_on_no_route_until_an_import_removes_it(project, engine):
    for number, (name, head) in enumerate(HEADS.items()):
        project.write(
            name, f"{head}## Old\nThe walrus protocol {number}.\n## New\nKept {number}.\n"
        )
    import_files(project.workspace)

    def routes(session):
        project.elf("export")
        project.elf("export", "--format", "markdown")
        pages = "".join(page.read_text() for page in project.root.glob("elf-memories/**/*.md"))
        exported = (project.root / "AGENTS.md").read_text()
        (project.root / "AGENTS.md").unlink()
        rules = engine.ask("agent_tool", name="elf", args={"mode": "list-rules"})["text"]
        found = str(engine.ask("search", query="walrus protocol"))
        told = system(engine), touch(engine, session), engine.ask("compacting", "early")["context"]
        return ["walrus" in text for text in (pages, exported, rules, found, *told)]

    assert all(routes("early"))
    for number, (name, head) in enumerate(HEADS.items()):
        project.write(name, f"{head}## New\nKept {number}.\n")

    notices = engine.ask("system")["notices"]
    assert "holding back rules/cursorrules/01-old" in "".join(notices)
    assert not any(routes("late"))
    assert "Kept 0" in system(engine)
    rows = project.json("list", "--scope", "project")
    assert all(row["in_force"] != ("walrus" in row["text"]) for row in rows)
    assert len(import_files(project.workspace).removed) == 3


def test_a_section_that_only_grew_is_still_delivered(imported, engine):
    imported.write(".cursorrules", f"{STYLE}Wrap at 100.\n\n{LOGS}")

    assert "Use tabs." in system(engine)


def test_a_section_under_a_new_lead_in_is_held_back(imported, engine):
    imported.write(".cursorrules", f"## Style\nNever do this:\n\nUse tabs.\n\n{LOGS}")

    assert "Use tabs." not in system(engine)


def test_a_moved_section_is_in_force_once_its_new_file_is_imported(imported, engine):
    imported.write(".cursorrules", STYLE)
    import_files(imported.workspace, [imported.write(".windsurfrules", LOGS)])

    assert system(engine).count("Log in JSON.") == 1
    assert imported.elf("import", "--check").exit_code == 0


def test_both_checks_report_drift_until_the_next_import(imported):
    assert imported.elf("import", "--check").exit_code == 0
    imported.write(".cursorrules", "## Style\nUse spaces.\n\n## Tests\nRun them.\n")
    imported.write("CLAUDE.md", "A file that was never imported has not drifted.\n")

    checked = imported.elf("import", "--check", "--json")
    found = [(each["change"], each["line"]) for each in json.loads(checked.stdout)["drift"]]

    assert (checked.exit_code, found) == (1, [("changed", 1), ("added", 4), ("removed", None)])
    assert [each["code"] for each in imported.json("check")["problems"]] == ["import-drift"] * 3
    imported.elf("import", ".cursorrules")
    assert imported.elf("import", "--check").exit_code == 0
    assert imported.elf("check", "--strict").exit_code == 0


@pytest.mark.parametrize("source", [f"## Style\nUse spaces.\n\n{LOGS}", LOGS])
def test_an_edited_entry_stays_in_force_as_a_conflict_until_it_is_settled(imported, engine, source):
    imported.write(STYLE_FILE, "text: Mine.\n")
    imported.write(".cursorrules", source)

    assert "Conflict: rules/cursorrules/01-style" in imported.elf("import").stdout
    assert "Mine." in system(engine)
    assert imported.elf("import", "--check").exit_code == 1
    imported.elf("import", "--again")
    assert imported.elf("import", "--check").exit_code == 0
    assert ("Mine." in system(engine), "spaces" in system(engine)) == (True, "spaces" in source)


def test_the_same_edit_in_both_places_is_no_conflict(imported):
    entry = imported.root / STYLE_FILE
    for path in (entry, imported.root / ".cursorrules"):
        path.write_text(path.read_text().replace("tabs", "spaces"))

    assert import_files(imported.workspace).drift == []
    imported.write(".cursorrules", LOGS)
    assert import_files(imported.workspace).removed == ["rules/cursorrules/01-style"]


@pytest.mark.parametrize("section", ["## Style\nUse tabs!\n", "## Indents\nUse tabs.\n"])
def test_a_removed_entry_is_not_revived_by_a_small_change(imported, section):
    (imported.root / STYLE_FILE).unlink()
    imported.write(".cursorrules", f"{section}\n{LOGS}")

    import_files(imported.workspace)

    assert texts(imported) == [LOGS.strip()]


def test_a_deleted_source_leaves_its_entries_even_once_export_takes_its_name(project, engine):
    project.write("AGENTS.md", STYLE)
    import_files(project.workspace)
    (project.root / "AGENTS.md").unlink()

    assert "Use tabs." in system(engine)
    assert project.elf("import", "--check").exit_code == 0
    project.elf("export")
    assert import_files(project.workspace, prune=True).removed == []
    assert project.elf("export", "--check").exit_code == 0
    assert "Use tabs." in (project.root / "AGENTS.md").read_text()


def test_entries_follow_a_source_that_was_renamed(imported):
    (imported.root / ".cursorrules").rename(imported.root / "AGENTS.md")
    import_files(imported.workspace)
    imported.write("AGENTS.md", LOGS)

    import_files(imported.workspace)

    assert texts(imported) == [LOGS.strip()]


def test_detached_entries_stay_as_they_are_whatever_the_source_says(imported, engine):
    imported.write(".cursorrules", "## Style\nUse spaces.\n")

    assert imported.json("import", "--detach")["detached"] == [".cursorrules"]
    imported.elf("import", "--prune")

    assert texts(imported) == [LOGS.strip(), STYLE.strip()]
    assert "Log in JSON." in system(engine)
    assert imported.elf("import", "--check").exit_code == 0
    imported.elf("import", ".cursorrules", "--again")
    assert texts(imported) == [LOGS.strip(), "## Style\nUse spaces."]


def test_a_named_file_and_an_include_are_followed_too(project, engine):
    project.write(".cursorrules", "Be brief.\n@docs/Team Notes/style.md\n")
    project.write("docs/Team Notes/style.md", STYLE)
    project.write("docs/facts.md", "Staging is slow.\n")
    project.elf("import", ".cursorrules", "docs/facts.md")
    assert "Use tabs." in system(engine)
    project.write(".cursorrules", "Be brief.\n")
    project.write("docs/facts.md", "Staging is fast.\n")

    assert "Use tabs." not in system(engine)
    import_files(project.workspace)
    assert texts(project) == ["Be brief.", "Staging is fast."]


def test_a_managed_block_is_imported_on_request_and_then_followed(project):
    project.write(
        ".cursorrules", "Hello.\n<!-- BEGIN BD -->\n## Issues\nUse bd.\n<!-- END BD -->\n"
    )

    assert "--managed" in project.elf("import").stdout
    project.elf("import", "--managed")
    project.elf("import")

    assert texts(project) == ["## Issues\nUse bd.", "Hello."]


def add_cue(project, cue):
    (entry,) = (each for each in entries_of(project) if each.kind == "memory")
    path = project.root / entry.file
    comments = "".join(re.findall(r"^#.*\n", path.read_text(), re.M))
    path.write_text(comments + to_yaml(replace(entry.body, cues=(*entry.body.cues, cue))))


def entries_of(project):
    with Catalog(project.workspace) as catalog:
        return catalog.entries()


def as_first_release(project):
    """Leave in the ledger only what the first release wrote."""
    path = project.workspace.entries / "imported.json"
    rows = json.loads(path.read_text()).items()
    kept = {digest: {k: row[k] for k in ("source", "key", "entries")} for digest, row in rows}
    path.write_text(json.dumps(kept))


@pytest.mark.parametrize("is_older", [False, True])
def test_cues_are_no_edit_and_outlast_a_change(project, is_older):
    project.write(NOTES, f"{HEADS[NOTES]}Staging is slow.\n")
    import_files(project.workspace)
    if is_older:
        as_first_release(project)
    add_cue(project, "why does it lag")
    project.write(NOTES, f"{HEADS[NOTES]}Staging is fast.\n")

    import_files(project.workspace)

    (memory,) = project.json("list", "memories")
    assert (memory["text"], memory["cues"]) == ("Staging is fast.", ["Notes", "why does it lag"])


def test_an_older_import_loses_no_rule_unasked(project, engine):
    project.write(".cursorrules", f"{STYLE}\n{LOGS}\n## Git\nRebase before you push a branch.\n")
    import_files(project.workspace)
    as_first_release(project)
    project.write(".cursorrules", f"{LOGS}\n## Git\nSee ELF.\n")
    gone = ["rules/cursorrules/01-style", "rules/cursorrules/03-git"]

    assert "Use tabs." in system(engine)
    assert sorted(import_files(project.workspace).leftovers) == gone
    project.write(".cursorrules", "## Style\nBe brief.\n")
    assert ("Use tabs." in system(engine), "JSON" in system(engine)) == (True, False)
    assert "--prune" in project.elf("import").stdout
    assert "Use tabs." in system(engine)
    assert sorted(import_files(project.workspace, prune=True).removed) == gone
    assert texts(project) == ["## Style\nBe brief."]


def test_a_rule_that_the_first_release_demoted_is_a_rule_again(project):
    project.write(".cursorrules", "Use tabs.\n")
    import_files(project.workspace)
    as_first_release(project)
    folder = project.workspace.entries
    (folder / "rules").rename(folder / "memories")
    recorded = folder / "imported.json"
    recorded.write_text(recorded.read_text().replace("rules/c", "memories/c"))

    import_files(project.workspace)

    assert [row["id"] for row in project.json("list")] == ["rules/cursorrules"]


class Killed(BaseException):
    pass


@pytest.mark.parametrize("writes", range(5))
@pytest.mark.parametrize("is_first", [True, False])
def test_a_killed_import_is_finished_by_the_next(project, monkeypatch, writes, is_first):
    def source(word, topics):
        sections = [f"## Topic {n}\n{word} approach {n}." for n in topics]
        project.write(".cursorrules", "\n\n".join(sections))
        return sections

    left, real = iter(range(writes)), ledger.write_atomically

    def write(path, data):
        if next(left, None) is None:
            raise Killed
        real(path, data)

    if not is_first:
        source("Try", [0, 1, 2])
        import_files(project.workspace)
    source("Use", [1, 2, 3])
    with monkeypatch.context() as patch:
        patch.setattr(ledger, "write_atomically", write)
        patch.setattr(entry_file, "write_atomically", write)
        with pytest.raises(Killed):
            import_files(project.workspace)
    expected = source("Use" if writes % 2 else "Never use", [1, 2, 3])

    import_files(project.workspace)

    assert texts(project) == expected
    assert project.elf("import", "--check").exit_code == 0


def mutate(rng, sections, serial):
    """Edit, lengthen, rename, move, delete or add one section."""
    at = rng.randrange(len(sections)) if sections else None
    action = "add" if at is None else rng.choice(["edit", "grow", "rename", "move", "drop", "add"])
    title = rng.choice(["Notes", "Style", f"Topic {serial}"])  # some headings come twice
    if action == "add":
        sections.insert(rng.randint(0, len(sections)), (title, f"Fact w{serial}w holds."))
    elif action == "move":
        sections.insert(rng.randint(0, len(sections)), sections.pop(at))
    elif action == "drop":
        del sections[at]
    else:
        old_title, body = sections[at]
        long = "\n".join(
            f"- Point {n} of w{serial}w, which goes on for a while." for n in range(28)
        )
        bodies = {"edit": f"Fact w{serial}w holds.", "grow": long, "rename": body}
        sections[at] = title if action == "rename" else old_title, bodies[action]


def told(engine, session):
    """Return all that the model can be told, without the labels, whose ids tell of history."""
    advice = "".join(iter(lambda: touch(engine, session), ""))
    advice = re.sub(r"heuristics/\S+", "", advice)
    found = engine.ask("search", query="Fact Point", limit=50)["items"]
    return (
        system(engine),
        advice,
        sorted(item["text"] for item in found if item["kind"] == "memory"),
    )


@pytest.mark.parametrize("seed", range(2))
def test_after_any_history_the_model_is_told_what_a_fresh_import_would_tell(
    project, engine, tmp_path, seed
):
    rng, documents = random.Random(seed), {name: [] for name in HEADS}
    for turn in range(8):
        for serial in range(10 * turn, 10 * turn + 6):
            mutate(rng, documents[rng.choice(list(HEADS))], serial)
        fresh = Project(tmp_path / f"fresh-{turn}")
        for name, sections in documents.items():
            body = "".join(f"## {title}\n\n{text}\n\n" for title, text in sections)
            for each in (project, fresh):
                each.write(name, f"{HEADS[name]}# Guide\n\n{body}")
        before = set(re.findall(r"w\d+w", str(told(engine, f"before-{turn}"))))
        assert before <= set(re.findall(r"w\d+w", str(documents)))

        import_files(project.workspace)
        import_files(fresh.workspace)

        with Engine(fresh.workspace, resident=True) as other:
            assert told(engine, f"after-{turn}") == told(InProcess(other), "s")


def test_why_shows_the_commits_that_changed_the_section(project):
    for message, text in [
        ("Say how to indent", STYLE),
        ("Say how to log", f"{STYLE}\n{LOGS}"),
        ("Prefer spaces", f"## Style\nUse spaces.\n\n{LOGS}"),
    ]:
        project.write(".cursorrules", text)
        project.commit(message)
    import_files(project.workspace)

    history = project.json("why", "01-style")["history"]

    assert [(each["change"], each["message"], each["source"]) for each in history] == [
        ("changed", "Prefer spaces", ".cursorrules"),
        ("added", "Say how to indent", ".cursorrules"),
    ]


def test_a_source_that_a_sparse_checkout_omits_is_not_taken_for_deleted(project):
    project.write("CLAUDE.md", "Be brief.\n\n@docs/style.md\n")
    project.write("docs/style.md", f"{STYLE}\n{LOGS}")
    project.write("api/AGENTS.md", "## Routes\nUse nouns.\n\n## Ids\nUse UUIDs.\n")
    import_files(project.workspace)
    project.commit()

    project.git("sparse-checkout", "set", ".opencode")
    report = import_files(project.workspace)
    assert (report.removed, report.drift, project.git("status", "--porcelain")) == ([], [], "")

    project.git("sparse-checkout", "set", "api")
    refused = project.elf("import")
    assert refused.exit_code == 1
    assert "sparse checkout leaves out .opencode/elf" in refused.stderr
    assert not project.git("status", "--porcelain")


def test_private_memories_follow_their_notes(project):
    def imported(**notes):
        for name, text in notes.items():
            write(claude_memory_folder(project) / f"{name}.md", text)
        import_files(project.workspace)
        with open_journal(project.workspace) as journal:
            found = Learnings(journal, project.workspace.key).recent(["memory"], None)
        return {each.text: each.id for each in found}

    teal, mauve, gradle = "Staging is teal.", "Staging is mauve.", "Gradle needs 8 GB."
    first = imported(hosts=teal, builds=gradle)
    write(claude_memory_folder(project) / "hosts.md", mauve)
    assert import_files(project.workspace, dry_run=True).removed == [first[teal]]
    assert imported().keys() == {mauve, gradle}
    assert imported(hosts=teal) == first
    assert imported(hosts=gradle, builds=teal) == first

    (claude_memory_folder(project) / "hosts.md").unlink()
    assert imported(builds="").keys() == {gradle}
