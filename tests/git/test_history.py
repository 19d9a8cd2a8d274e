"""`elf why`, and entries whose files have gone or changed."""

import weakref

import pytest

from elf.compiler.catalog import Catalog
from elf.compiler.freshness import Freshness
from elf.git import drift
from tests.support.team import FOLDER, rule_list

pytestmark = pytest.mark.slow

UPS = "text: UPS error 120202 means that the ship-to number is invalid.\npaths: [%s]\n"
GONE = "may be stale: carriers/ups.py is gone"
CHANGED = "may be stale: carriers/ups.py has changed much since"


def code(rewritten=0):
    return "".join(f"line_{n} = {'new' if n < rewritten else 'old'}\n" for n in range(20))


@pytest.fixture
def shop(project):
    project.write("carriers/ups.py", code())
    project.entry("memories/ups.yaml", UPS % "carriers/ups.py")
    project.commit()
    return project


def note(project, id="memories/ups"):
    with Catalog(project.workspace) as catalog:
        return Freshness(project.workspace).note(catalog.find(id))


def test_why_tells_only_the_commits_that_changed_this_entry(project):
    project.entry("rules/team.yaml", rule_list(a="First."))
    project.commit("Start the list")
    project.entry("rules/team.yaml", rule_list(a="First.", b="Second."))
    project.commit("Add b\n\nAn outage taught us.")
    project.entry("rules/team.yaml", rule_list(a="Changed.", b="Second."))
    project.commit("Change a")
    project.git("config", "user.name", "Réviseur")
    project.entry("rules/team.yaml", rule_list(a="Changed.", b="Sharper."))
    project.commit("Sharpen b")

    history = project.json("why", "rules/b")["history"]

    assert [
        (each["change"], each["keys"], each["author"], each["message"]) for each in history
    ] == [
        ("changed", ["text"], "Réviseur", "Sharpen b"),
        ("added", [], "Test", "Add b\n\nAn outage taught us."),
    ]
    assert history[0]["commit"] == project.git("rev-parse", "HEAD")
    assert history[0]["date"] == project.git("log", "-1", "--format=%aI")
    assert "    An outage taught us." in project.elf("why", "b").stdout


def test_why_follows_a_rename_but_not_a_lookalike(shop):
    shop.git("mv", f"{FOLDER}/memories/ups.yaml", f"{FOLDER}/memories/ship-to.yaml")
    shop.commit()
    shop.entry("memories/twin.yaml", UPS % "carriers/ups.py" + "tags: a\n")
    shop.commit()

    def changes(id):
        return [each["change"] for each in shop.json("why", id)["history"]]

    assert changes("memories/ship-to") == ["renamed", "added"]
    assert changes("memories/twin") == ["added"]


def test_why_knows_pending_and_global_entries(author):
    author.entry("rules/utc.yaml", "text: Store times in UTC.\n")
    author.global_entry("rules/brief.yaml", "text: Be brief.\n")
    author.elf("propose", "--branch", "b")
    shown = author.elf("why", "rules/utc").stdout
    assert "pending on the branch b" in shown
    assert "Add rules/utc" in shown
    assert "global entries" in author.elf("why", "global:rules/brief").stdout


def test_a_deleted_file_is_flagged_by_check_diff_and_the_label(shop):
    shop.git("switch", "-qc", "remove-ups")
    assert note(shop) == ""
    (shop.root / "carriers/ups.py").unlink()
    stale = [{"id": "memories/ups", "note": GONE}]
    assert shop.json("diff")["uncommitted"]["stale"] == stale
    shop.git("rm", "-q", "carriers/ups.py")
    assert shop.json("diff")["uncommitted"]["stale"] == stale

    shop.commit()
    assert shop.json("diff")["stale"] == stale
    assert "memories/ups" in shop.elf("check").stdout
    assert GONE in shop.elf("context", "what does UPS error 120202 mean").stdout

    shop.write("carriers/dhl.py", code())
    shop.commit()
    assert shop.json("diff", "HEAD~1")["stale"] == []


def test_changes_add_up_until_the_entry_is_looked_at_again(shop):
    for rewritten in (4, 8):
        shop.write("carriers/ups.py", code(rewritten))
        shop.commit()
        assert note(shop) == ""
    shop.write("carriers/ups.py", code(12))
    shop.commit()
    assert note(shop) == CHANGED
    assert shop.json("diff", "HEAD~1")["stale"] == [{"id": "memories/ups", "note": CHANGED}]

    shop.entry("memories/ups.yaml", UPS % "carriers/ups.py" + "why: Still true.\n")
    assert note(shop) == ""
    shop.commit()
    assert note(shop) == ""


def test_reindenting_and_new_neighbours_change_nothing(shop):
    shop.entry("memories/ups.yaml", UPS % "'carriers/*.py'")
    shop.commit()
    shop.write("carriers/ups.py", ("if True:\n" + code().replace("line", "    line")).encode())
    shop.write("carriers/dhl.py", code(20) * 5)
    shop.commit()
    assert note(shop) == ""


def test_a_file_that_is_untracked_or_outside_a_sparse_clone_is_not_gone(shop):
    shop.write("web/app/[id]/page.tsx", "x\n")
    shop.entry("memories/page.yaml", "text: A page.\npaths: ['*.tsx', 'web/app/[id]/page.tsx']\n")
    assert note(shop, "memories/page") == ""
    shop.commit()
    shop.git("sparse-checkout", "set", ".opencode")
    assert not (shop.root / "carriers").exists()
    assert (note(shop), note(shop, "memories/page")) == ("", "")


def test_a_trigger_may_wait_for_files_that_never_existed(shop):
    shop.entry("heuristics/h.yaml", "text: Care.\nwhen: {paths: ['*.rs', carriers/ups.py]}\n")
    shop.commit()
    assert note(shop, "heuristics/h") == ""
    shop.git("rm", "-q", "carriers/ups.py")
    shop.commit()
    assert note(shop, "heuristics/h") == GONE


def test_a_later_hook_needs_no_history_until_head_moves(shop, monkeypatch):
    shop.write("carriers/ups.py", code(20))
    shop.commit()
    assert [note(shop), note(shop)] == [CHANGED] * 2
    monkeypatch.delattr(drift, "Timeline")
    assert note(shop) == CHANGED


def test_an_engine_opens_one_repository_however_often_head_moves(project, engine, monkeypatch):
    opened, real = [], drift.open_repository
    monkeypatch.setattr(drift, "open_repository", lambda top: opened.append(top) or real(top))
    project.entry("memories/parser.yaml", "text: The parser is lazy.\npaths: src/a.py\n")
    stale = []
    for session in "abc":
        project.write("src/a.py", "".join(f"{session}{n}\n" for n in range(20)))
        project.commit()
        reply = engine.ask("after_tool", session, tool="read", call="c", paths=["src/a.py"])
        stale.append("changed much" in reply["context"])
    assert (len(opened), stale) == (1, [False, True, True])


def test_a_repository_is_freed_without_the_garbage_collector(author):
    repository = drift.open_repository(author.root)
    assert list(repository.branches.local) == ["main"]
    alive = weakref.ref(repository)
    del repository
    assert alive() is None
