import re
import shutil
import time
from datetime import UTC, date, datetime, timedelta
from urllib.parse import urljoin

import pytest

from elf.store.opening import open_journal
from elf.store.usage import Usage
from tests.support.project import Project

pytestmark = pytest.mark.slow


def listed_ids(page):
    return re.findall(r'class="labels"><a href="/entries/([^"]+)"', page.text)


@pytest.mark.parametrize(
    ("address", "advice"),
    [
        ("/", "elf init"),
        ("/entries", "elf import"),
        ("/review", "elf learn correction"),
        ("/review/rejected", "change your mind"),
        ("/learnings", "Work with your agent"),
        ("/blocks", "try a command"),
        ("/copies", "elf allow"),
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


def test_an_entry_outside_git_opens_without_a_history(visit, project):
    shutil.rmtree(project.root / ".git")
    project.entry("rules/a.yaml", "text: a")
    page = visit(project).get("/entries/rules/a")
    assert page.status_code == 200
    for part in ("no history here", "Edit", "Remove"):
        assert part in page.words


@pytest.fixture
def los_angeles():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "America/Los_Angeles")
        time.tzset()
        yield
    time.tzset()


def test_use_follows_the_period_and_every_date_is_local(visitor, project, los_angeles, monkeypatch):
    day = date.today() - timedelta(10)
    late = datetime(day.year, day.month, day.day, 23, 11).astimezone(UTC)
    monkeypatch.setenv("GIT_AUTHOR_DATE", late.isoformat())
    project.entry("memories/a.yaml", "text: a")
    project.commit()
    with open_journal(project.workspace) as journal:
        Usage(journal, project.workspace.key).count_uses(late.timestamp(), ["memories/a"])
    assert f"Most used in 30 days EntryUsesLast used memories/a 1 {day}" in visitor.get("/").words
    assert f"· {day} ·" in visitor.get("/entries/memories/a").words
    project.entry("memories/unused.yaml", "text: b")
    assert "Most used in 7 days No entry was used" in visitor.get("/", days=7).words


def test_files_that_yield_no_entry_are_listed_with_the_problems(visitor, project):
    names = ("stray.yaml", "rule/a.yaml", "rules/b.yaml.txt", "rules/c.yaml", "rules/c.yml")
    for name in names:
        project.entry(name, "text: a")
    words = visitor.get("/entries").words
    assert "4 problems in your files" in words
    assert [name for name in names if name not in words] == []


def test_a_search_finds_builtin_guards_and_looks_into_every_key(visitor, project):
    project.entry(
        "guards/sql.yaml",
        """
        text: A person approves.
        when: {tools: "*sql", input: {project_id: ^prod}}
        action: ask
        examples: {match: [{input: {project_id: prod, rows: 3, only: [1.5, null]}}]}
        """,
    )
    assert "builtin:guards/git-reset-hard" in listed_ids(visitor.get("/entries", search="reset"))
    assert listed_ids(visitor.get("/entries", search="project_id ^prod")) == ["guards/sql"]
    assert "waits for your approval" in visitor.get("/entries/guards/sql").words


def test_a_muted_guard_is_marked(visitor, project, example):
    project.elf("mute", "guards/no-deploy")
    for address in ("/entries", "/entries/guards/no-deploy"):
        assert visitor.get(address).words.count("muted until") == 1
    project.elf("mute", "guards/no-deploy", "--for", "0")
    assert "muted" not in visitor.get("/entries").words


def test_a_learning_is_found_by_its_id(visitor, project, correct):
    correct("pip install", "uv add")
    correct()
    id = next(each["id"] for each in project.json("learn", "list") if "pnpm" in each["text"])
    link = re.search(rf'href="([^"]+)"><code>{id}<', visitor.get("/review").text)[1]
    for address in (
        link,
        f"/entries/{id}",
        f"/entries?search={id}",
        f"/learnings?search={id[-8:]}",
    ):
        words = visitor.get(address).words
        assert "pnpm add" in words
        assert "uv add" not in words
    assert "No learning matches" in visitor.get("/learnings", search="private:memories/0").words


def test_a_learning_does_not_link_to_its_removed_entry(visitor, project, correct):
    (accepted,) = project.json("review", "--accept", correct())["accepted"]
    assert f"/entries/{accepted['id']}" in visitor.get("/learnings").text
    project.elf("remove", accepted["id"])
    page = visitor.get("/learnings")
    assert f"/entries/{accepted['id']}" not in page.text
    assert f"{accepted['id']} (removed)" in page.words


def test_a_rejection_can_be_undone(visitor, correct):
    draft = correct()
    visitor.post(f"/review/{draft}/reject")
    assert draft in visitor.get("/review/rejected").words
    assert draft in visitor.post(f"/review/{draft}/restore").words
    assert draft not in visitor.get("/review/rejected").words


def test_a_drafted_guard_shows_how_often_it_would_have_fired(visitor, project, engine):
    project.write("app.py", "print(1)\n")
    project.commit("Say one")
    guard = "text: No print.\nwhen: {adds: print}\nexamples: {match: print(1), skip: log(1)}"
    engine.ask("agent_tool", name="elf", args={"mode": "draft", "kind": "guard", "yaml": guard})
    page = visitor.get("/review")
    assert "<b>It would have fired on 1 of the last 1 commits</b>" in page.text
    assert "Say one" in page.words


def test_every_link_of_a_package_leads_to_its_entry(visit, project):
    package = Project(project.root / "packages/api")
    project.entry("guards/a.yaml", "text: Outer.\nwhen: {command: fly}")
    project.entry("rules/b.yaml", "text: Shared.")
    package.entry("guards/a.yaml", "text: Inner.\nwhen: {command: sam}")
    project.commit()
    visitor = visit(package)
    links = re.findall(r'class="labels"><a href="([^"]+)"', visitor.get("/entries").text)
    pages = [visitor.get(urljoin("/entries", link)) for link in links]  # as a browser resolves
    tried = visitor.post("/try/command", text="fly").text
    said = [re.search(r'statement text">(.*?)<', page.text)[1] for page in pages]
    assert sorted(said) == ["Inner.", "Outer.", "Shared."]
    assert links[said.index("Outer.")] in tried


def test_the_bars_stand_out_from_their_card_in_both_schemes(visitor):
    def luminance(color):
        shares = (value / 255 for value in bytes.fromhex(color))
        linear = (v / 12.92 if v <= 0.04045 else ((v + 0.055) / 1.055) ** 2.4 for v in shares)
        return sum(w * v for w, v in zip((0.2126, 0.7152, 0.0722), linear, strict=True)) + 0.05

    with visitor.client.get("/static/elf.css") as response:
        card, *layers = re.findall(r"--(?:card|layer): light-dark\(#(\w+), #(\w+)\)", response.text)
    assert len(layers) == 2
    for layer in layers:
        for pair in zip(card, layer, strict=True):
            darker, lighter = sorted(map(luminance, pair))
            assert lighter / darker >= 3  # as WCAG asks of graphics
