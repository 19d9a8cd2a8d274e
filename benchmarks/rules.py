"""How long guards on content and state take: a large write, a call that none matches, a finish.

python benchmarks/rules.py [--guards 200] [--files 20000] [--rounds 200] [--baseline b6975e5]

Times are of whole requests to a running `elf serve`. The baseline revision knows none of these
keys, so it gets as many guards with the same commands and paths alone.
"""

import argparse
import os
import subprocess
import sysconfig
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from unittest.mock import patch

from harness import (
    CHECKOUT,
    Serve,
    commit,
    machine,
    percentile,
    scratch_project,
    timed,
    write_entry,
)

# Most occur in the file that is written, so their matches must be counted on both sides.
COMMON = [r"^\s*print\(", r"except:", r"\bassert\b", r"TODO|XXX", r"\bimport \w+", r"\blambda\b"]
UNMATCHED = {
    "command": {"tool": "bash", "command": "git status --short && ls -la src"},
    "read": {"tool": "read", "paths": ["README.md"]},
}


def trigger(number):
    """Three in five guards are on content, and all of those watch the file that is written."""
    regex = COMMON[number] if number < len(COMMON) else rf"\blegacy_{number}\.\w+\("
    if number % 5 < 3 or number < len(COMMON):
        key = "removes" if number % 5 == 2 else "adds"
        return {"when": {"paths": "*.py", key: regex}, "unless": {"paths": "scripts/**"}}
    when = {"changed": f"src/part{number}/**"}
    if number % 5 == 3:
        return {"when": {"command": "git push", **when}, "unless": {"passed": f"make t{number}"}}
    return {"when": when, "unless": {"changed": f"docs/part{number}.md"}}


def write_guards(root, count, *, is_baseline=False):
    for number in range(count):
        keys = trigger(number)
        if is_baseline:
            when = keys["when"]
            known = {key: when[key] for key in ("command", "paths") if key in when}
            keys = {"when": known or {"paths": when["changed"]}}
        write_entry(root, f"guards/g{number}", text=f"Rule {number}.", **keys)


def baseline_server(root, revision, count):
    """Start the older ELF on a project and a home of its own."""
    source, project = root.parent / "baseline", root.parent / "baseline-project"
    source.mkdir()
    archive = subprocess.check_output(["git", "-C", CHECKOUT, "archive", revision])
    subprocess.run(["tar", "-x", "-C", source], input=archive, check=True)
    subprocess.run(["git", "init", "-q", project], check=True)
    write_guards(project, count, is_baseline=True)
    commit(project)
    with patch.dict(os.environ, PYTHONPATH=str(source), ELF_HOME=str(root.parent / "old-home")):
        return Serve(project)


def expect(reply, decision):
    if reply["decision"] != decision:  # an engine that judged nothing would be very fast
        raise RuntimeError(f"Expected {decision}: {reply}")


def write_times(server, root, rounds, added, decision):
    text = (Path(sysconfig.get_path("stdlib")) / "_pydecimal.py").read_text("utf-8")[:100_000]
    (root / "src/large.py").write_text(text, encoding="utf-8")

    def write(number):
        edits = [{"path": "src/large.py", "content": f"# {number}\n{text}\n{added}\n"}]
        expect(server.ask("before_tool", call=str(number), tool="write", edits=edits), decision)

    times = [timed(write, number) for number in range(rounds + 1)][1:]
    (root / "src/large.py").unlink()
    return times


def unmatched_times(servers, rounds, fields):
    """The servers take turns."""

    def call(server, number):
        expect(server.ask("before_tool", call=str(number), **fields), "allow")

    pairs = [[timed(call, server, number) for server in servers] for number in range(rounds + 1)]
    return zip(*pairs[1:], strict=True)


def finish_times(server, root, rounds):
    """Each turn changes ten files, and one of them breaks a guard."""
    times = []
    for turn in range(rounds + 1):
        server.ask("prompt", text=f"Make change {turn}")
        server.ask("before_tool", call=f"turn{turn}", tool="bash", command="./codemod")
        for number in range(10):
            with (root / f"src/part{5 * number}/f0.py").open("a", encoding="utf-8") as file:
                file.write(f"x = {turn}\n" if number else f"print({turn})\n")
        times.append(timed(lambda: expect(server.ask("finish"), "block")))
    return times[1:]


def report(what, times, target):
    print(f"| {what} | {median(times):.2f} | {percentile(times, 95):.2f} | {target} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--guards", type=int, default=200)
    parser.add_argument("--files", type=int, default=20_000)
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--baseline", default="b6975e5")
    options = parser.parse_args()
    print(f"{machine()}; {options.guards} guards, {options.files:,} files\n")
    print("| ms | p50 | p95 | Target for p50 |\n|---|---|---|---|")
    with scratch_project() as root, ExitStack() as stack:
        for number in range(options.files):
            path = root / f"src/part{number % 200}/f{number // 200}.py"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"value = {number}\n", encoding="utf-8")
        write_guards(root, options.guards)
        commit(root)
        server = stack.enter_context(Serve(root))
        baseline = stack.enter_context(baseline_server(root, options.baseline, options.guards))
        server.ask("hello", host="benchmark", capabilities=["ask", "finish"])
        for each in (server, baseline):
            each.ask("prompt", text="Begin")
        for name, fields in UNMATCHED.items():
            now, before = unmatched_times([server, baseline], options.rounds, fields)
            report(f"A {name} that no guard matches", now, "the next row")
            report(f"The same at {options.baseline}", before, "")
        for name, added, decision in (("allowed", "", "allow"), ("blocked", "print(1)", "block")):
            times = write_times(server, root, options.rounds, added, decision)
            report(f"A 100 kB write, {name}", times, 10)
        report("A finish", finish_times(server, root, max(2, options.rounds // 10)), 300)


if __name__ == "__main__":
    main()
