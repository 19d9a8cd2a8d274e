"""The whole loop, through the real engine."""

import json
import subprocess
import sys
import threading

import pytest

import elf.learning.capture
from tests.support.project import Project

pytestmark = pytest.mark.slow

ERROR = "npm error This project is configured to use pnpm"


def bash(server, command, exit, output="", session="s1"):
    return server.ask("after_tool", session, tool="bash", command=command, exit=exit, output=output)


def teach(server):
    bash(server, "npm install left-pad", 1, ERROR)
    bash(server, "pnpm add left-pad", 0)


def test_a_fix_is_shown_once_then_drafted_accepted_and_in_force(project):
    server = project.serve()
    teach(server)
    assert project.json("review") == []

    shown = bash(server, "npm install left-pad", 1, ERROR, "s2")["context"]
    assert ERROR in shown
    assert "pnpm add left-pad" in shown
    assert bash(server, "npm install left-pad", 1, ERROR, "s2")["context"] == ""
    assert project.git("status", "--porcelain") == ""

    [draft] = project.json("review")
    assert project.elf("review", "--accept", draft["id"]).exit_code == 0
    assert project.git("status", "--porcelain", "-uall").splitlines() == [
        "?? .opencode/elf/rewrites/npm-install-to-pnpm-add.yaml"
    ]
    assert project.elf("check").exit_code == 0
    call = {"session": "s3", "call": "c", "tool": "bash", "command": "npm install zod"}
    server.ask("before_tool", **call)
    assert "pnpm add zod" in server.ask("after_tool", **call, exit=0)["context"]


def test_a_failure_is_searchable_but_recalled_only_if_it_is_quoted_and_has_a_fix(project):
    server = project.serve()
    teach(server)
    bash(server, "terraform plan", 1, "Error: the state bucket is locked")
    found = server.ask("search", query="terraform state bucket")["items"]
    assert found[0]["kind"] == "failure"
    for text in ("npm install left-pad says to use pnpm", "Error: the state bucket is locked"):
        assert server.ask("prompt", "s2", text=text)["items"] == []
    recalled = server.ask("prompt", "s2", text=f"It says `{ERROR}` and stops")
    assert [item["kind"] for item in recalled["items"]] == ["fix"]


def test_observations_are_searched_but_never_injected(project):
    server = project.serve()
    bash(server, "./scripts/rotate-zebra-certificates.sh", 0)
    assert server.ask("prompt", "s2", text="rotate the zebra certificates")["context"] == ""

    def search(source):
        args = {"query": "zebra certificates", "source": source}
        return server.ask("agent_tool", name="mem_search", args=args)["text"]

    server.ask("agent_tool", name="mem_save", args={"text": "Zebra certificates last a year."})
    assert "rotate-zebra" not in search("ltm")
    assert "a year" not in search("observation")
    assert 0 < search("both").index("a year") < search("both").index("rotate-zebra")


def test_a_lesson_crosses_hook_processes_hosts_and_work_trees(project, tmp_path):
    project.commit()
    project.git("worktree", "add", "-q", str(tmp_path / "other"))
    other = Project(tmp_path / "other")

    def hook(where, event, command, session="c1", **fields):
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(where.root)}
        payload |= {"tool_name": "Bash", "tool_input": {"command": command}, **fields}
        return where.run("hook", "claude", input=json.dumps(payload)).stdout

    hook(other, "PostToolUseFailure", "npm ci", error=f"Exit code 1\n{ERROR}")
    hook(other, "PostToolUse", "pnpm install", tool_response={"stdout": "", "stderr": ""})
    project.git("worktree", "remove", "--force", str(other.root))

    assert "pnpm install" in bash(project.serve(), "npm ci", 1, ERROR)["context"]
    again = hook(project, "PostToolUseFailure", "npm ci", "c2", error=f"Exit code 1\n{ERROR}")
    assert "pnpm install" in again


def test_another_project_is_told_nothing(project, tmp_path):
    teach(project.serve())
    stranger = tmp_path / "stranger"
    subprocess.run(["git", "init", "-q", stranger], check=True)
    server = project.serve("--project", str(stranger))
    assert bash(server, "npm install left-pad", 1, ERROR)["context"] == ""


def test_elfs_own_blocks_fed_back_for_fifty_turns_teach_nothing(project):
    project.entry("rules/pnpm.yaml", "text: No, use pnpm instead of npm.")
    project.entry("guards/deploy.yaml", "text: Deploys go through CI.\nwhen: {command: fly}")
    server = project.serve()
    teach(server)
    blocks = [
        server.ask("system")["context"],
        bash(server, "npm install left-pad", 1, ERROR, "s2")["context"],
        server.ask("before_tool", tool="bash", command="fly deploy")["reason"],
        *(server.ask("compacting", "s2")[part] for part in ("context", "job")),
    ]
    assert all(blocks)
    before = project.json("learn", "list"), project.json("review")
    for turn in range(50):
        block, session = blocks[turn % len(blocks)], f"echo{turn}"
        server.ask("prompt", session, text=block)
        bash(server, "./replay.sh", 1, block, session)
        server.ask("after_tool", session, tool="edit", error=block)
        server.ask("agent_tool", session, name="mem_save", args={"text": block})
        server.ask("compacting", session)
        server.ask("consolidated", session, text=block)
    assert (project.json("learn", "list"), project.json("review")) == before


def test_eight_processes_lose_no_event(project):
    def record(server, name):
        for number in range(200):
            bash(server, f"./job.sh {number % 10}", number % 2, "Error: no such job", name)
        server.close()

    writers = [threading.Thread(target=record, args=(project.serve(), f"p{n}")) for n in range(8)]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert len(project.elf("log", "--json").stdout.splitlines()) == 1600
    assert [each["count"] for each in project.json("learn", "list", "failure")] == [160] * 5


def test_a_kill_loses_nothing_that_was_acknowledged(project):
    server = project.serve()
    teach(server)
    for number in range(30):
        bash(server, f"echo {number}", 0)
    server.process.kill()
    server.close()
    assert len(project.elf("log", "--json").stdout.splitlines()) == 32
    assert [each["fix"] for each in project.json("learn", "list", "success")] == [
        "pnpm add left-pad"
    ]


def test_the_agents_tool_lists_counts_and_summarises_but_cannot_accept(project):
    server = project.serve()
    teach(server)

    def tool(mode):
        return server.ask("agent_tool", name="elf", args={"mode": mode})["text"]

    assert tool("list-learnings").count("npm install left-pad") == 1
    assert "Failures: 1, of which 0 were repeats. Fixes found: 1." in tool("metrics")
    assert "What worked: `pnpm add left-pad`" in tool("extract")
    assert "AGENTS.md" in tool("extract")
    assert tool("accept").startswith("Error")
    accepting = server.ask("before_tool", tool="bash", command="elf review --accept rewrite-1")
    assert accepting["decision"] == "block"


def test_an_ordinary_success_never_reaches_the_code_that_finds_fixes(agent, monkeypatch):
    for name in ("capture.failures", "fixes.tracking", "fixes.known", "fixes.steps", "lessons"):
        monkeypatch.setitem(sys.modules, f"elf.learning.{name}", None)
    monkeypatch.delattr(elf.learning.capture, "failures", raising=False)
    agent.works("cd web && npm run build 2>&1", "built")
    agent.edits()
    assert [each.success for each in agent.observations()] == [True, True]
