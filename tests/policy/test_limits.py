"""No input makes the analyser raise or hang, and none gets through unchecked."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from elf.policy.policy import UNCHECKED
from elf.shell.limits import MAX_CHARS, MAX_DEPTH
from tests.policy.support import bash, builtin_guards, corpus, entries, pack, policy, rewritten

pytestmark = pytest.mark.slow

COMMANDS = [case["command"] for case in corpus("guard-fresh.jsonl") + corpus("rewrite.jsonl")]
SYNTAX = [
    *"'\"`$(){}[]<>|&;\n\\#!= \0\r\ud800é😀",
    *["$(", "${", "((", "<<E", "\nE\n", "<<<", "[[ ", " ]]", ";;", "--", " '' "],
    *["case ", " in ", "esac", "for ", "do ", "done", "if ", "then ", "fi", "function "],
]


def everything():
    paths = entries("guards/paths", "text: No.\nwhen: {paths: '*.env'}")
    wording = entries("rewrites/wording", "target: commit-message\nfrom: reset\nto: soft reset")
    return policy(builtin_guards(), paths, pack("bun"), pack("uv"), wording, rewrite_mode="apply")


@settings(max_examples=200)
@given(
    st.sampled_from(COMMANDS),
    st.lists(st.tuples(st.integers(0, 60), st.sampled_from(SYNTAX + COMMANDS[::40]) | st.text())),
)
def test_a_damaged_command_is_still_judged_and_rewritten_at_most_once(command, insertions):
    for position, text in insertions:
        command = command[:position] + text + command[position:]
    once = rewritten(everything(), command)
    assert rewritten(everything(), once) == once
    assert everything().decide(bash(f"git reset --hard\n{command}")).blocked


def test_no_shuffle_of_real_arguments_raises():
    random, chosen = Random(0), everything()
    lines = [command.split() for command in COMMANDS if "\n" not in command]
    for _ in range(3000):
        program, *words = random.choice(lines)
        words += [*random.choice(lines)[:3], "''", "--", "-"]
        kept = [word for word in words if random.random() < 0.6]
        line = " ".join([program, *kept])
        assert chosen.decide(bash(f"git reset --hard\n{line}")).blocked


OVERSIZED = {
    "long": "echo " + "a" * MAX_CHARS,
    "many commands": "a;" * 100_000,
    "substitutions": "$(" * (MAX_DEPTH + 1) + "a" + ")" * (MAX_DEPTH + 1),
    "subshells": "( " * 2000 + "a" + " )" * 2000,
    "unclosed quotes": '"$(' * 1000,
    "wrappers": "sudo " * 1000 + "a",
    "doubling variable": "a=xx;" + "a=$a$a;" * 60,
    "braces": "echo " + "{a,b}" * 40,
    "xargs": f"echo {'a' * 50_000} | xargs -I x echo {'x' * 50_000}",
    "cat": f"echo {'a' * 500_000} > f; cat {'f ' * 9000}",
    "find": f"find {'a ' * 9000} {'-exec wc {} + ' * 900}",
}


@pytest.mark.parametrize("name", OVERSIZED)
def test_what_cannot_be_checked_is_refused_and_cannot_be_muted(name):
    [finding] = everything().decide(bash(OVERSIZED[name]), muted={UNCHECKED.id}).blocks
    assert finding.entry is UNCHECKED
    assert finding.detail.startswith("It ")


LARGE = {
    "document": "cat > a.js <<'E'\n" + "const a = `${b}`; // it's\n" * 30_000 + "E",
    "chain": "if a; then " + "b && " * 1000 + "c; fi",
    "script": "if a; then b c d; fi\n" * 1500,
    "loops": "for a in 1 2 3 4 5 6 7 8 9; do " * 6 + "b; " + "done; " * 6,
    "recursion": "f() { f; f; }; f",
    "bundle": "ls -" + "a" * 500_000,
}


@pytest.mark.parametrize("name", LARGE)
def test_a_large_command_is_checked_to_its_end(name):
    decision = everything().decide(bash(f"{LARGE[name]}\ngit stash clear"))
    assert [finding.entry.name for finding in decision.blocks] == ["guards/git-stash-drop"]


def test_advice_on_output_survives_an_oversized_command():
    advice = entries("heuristics/h", "text: Mind.\nwhen: {output: failed}")
    assert policy(advice).advice_for_tool(bash(OVERSIZED["long"], output="failed"))
