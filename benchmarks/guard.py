"""ELF's guard beside cc-safety-net: what each blocks, and how long each takes.

python benchmarks/guard.py [--rounds 5] [--processes 40]

The commands are data. Both tools only analyse them.
"""

import argparse
import json
import os
import shutil
import subprocess
from statistics import median
from typing import NamedTuple

from harness import CHECKOUT, ELF, Serve, commit, machine, percentile, scratch_project, timed

PEER_VERSION = "2.4.5"
PEER_FOLDER = CHECKOUT / ".tools/cc-safety-net"
PEER = PEER_FOLDER / "node_modules/cc-safety-net"
CORPORA = ("guard.jsonl", "guard-fresh.jsonl")


class Hook(NamedTuple):
    argv: list
    event: str = "PreToolUse"
    tool: str = "Bash"
    response: object = None  # for an event that follows the call


PEER_HOOK = Hook(["node", PEER / "dist/bin/cc-safety-net.js", "hook", "--coding-cli"])
HOOKS = (
    Hook([*ELF, "hook", "claude"]),
    Hook([*ELF, "hook", "codex"]),
    Hook([*ELF, "hook", "gemini"], "BeforeTool", "run_shell_command"),
    Hook([*ELF, "hook", "claude"], "PostToolUse", response={"stdout": "done", "stderr": ""}),
)

# Reads a list of commands, and prints a verdict and a time for each.
PEER_IN_PROCESS = """
import { readFileSync } from "node:fs";
const { checkCommand } = await import(process.argv[1]);
const results = JSON.parse(readFileSync(0, "utf8")).map((command) => {
  const started = performance.now();
  const { kind } = checkCommand({ command, cwd: process.cwd() });
  return [kind === "deny", performance.now() - started];
});
console.log(JSON.stringify(results));
"""


def install_peer():
    if not PEER.exists():
        npm = [shutil.which("npm"), "install", "--silent", "--no-audit", "--no-fund"]
        PEER_FOLDER.mkdir(parents=True, exist_ok=True)
        subprocess.run([*npm, "--prefix", PEER_FOLDER, f"cc-safety-net@{PEER_VERSION}"], check=True)


def read_corpus(name):
    lines = (CHECKOUT / "tests/data" / name).read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def sample(expect, count):
    commands = [case["command"] for case in read_corpus(CORPORA[0]) if case["expect"] == expect]
    return commands[:: max(1, len(commands) // count)][:count]


def run(argv, root, payload):
    given = json.dumps(payload).encode()
    return subprocess.run(argv, cwd=root, input=given, capture_output=True, check=True).stdout


def ask_peer(root, commands):
    api = (PEER / "dist/api.js").as_uri()
    argv = ["node", "--input-type=module", "--eval", PEER_IN_PROCESS, api]
    return json.loads(run(argv, root, commands))


def ask_elf(root, commands):
    results = []
    with Serve(root) as server:

        def is_blocked(call, command):
            reply = server.ask("before_tool", call=str(call), tool="bash", command=command)
            results.append(reply["decision"] == "block")

        times = [timed(is_blocked, *numbered) for numbered in enumerate(commands)]
    return list(zip(results, times, strict=True))


def report_verdicts(root):
    print("| Corpus | Tool | Blocked | Wrongly blocked |\n|---|---|---|---|")
    for name in CORPORA:
        cases = read_corpus(name)
        for tool, ask in (("ELF", ask_elf), ("cc-safety-net", ask_peer)):
            results = ask(root, [case["command"] for case in cases])
            blocked = {"block": [], "allow": []}
            for case, (is_blocked, _) in zip(cases, results, strict=True):
                blocked[case["expect"]].append(is_blocked)
            shares = " | ".join(f"{sum(each)}/{len(each)}" for each in blocked.values())
            print(f"| {name} | {tool} | {shares} |")


def running_times(root, commands, rounds):
    """The tools take turns, and the first pass of each process only warms it up."""
    times = {ask_elf: [], ask_peer: []}
    for _ in range(rounds):
        for ask, taken in times.items():
            taken += [time for _, time in ask(root, commands * 2)[len(commands) :]]
    return times.values()


def payload(root, hook, command):
    return {
        "hook_event_name": hook.event,
        "session_id": "benchmark",
        "cwd": str(root),
        "tool_name": hook.tool,
        "tool_input": {"command": command},
        **({"tool_response": hook.response} if hook.response else {}),
    }


def report_processes(root, hooks, commands, label, target):
    *ours, theirs = process_times(root, [*hooks, PEER_HOOK], commands)
    for hook, times in zip(hooks, ours, strict=True):
        report_times(f"`elf hook {hook.argv[-1]}`, {hook.event}, {label}", (times, theirs), target)


def process_times(root, hooks, commands):
    """The hooks take turns at every command."""
    for hook in hooks:  # a hook that fails to start would be very fast
        answer = run(hook.argv, root, payload(root, hook, "git reset --hard"))
        if b"ELF skipped" in answer or not (hook.response or b'"deny"' in answer):
            raise RuntimeError(f"{hook} answers {answer}.")
    rows = [[timed(run, h.argv, root, payload(root, h, each)) for h in hooks] for each in commands]
    return zip(*rows, strict=True)


def report_times(what, times, target):
    ours, theirs = times
    cells = (f"{median(each):.2f} / {percentile(each, 95):.2f}" for each in (ours, theirs))
    print(f"| {what} | {' | '.join(cells)} | {median(ours) / median(theirs):.2f} | {target} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--processes", type=int, default=40)
    options = parser.parse_args()
    install_peer()
    commands = [case["command"] for case in read_corpus(CORPORA[0])]
    print(f"{machine()}; cc-safety-net {PEER_VERSION}, standard preset\n")
    with scratch_project() as root:
        # The peer reads its settings from, and writes its log to, the home folder.
        (root.parent / "user").mkdir()
        os.environ.update(HOME=str(root.parent / "user"), USERPROFILE=str(root.parent / "user"))
        for name in [name for name in os.environ if name.startswith(("ELF_HOME", "XDG_"))]:
            del os.environ[name]  # ELF too finds its folders there, as it does for most people
        shutil.copytree(CHECKOUT / "examples", root, dirs_exist_ok=True)
        commit(root)
        report_verdicts(root)
        print("\n| ms, p50 / p95 | ELF | cc-safety-net | Ratio of p50 | Target |")
        print("|---|---|---|---|---|")
        running = running_times(root, commands, options.rounds)
        report_times("`elf serve`, against its check in process", running, "0.33")
        report_processes(root, HOOKS, sample("allow", options.processes), "ordinary commands", "1")
        blocked = sample("block", options.processes)
        report_processes(root, HOOKS[:1], blocked, "blocked commands", "none")


if __name__ == "__main__":
    main()
