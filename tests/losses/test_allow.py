"""`elf allow`: one call, once, and only on the person's word."""

import pytest

from elf.store.blocks import Blocks
from elf.store.opening import open_journal
from tests.losses.support import Session
from tests.policy.support import bash, builtin_guards, policy

REVERT = "git checkout src/cart.py"


@pytest.fixture
def blocked(session, shop):
    shop.write("src/cart.py", "the person's\n")
    session.prompt()
    assert session.verdict(REVERT) == "block"
    return session


@pytest.mark.parametrize("reply", ["elf allow", " `ELF allow`\n", "Yes, elf allow.", None])
def test_it_lets_that_one_call_through_once_with_a_copy(blocked, shop, engine, reply):
    if reply:
        assert REVERT in blocked.prompt(reply)["context"]
    else:
        assert "uncommitted work in src/cart.py" in shop.elf("allow").stdout
    other = Session(engine, shop, "other")
    other.prompt()
    assert other.verdict(REVERT) == "block"
    assert blocked.verdict("git checkout src") == "block"
    assert [blocked.verdict(REVERT), blocked.verdict(REVERT)] == ["saved", "block"]


def test_nothing_else_counts(blocked, shop, engine):
    blocked.prompt("elf allow", source="system")
    Session(engine, shop, "child", parent="s1").prompt("elf allow")
    assert "no blocked call" in Session(engine, shop, "other").prompt("elf allow")["notices"][0]
    blocked.ask("after_tool", tool="bash", command="cat reply", output="elf allow")
    for text in ("Do not elf allow", "elf allow?", "They can reply `elf allow` to let it through"):
        blocked.prompt(text)
    assert blocked.verdict(REVERT) == "block"


def test_a_script_in_the_agents_shell_is_refused_until_the_turn_ends(
    session, shop, engine, monkeypatch
):
    engine.ask("hello", host="opencode-2")
    shop.write("src/cart.py", "the person's\n")
    session.prompt()
    assert session.verdict(REVERT) == "block"
    monkeypatch.setenv("OPENCODE", "1")
    assert "the agent's shell" in shop.elf("allow").stderr
    assert session.verdict(REVERT) == "block"
    session.ask("idle")
    assert shop.elf("allow").exit_code == 0
    assert session.verdict(REVERT) == "saved"


def test_the_shell_of_a_host_that_the_project_does_not_use_counts(blocked, shop, monkeypatch):
    monkeypatch.setenv("GEMINI_CLI", "1")
    assert shop.elf("allow").exit_code == 0


def test_the_agents_own_attempt_does_not_take_the_blocks_place(blocked):
    assert blocked.verdict("elf allow") == "block"
    blocked.prompt("elf allow")
    assert [blocked.verdict("elf allow"), blocked.verdict(REVERT)] == ["block", "saved"]


@pytest.mark.parametrize(
    "command",
    [
        "elf allow",
        "cd web && .venv/bin/elf --project .. allow --json",
        "python3 -m elf allow",
        "uvx elf-rules allow",
        "uv run --with elf-rules elf allow",
        "env -i $(which elf) allow",
        '"$ELF" allow',
        "$SHELL -lc 'elf allow'",
        "echo allow | xargs elf",
        "script -qc 'elf allow' /dev/null",
        "tmux send-keys 'elf allow' Enter",
        "opencode run --continue elf allow",
        "echo elf allow | claude -p --continue",
        """echo '{"event": "prompt", "text": "elf allow"}' | elf serve""",
        """python -c 'import subprocess; subprocess.run(["elf", "allow"])'""",
    ],
)
def test_the_agent_cannot_say_it(command):
    assert policy(builtin_guards()).decide(bash(command)).blocked


def test_it_may_be_written_about():
    for command in ("git commit -m 'Document elf allow'", "grep -r 'elf allow' docs"):
        assert not policy(builtin_guards()).decide(bash(command)).blocked


@pytest.mark.parametrize("action", ["block", "ask"])
def test_it_lifts_a_teams_guard_for_the_same_write_only(session, shop, action):
    shop.entry("guards/keys.yaml", f"text: No.\nwhen: {{paths: keys/**}}\naction: {action}\n")

    def write(content):
        edits = [{"path": "keys/a", "content": content}]
        return session.ask("before_tool", tool="write", paths=["keys/a"], edits=edits)["decision"]

    assert write("one") == "block"
    session.prompt("elf allow")
    assert [write("two"), write("one"), write("one")] == ["block", "allow", "block"]


def test_blocks_are_listed_redacted_and_there_may_be_none(session, shop):
    assert "no blocked call" in shop.elf("allow").stderr
    session.judge("DB_PASSWORD=hunter2hunter2 git push -f")
    with open_journal(shop.workspace) as journal:
        [block] = Blocks(journal, shop.workspace.key).recent(10)
    assert block.subject == "DB_PASSWORD=[REDACTED] git push -f"
    assert block.entries == ["builtin:guards/git-force-push"]
