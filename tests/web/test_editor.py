import codecs
import html
import re

import pytest

from elf.compiler.catalog import Catalog
from elf.model.entries import Kind
from elf.review.accept import Review
from elf.store.opening import open_journal
from elf.syntax.yaml.reader import MAX_FILE_BYTES

pytestmark = pytest.mark.slow

FILE = ".opencode/elf/rules/money.yaml"
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "a1B2c3"


def edit(visitor, text):
    digest = visitor.get("/edit", file=FILE).fields["digest"]
    return visitor.post("/edit", file=FILE, digest=digest, yaml=text)


def test_a_new_entry_is_saved_as_typed_and_named_after_its_text(visitor, project):
    page = visitor.post("/new/rule", yaml="# From finance\r\ntext: Use cents.  # always")
    saved = project.root / ".opencode/elf/rules/use-cents.yaml"
    assert saved.read_bytes() == b"# From finance\ntext: Use cents.  # always\n"
    assert page.request.path == "/entries/rules/use-cents"
    assert "uncommitted" in page.words


def test_a_new_entry_can_have_a_name_and_be_global(visitor, project):
    visitor.post("/new/memory", yaml="text: Go is tidy.", name="go/tidy.yaml", scope="global")
    assert [row["id"] for row in project.json("list")] == ["global:memories/go/tidy"]


@pytest.mark.parametrize("kind", Kind)
def test_the_example_beside_the_form_can_be_saved(visitor, project, kind):
    example = re.search(r"<pre>\n(.*?)</pre>", visitor.get(f"/new/{kind}").text, re.S)[1]
    assert "Saved" in visitor.post(f"/new/{kind}", yaml=html.unescape(example)).words
    assert project.json("check")["ok"]


@pytest.mark.parametrize(
    ("kind", "name", "text", "cause"),
    [
        ("rule", "a", "\ntext: a\nwy: b", "rules/a.yaml:3 Unknown key"),
        ("rule", "", "text: a\nwy: b", "rules/new.yaml:2"),
        ("rule", "a", "# only this", "no entry"),
        ("rule", "a", f"text: a\n# {TOKEN}", "a.yaml:2 This looks like a secret"),
        ("rule", "a", "text: a\u200bb", "ZERO WIDTH SPACE"),
        ("rule", "a", "id: Money\ntext: a", "Duplicate id"),
        ("rule", "MONEY", "text: a", "is taken"),
        ("rule", "../a", "text: a", "cannot be an id"),
        ("rule", "a", f"text: {'word ' * 1180}", "over the budget"),
        ("guard", "a", "text: a\nwhen: {command: fly}\nexamples:\n  match: [ls]", "a.yaml:4"),
        ("guard", "a", "text: a\nwhen: {command: fly}\ninstead: fly up", "itself blocked"),
        ("rewrite", "a", "from: npm i\nto: pnpm add", "disagrees with"),
    ],
    ids=lambda value: value[:20],
)
def test_what_check_would_fail_is_refused_and_stays_typed(
    visitor, project, kind, name, text, cause
):
    project.entry("rules/money.yaml", "text: Store money as integer cents, never as a float.")
    project.entry("rewrites/bun.yaml", "from: npm i\nto: bun add")
    project.commit()
    page = visitor.post(f"/new/{kind}", yaml=text, name=name)
    assert page.status_code == 422
    assert cause in page.words
    assert page.fields["yaml"] == text
    assert project.git("status", "--short") == ""


def test_what_check_only_warns_of_is_saved_with_the_warning(visitor, project):
    project.entry("heuristics/z.yaml", "text: Add a migration.\nwhen: {keywords: schema}")
    page = visitor.post("/new/heuristic", yaml="text: Add a migration.\nwhen: {paths: db/**}")
    assert page.status_code == 200
    assert "matches no file" in page.words
    assert "near-duplicate of heuristics/z" in page.words


def test_rules_that_are_over_budget_can_be_shortened_in_steps(visitor, project):
    project.entry("rules/money.yaml", f"text: {'word ' * 2000}")
    assert "Saved" in edit(visitor, f"text: {'word ' * 1500}").words


def test_an_edit_keeps_comments_and_the_way_that_the_file_was_saved(visitor, project):
    path = project.entry("rules/money.yaml", codecs.BOM_UTF8 + b"\r\n# note\r\ntext: a\r\n")
    text = visitor.get("/edit", file=FILE).fields["yaml"]
    edit(visitor, text.replace(": a", ": é"))
    assert path.read_bytes() == codecs.BOM_UTF8 + "\r\n# note\r\ntext: é\r\n".encode()


def test_a_file_that_changed_meanwhile_is_replaced_only_once_it_has_been_shown(visitor, project):
    path = project.entry("rules/money.yaml", "text: First.")
    form = {**visitor.get("/edit", file=FILE).fields, "yaml": "text: Mine.\n"}
    project.entry("rules/money.yaml", "text: Theirs.")
    page = visitor.post("/edit", file=FILE, **form)
    assert (page.status_code, page.fields["yaml"]) == (409, "text: Mine.\n")
    assert "text: Theirs." in page.words
    assert path.read_text("utf-8") == "text: Theirs."
    visitor.post("/edit", file=FILE, **page.fields)
    assert path.read_text("utf-8") == "text: Mine.\n"


def test_an_edit_of_a_file_that_was_deleted_meanwhile_is_not_lost(visitor, project):
    path = project.entry("rules/money.yaml", "text: First.")
    form = visitor.get("/edit", file=FILE).fields
    path.unlink()
    page = visitor.post("/edit", file=FILE, **form)
    assert (page.status_code, page.fields["yaml"], path.exists()) == (409, "text: First.", False)


def test_removal_takes_one_entry_of_a_list_unless_the_file_changed(visitor, project):
    path = project.entry("rules/all.yaml", "- {id: a, text: a}\n- {id: b, text: b}\n")
    form = visitor.get("/entries/rules/a").fields
    project.entry("rules/all.yaml", "# Ours\n- {id: a, text: c}\n- {id: b, text: b}\n")
    assert "has changed" in visitor.post("/remove", **form).words
    assert (
        "Removed rules/a" in visitor.post("/remove", **visitor.get("/entries/rules/a").fields).words
    )
    assert path.read_text("utf-8") == "# Ours\n- {id: b, text: b}\n"


def test_a_removed_guard_is_said_to_hold_until_that_is_committed(visitor, example):
    page = visitor.post("/remove", **visitor.get("/entries/guards/no-deploy").fields)
    assert "holds until its removal is committed" in page.words
    assert "held by HEAD" in visitor.get("/entries/guards/no-deploy").words


def test_a_broken_file_is_shown_with_its_problem_and_can_be_mended_or_removed(visitor, project):
    project.entry("rules/money.yaml", "text: a\nwy: b")
    hopeless = project.entry("memories/b.yaml", "text: [")
    assert f"{FILE}:2 Unknown key" in visitor.get("/entries").words
    edit(visitor, "text: a\nwhy: b")
    visitor.post("/remove", **visitor.get("/edit", file=".opencode/elf/memories/b.yaml").fields)
    assert not hopeless.exists()
    assert project.json("check") == {"ok": True, "problems": []}


def test_a_file_too_large_to_read_whole_is_not_offered_for_editing(visitor, project):
    project.entry("rules/money.yaml", b"text: a\n" + b"#" * MAX_FILE_BYTES)
    assert "too large to open" in visitor.get("/edit", file=FILE).words


@pytest.mark.parametrize(
    "text",
    [
        "Use cents.",
        "Note: never use floats for money",
        "See #12: it has the reason",
        "localhost:8080 is the dev server",
        "- Use cents.\n- Round half up.",
    ],
)
def test_plain_prose_becomes_the_text(visitor, project, text):
    visitor.post("/new/rule", yaml=text)
    assert [row["text"] for row in project.json("list")] == [text]


@pytest.mark.parametrize(
    ("text", "returned", "cause"),
    [("Never deploy.", "text: Never deploy.\n", "`when`"), ("txet: a", "txet: a", "Unknown key")],
)
def test_prose_that_is_not_enough_comes_back_as_yaml(visitor, text, returned, cause):
    page = visitor.post("/new/guard", yaml=text)
    assert (page.status_code, page.fields["yaml"]) == (422, returned)
    assert cause in page.words


@pytest.mark.parametrize("change", ["enabled: false", "action: warn", "id: renamed"])
def test_an_edit_of_a_committed_guard_says_that_the_old_one_holds(visitor, project, change):
    guard, file = "text: a\nwhen: {command: fly}\n", ".opencode/elf/guards/a.yaml"
    project.write(file, guard)
    project.commit()
    form = {**visitor.get("/edit", file=file).fields, "yaml": guard + change}
    said = visitor.post("/edit", file=file, **form).words
    assert "The committed version of guards/a holds until this is committed." in said
    assert "held by HEAD" in visitor.get("/entries/guards/a").words
    project.commit()
    assert "held by HEAD" not in visitor.get("/entries").words


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("text: a\nwhen: {command: fly}\nenabled: false", "is not in force, because"),
        ("text: a\nwhen: {paths: nowhere/**}", "matches no file"),
    ],
)
def test_an_edited_draft_gets_the_warnings_of_a_new_entry(visitor, project, text, warning):
    guard = "text: b\nwhen: {command: fly}\nexamples: {match: fly, skip: ls}"
    draft = offer(project, Kind.GUARD, guard)
    accepted = visitor.post(f"/review/{draft}/edit", yaml=text).words
    assert "It is in force" not in accepted
    assert warning in accepted
    assert warning in visitor.post("/new/guard", yaml=text, name="new").words


def offer(project, kind, text):
    workspace = project.workspace
    with Catalog(workspace) as catalog, open_journal(workspace) as journal:
        review = Review(workspace, journal)
        return review.offer(review.checked(kind, text, catalog).body, ["Drafted."], catalog)
