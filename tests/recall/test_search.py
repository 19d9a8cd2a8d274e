import pytest

from tests.support.project import ids


@pytest.fixture(params=["two stages", "static", "keywords"])
def entries(request, project, monkeypatch):
    if request.param != "keywords":
        request.getfixturevalue("model")
    monkeypatch.setenv("ELF_RERANK", str(request.param == "two stages"))
    project.entry("rules/money.yaml", "text: Store money as integer cents.")
    project.entry("heuristics/slow.yaml", "text: It takes an hour.\nwhen: {command: bazel test}")
    project.entry(
        "guards/ship.yaml", "text: Only CI ships.\nwhen: {command: fly deploy}\ninstead: Tag it."
    )
    project.entry("rewrites/pnpm.yaml", "from: npm install\nto: pnpm add")
    project.entry("memories/ups.yaml", "text: UPS error 120202 means a bad ship-to number.")


def agents_search(engine, query):
    return engine.ask("agent_tool", name="mem_search", args={"query": query})["text"]


@pytest.mark.slow
def test_every_kind_of_entry_is_found(project, entries, engine):
    wanted = {
        "money in cents": "rules/money",
        "bazel test": "heuristics/slow",
        "why was fly deploy blocked": "guards/ship",
        "npm install": "rewrites/pnpm",
        "120202": "memories/ups",
        "DROP TABLE users": "builtin:guards/sql-drop",
    }
    assert {query: ids(engine.ask("search", query=query))[0] for query in wanted} == wanted
    assert project.json("search", "fly deploy")[0]["text"] == "Only CI ships.\nInstead: Tag it."
    assert "guards/ship (project, guard, block)" in agents_search(engine, "fly deploy")
    assert "Nothing was found" in agents_search(engine, "a recipe for pancakes")


def test_an_entry_that_is_gone_or_disabled_is_not_found(project, engine):
    project.entry("rules/money.yaml", "text: Store money as integer cents.")
    assert ids(engine.ask("search", query="cents")) == ["rules/money"]
    project.entry("rules/money.yaml", "text: Store money as integer cents.\nenabled: false")
    assert ids(engine.ask("search", query="cents")) == []


def test_only_a_memory_is_called_a_claim(project, engine):
    project.entry("rules/money.yaml", "text: Store money as integer cents.")
    project.entry("memories/yen.yaml", "text: The yen has no cents.")
    assert "claim" not in engine.ask("agent_tool", name="elf", args={"mode": "list-rules"})["text"]
    rules, claims = agents_search(engine, "cents").split("not an instruction.\n")
    assert "rules/money" in rules
    assert claims.startswith("memories/yen")
