import re
from datetime import date

import pytest


def listed_ids(page):
    return re.findall(r'class="labels"><a href="/entries/([^"]+)"', page.text)


@pytest.mark.parametrize(
    ("address", "advice"),
    [
        ("/", "elf init"),
        ("/entries", "elf import"),
        ("/review", "elf learn correction"),
        ("/learnings", "Work with your agent"),
    ],
)
def test_an_empty_store_says_what_to_do_next(visitor, address, advice):
    assert advice in visitor.get(address).words


def test_the_overview_counts_what_the_engine_did(visitor, example, engine):
    engine.ask("prompt", text="UPS rejects the label with error 120202")
    engine.ask("before_tool", call="1", tool="bash", command="fly deploy")
    engine.engine.close()
    page = visitor.get("/", days=7)
    assert f"Blocks by day. Highest on {date.today()}: blocks 1." in page.text
    used, unused = page.words.split("Most used")[1].split("Never used")
    assert "memories/ups-120202 1" in used
    assert "heuristics/migrations" in unused
    assert "ups-120202" not in unused


def test_the_filters_give_what_elf_list_gives(visitor, project, example):
    project.global_entry("rules/mine.yaml", "text: Mind the label.\ntags: Print")
    for filters in ({"search": "label"}, {"scope": "global"}, {"tag": "print"}, {"kind": "rule"}):
        ((name, value),) = filters.items()
        arguments = [value] if name == "kind" else [f"--{name}", value]
        expected = [row["id"] for row in project.json("list", *arguments)]
        assert listed_ids(visitor.get("/entries", **filters)) == expected != []
    assert "No entry matches" in visitor.get("/entries", search="zebra").words


def test_a_long_list_is_paged_and_keeps_its_filters(visitor, project):
    project.entry("memories/all.yaml", "".join(f"- {{id: m{n:02}, text: a}}\n" for n in range(65)))
    pages = [visitor.get("/entries", kind="memory", page=n) for n in ("x", 2, 99)]
    assert [id for page in pages for id in listed_ids(page)] == [
        f"memories/m{n:02}" for n in range(65)
    ]
    assert 'rel="next" href="?kind=memory&amp;page=3"' in pages[1].text
    assert 'rel="next"' not in pages[2].text


def test_an_entry_shows_its_yaml_history_and_freshness(visitor, project):
    source = project.write("ups.py", "pass")
    project.entry("memories/ups.yaml", "# Seen in May\ntext: UPS is slow.\npaths: ups.py")
    project.commit("Note the UPS delay")
    assert "No sign" in visitor.get("/entries/memories/ups").words
    source.unlink()
    words = visitor.get("/entries/memories/ups").words
    for part in ("# Seen in May", "Note the UPS delay", "Test added it", "ups.py is gone"):
        assert part in words


def test_a_commit_made_while_the_page_is_open_is_seen(visitor, project):
    project.entry("rules/a.yaml", "text: a")
    project.commit()
    project.entry("rules/a.yaml", "text: b")
    assert "uncommitted" in visitor.get("/entries").words
    project.commit()
    assert "uncommitted" not in visitor.get("/entries").words


def test_decisions_and_experiments_show_how_they_turned_out(visitor, project, example):
    decision = "type: decision\nsupersedes: postgres-queue\nstatus:"
    project.entry("memories/sqs.yaml", f"text: Jobs go to SQS.\n{decision} accepted")
    project.entry("memories/kafka.yaml", f"text: Jobs go to Kafka.\n{decision} rejected")
    old = visitor.get("/entries/memories/postgres-queue").words
    assert "Superseded by memories/sqs" in old
    assert "kafka" not in old
    assert (
        "Accepted Supersedesmemories/postgres-queue" in visitor.get("/entries/memories/sqs").words
    )
    assert "Outcome: Only 6% of quotes" in visitor.get("/entries", search="experiment").words


def test_a_builtin_guard_is_read_only_and_a_wrong_id_is_not_found(visitor):
    first = listed_ids(visitor.get("/entries", scope="builtin"))[0]
    assert "add its id to `disable`" in visitor.get(f"/entries/{first}").words
    assert visitor.get("/entries/rules/none").status_code == 404


def test_a_rejected_draft_is_gone_and_writes_nothing(visitor, project, correct):
    draft = correct()
    assert "Corrected once" in visitor.get("/review").words
    assert "No drafts" in visitor.post(f"/review/{draft}/reject").words
    assert visitor.post(f"/review/{draft}/accept").status_code == 404
    assert project.json("list") == []


def test_a_draft_can_be_edited_and_a_bad_edit_stays_typed(visitor, project, correct):
    address = f"/review/{correct()}/edit"
    text = visitor.get(address).fields["yaml"]
    refused = visitor.post(address, yaml=f"{text}wy: b")
    assert (refused.status_code, refused.fields["yaml"]) == (422, f"{text}wy: b")
    assert "Unknown key" in refused.words
    visitor.post(address, yaml=f"{text}tags: [js]\n")
    assert [row["tags"] for row in project.json("list")] == [["js"]]


def test_a_draft_that_clashes_opens_for_editing(visitor, project, correct):
    draft = correct("npm", "pnpm")
    project.entry("rewrites/bun.yaml", "from: npm\nto: bun")
    refused = visitor.post(f"/review/{draft}/accept")
    assert (refused.status_code, "to: pnpm" in refused.fields["yaml"]) == (422, True)
    assert "disagrees" in refused.words


def test_learnings_can_be_searched_and_forgotten(visitor, project, correct):
    correct()
    correct("pip install", "uv add")
    found = visitor.get("/learnings", search="pnpm")
    assert "uv add" not in found.words
    assert "No learning matches" in visitor.post("/learnings/forget", **found.fields).words
    assert [each["corrected"] for each in project.json("learn", "list")] == ["uv add"]


def test_trying_a_prompt_shows_exactly_what_elf_context_does(visitor, project, example):
    prompt = "UPS rejects the label with error 120202"
    page, expected = visitor.post("/try", text=prompt), project.json("context", prompt)
    for part in (expected["context"], expected["system"], expected["items"][0]["reason"]):
        assert part
        assert " ".join(part.split()) in page.words
    assert project.json("metrics")["totals"]["injections"] == 0


@pytest.mark.parametrize(
    ("subject", "fields", "parts"),
    [
        ("command", {"text": "cd api && fly deploy"}, ["Blocked.", "It matches fly deploy"]),
        ("path", {"text": "api/a.py", "new": "print(1)"}, ["Blocked.", "Adds line 1: print(1)"]),
        ("path", {"text": "api/a.py", "old": "print(1)", "new": "print(2)"}, ["Allowed."]),
        ("tool", {"text": "sql", "arguments": "a=1\r\nb=2"}, ["Allowed."]),
        ("tool", {"text": "sql", "arguments": "a"}, ["Each line takes a name"]),
        ("command", {"text": "echo fly deploy"}, ["Allowed.", "No entry in force matches"]),
        ("command", {"text": "npm i -D vitest"}, ["What runs is bun add -D vitest"]),
        ("command", {"text": "pip install httpx", "cwd": "api"}, ["rewrites/uv-add suggest"]),
        ("command", {"text": "pytest --live"}, ["with a warning", "guards/live-carriers"]),
        ("path", {"text": "web/src/generated/client.ts"}, ["Blocked.", "bun run generate"]),
        ("path", {"text": "carriers/ups.py", "tool": "read"}, ["Allowed.", "memories/ups-120202"]),
    ],
)
def test_trying_a_call_gives_the_verdict_and_why(visitor, example, subject, fields, parts):
    words = visitor.post(f"/try/{subject}", **fields).words
    assert [part for part in parts if part not in words] == []
