"""`elf metrics` and `elf extract`."""

import time
from dataclasses import replace
from datetime import date

import pytest

from elf.model.events import Event
from elf.store.usage import Usage

USE_PNPM = "npm error This project is configured to use pnpm"


def test_metrics_count_what_was_sent_stopped_and_learned(project, engine):
    project.entry("guards/deploy.yaml", "text: Deploys go through CI.\nwhen: {command: fly}")
    project.entry("heuristics/pnpm.yaml", "text: Read the error.\nwhen: {output: configured}")
    project.entry("memories/idle.yaml", "text: Nobody asks about this.")
    project.entry("rules/always.yaml", "text: A golden rule.")
    engine.ask("system")
    engine.ask("before_tool", tool="bash", command="fly deploy")
    failure = {"tool": "bash", "command": "npm ci", "exit": 1, "output": USE_PNPM}
    first = engine.ask("after_tool", **failure)
    engine.ask("after_tool", tool="bash", command="pnpm install", exit=0)
    second = engine.ask("after_tool", "s2", **failure)

    found = project.json("metrics", "--days", 7)
    assert found["totals"] == {
        "injections": 2,
        "injected_items": 3,
        "injected_chars": len(first["context"] + second["context"]),
        "blocks": 1,
        "warnings": 0,
        "rewrites": 0,
        "failures": 2,
        "repeated_failures": 1,
        "fixes": 1,
    }
    assert found["learnings"] == {"failure": 1, "success": 1, "correction": 0, "memory": 0}
    assert found["latency"]["after_tool"]["events"] == 3
    assert len(found["daily"]) == 7
    assert found["daily"][-1]["day"] == date.today().isoformat()
    assert found["daily"][-1]["counts"] == found["totals"]
    assert [(e["id"].split("/")[0], e["uses"], e["repeat_failures"]) for e in found["entries"]] == [
        ("heuristics", 2, 1),
        ("guards", 1, 0),
        ("private:successes", 1, 1),
    ]
    assert [entry["id"] for entry in found["unused"]] == ["memories/idle"]
    assert found["recent"][0]["text"] == "bash blocked: fly deploy"
    assert "heuristics/pnpm" in project.elf("metrics").stdout


def test_latency_percentiles_are_within_a_tenth(agent, project):
    for milliseconds in range(1, 101):
        agent.learner.observe_reply(Event(event="prompt"), [], 0, milliseconds, agent.settings)
    expected = {"events": 100, "p50_ms": 50, "p95_ms": 95, "p99_ms": 99}
    assert project.json("metrics")["latency"] == {"prompt": pytest.approx(expected, rel=0.1)}


@pytest.mark.parametrize(
    "command", ["metrics", "extract", "log", "review", "cleanup", "learn list"]
)
def test_an_empty_journal_is_reported_plainly(project, command):
    result = project.elf(*command.split())
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout


def release(agent, number):
    agent.new_session()
    agent.edits("CHANGELOG.md")
    for command in ("uv run pytest -q", "ls", f"git commit -am 'Release {number}' && git push"):
        agent.works(command)


def test_extract_finds_a_workflow_whatever_its_arguments_and_drafts_it(agent, project):
    for number in range(3):
        release(agent, number)
    agent.works("make once")
    found = project.json("extract")
    steps = ["uv run pytest -q", "git commit -am", "git push"]
    assert found["workflows"] == [{"steps": steps, "count": 3, "sessions": 3, "projects": 1}]
    assert found["files"] == [{"text": "CHANGELOG.md", "count": 3}]
    assert " -> ".join(steps) in project.elf("extract").stdout
    [draft] = project.json("review")
    assert "`git commit -am`, then `git push`" in draft["entry"]["text"]


def test_extract_looks_at_other_projects_only_when_asked(agent, project, tmp_path):
    release(agent, 0)
    agent.workspace = replace(agent.workspace, root=tmp_path, checkout=None)
    release(agent, 1)
    release(agent, 2)
    assert project.json("extract")["workflows"] == []
    assert [
        each["projects"] for each in project.json("extract", "--all-projects")["workflows"]
    ] == [2]
    assert project.json("review") == []


def test_most_used_counts_only_the_chosen_days(agent, project):
    usage, now = Usage(agent.journal, agent.workspace.key), time.time()
    usage.count_uses(now - 20 * 86_400, ["memories/old", "memories/both"])
    usage.count_uses(now, ["memories/both"])

    def uses(days):
        return {e["id"]: e["uses"] for e in project.json("metrics", "--days", days)["entries"]}

    assert uses("7") == {"memories/both": 1}
    assert uses("30") == {"memories/both": 2, "memories/old": 1}


@pytest.mark.slow
def test_dates_are_shown_in_the_zone_that_days_are_counted_in(agent, project, monkeypatch):
    late = time.time() // 86_400 * 86_400 - 86_400 + 3600  # 01:00 in UTC, and the day before here
    Usage(agent.journal, agent.workspace.key).count_uses(late, ["memories/late"])
    monkeypatch.setenv("TZ", "WEST8")
    [row] = [line for line in project.run("metrics").stdout.splitlines() if "/late" in line]
    assert time.strftime("%Y-%m-%d", time.gmtime(late - 8 * 3600)) in row
