"""Whether a resident engine stays flat: its memory, files and latency over a long working life.

python benchmarks/soak.py [--events 20000] [--commits 500]
"""

import argparse
import subprocess

import psutil
from harness import Serve, commit, machine, percentile, scratch_project, timed, write_entry

HISTORY = 1000  # commits before the engine starts, all of which a staleness note reads
MODULES = 20
STAGES = 10


def make_history(root):
    for n in range(MODULES):
        text = f"The parser{n} module caches its grammar."
        write_entry(root, f"memories/m{n}", text=text, paths=f"src/m{n}.py")
        (root / "src").mkdir(exist_ok=True)
        (root / f"src/m{n}.py").write_text("pass\n", encoding="utf-8")
    write_entry(root, "guards/no-deploy", text="Deploy in CI.", when={"command": "fly deploy"})
    commit(root)
    git = ["git", "-C", str(root)]
    branch = subprocess.check_output([*git, "symbolic-ref", "HEAD"], text=True).strip()
    stream = "".join(
        f"commit {branch}\ncommitter ELF <elf@example.invalid> {1_700_000_000 + n} +0000\ndata 0\n"
        + (f"from {branch}^0\n" if n == 0 else "")
        + f"M 100644 inline notes/{n % MODULES}\ndata {len(str(n))}\n{n}\n"
        for n in range(HISTORY)
    )
    subprocess.run([*git, "fast-import", "--quiet"], input=stream, text=True, check=True)
    subprocess.run([*git, "reset", "-q", "--hard"], check=True)


def request(number):
    """Five events make a turn, and eight turns a session."""
    turn, step = divmod(number, 5)
    module, call = turn % MODULES, {"call": f"c{turn}", "session": f"s{turn // 8}"}
    shell = {"tool": "bash", "command": f"pytest tests/test_{turn}.py", **call}
    return [
        {"event": "system", "session": call["session"]},
        {"event": "prompt", "text": f"Why is parser{module} slow?", "session": call["session"]},
        {"event": "before_tool", **shell},
        {"event": "after_tool", "exit": 0, "output": f"{turn} passed", **shell},
        {"event": "after_tool", "tool": "read", "paths": [f"src/m{module}.py"], **call},
    ][step]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--events", type=int, default=20_000)
    parser.add_argument("--commits", type=int, default=500)
    args = parser.parse_args()
    print(f"{machine()}\n\n| Events | Commits | Memory (MB) | Open files | p50 (ms) | p95 (ms) |")
    print("|---" * 6 + "|")
    with scratch_project() as root:
        make_history(root)
        with Serve(root) as serve:
            commits, times = 0, []
            for number in range(1, args.events + 1):
                if commits < number * args.commits // args.events:
                    commits += 1
                    (root / "notes/work").write_text(str(commits), encoding="utf-8")
                    commit(root)
                times.append(timed(serve.ask, **request(number)))
                if number % (args.events // STAGES) == 0:
                    files = len(psutil.Process(serve.process.pid).open_files())
                    print(
                        f"| {number:,} | {commits} | {serve.megabytes():.0f} | {files} "
                        f"| {percentile(times, 50):.1f} | {percentile(times, 95):.1f} |",
                        flush=True,
                    )
                    times = []


if __name__ == "__main__":
    main()
