"""Judge recorded tidy-ups on real files, made once during the session and once before it.

python benchmarks/losses.py FOLDER [--verbose] [--no-timings]

FOLDER holds a NAME.jsonl.gz of protocol events for each project, whose root is /home/user/project,
and a blocks.jsonl that gives the `kind` of each `call` that a `project` had blocked. This takes
the kinds `own edit` and `own scratch folder`. The commands are data: none is run.

The recordings have no files, so each is built from the command: a committed file with an edit for
what git would restore, and an untracked file or folder for what would be deleted.
"""

import argparse
import gzip
import json
import os
import re
import statistics
import time
from collections import defaultdict
from pathlib import Path

from harness import Serve, commit, machine, scratch_project, timed

from elf.runtime.engine import Engine
from elf.shell.analysis import analyse
from elf.workspace.project import Workspace

RECORDED_ROOT = "/home/user/project"
KINDS = ("own edit", "own scratch folder")
TARGETS = {"during": "at most 5%", "before": "at least 97%"}


def labelled_calls(folder):
    kinds = defaultdict(dict)
    for label in map(json.loads, (folder / "blocks.jsonl").read_text("utf-8").splitlines()):
        if label["kind"] in KINDS:
            kinds[label["project"]][label["call"]] = label["kind"]
    for project, calls in kinds.items():
        with gzip.open(folder / f"{project}.jsonl.gz", "rt", encoding="utf-8") as lines:
            for event in map(json.loads, lines):
                if event["event"] == "before_tool" and event.get("call") in calls:
                    yield calls[event["call"]], event


def files_of(line, root, cwd):
    """Return the committed files that a line restores, and the untracked ones that it deletes."""
    edited, untracked = set(), set()
    for command in analyse(line, str(root), cwd):
        names = command.operands()
        if command.program == "git" and names[:1] in (["checkout"], ["restore"], ["reset"]):
            files, names = edited, [name for name in names[1:] if name != "HEAD"] or ["."]
        elif command.program == "git" and names[:1] == ["clean"]:
            files, names = untracked, names[1:] or ["."]
        elif command.program == "rm":
            files = untracked
        else:
            continue
        for name in names:
            path = Path(os.path.normpath(Path(command.directory, re.sub(r"[*?]", "x", name))))
            may_be_folder = command.program == "git" or command.has("-r", "-R", "--recursive")
            if path.is_relative_to(root):
                is_folder = may_be_folder and not path.suffix
                files.add(
                    path / ("module.py" if files is edited else "new.py") if is_folder else path
                )
    return edited, untracked - edited


def write(paths, text):
    for path in sorted(paths, reverse=True):  # so that a folder wins over a file of its name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.is_dir():
            path.write_text(text, encoding="utf-8")


def judge(event):
    """Yield when the files were changed, the reply and its milliseconds, for both orders."""
    with scratch_project() as root:
        line = event["command"].replace(RECORDED_ROOT, str(root))
        cwd = event.get("cwd", RECORDED_ROOT).replace(RECORDED_ROOT, str(root))
        edited, untracked = files_of(line, root, cwd)
        write({root / "README.md", *edited}, "committed\n")
        commit(root)
        with Engine(Workspace.find(root), resident=True) as engine:
            engine.handle({"event": "prompt", "session": "during", "text": "Fix it"})
            engine.handle({"event": "before_tool", "session": "during", "tool": "edit"})
            write(edited | untracked, "changed\n")
            engine.handle({"event": "prompt", "session": "before", "text": "Fix it"})
            call = {"event": "before_tool", "tool": "bash", "command": line, "cwd": cwd}
            for order in TARGETS:
                started = time.perf_counter()
                reply = engine.handle({**call, "session": order})
                yield order, reply, (time.perf_counter() - started) * 1000


def prompt_times(files):
    """Return a prompt's milliseconds at p50: as a subagent's, with no survey, and as a person's."""
    with scratch_project() as root, Serve(root) as server:
        write({root / f"src/{number % 100}/{number}.py" for number in range(files)}, "committed\n")
        commit(root)
        times = {"parent": [], "": []}
        for _ in range(30):
            for parent, found in times.items():
                fields = {"session": f"of {parent}", "parent": parent}
                found.append(timed(server.ask, "prompt", text="Fix the bug", **fields))
                server.ask("before_tool", tool="read", **fields)  # which waits for the survey
        return [statistics.median(found) for found in times.values()]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--verbose", action="store_true", help="Print each wrong answer.")
    parser.add_argument("--no-timings", action="store_true", help="Do not time prompts.")
    options = parser.parse_args()
    blocked, times = defaultdict(list), []
    for kind, event in labelled_calls(options.folder):
        for order, reply, milliseconds in judge(event):
            is_blocked = reply["decision"] == "block"
            for group in (kind, "both"):
                blocked[order, group].append(is_blocked)
            times += [milliseconds] if order == "before" else []  # by then the engine is warm
            if options.verbose and is_blocked != (order == "before"):
                print(f"{order}: {event['command']}\n{reply.get('reason', '')}\n")
    print("| Files changed | Kind | Blocked | Target |\n|---|---|---|---|")
    for (order, kind), found in sorted(blocked.items(), key=lambda row: row[0][1] == "both"):
        share = f"{sum(found)} of {len(found)} ({sum(found) / len(found):.1%})"
        print(f"| {order} the session | {kind} | {share} | {TARGETS[order]} |")
    for files in () if options.no_timings else (200, 20_000):
        without, surveyed = prompt_times(files)
        print(
            f"\nWith {files:,} files a prompt took {surveyed:.1f} ms, or {without:.1f} unsurveyed."
        )
    if times:
        print(f"\nA block took {statistics.median(times):.0f} ms at p50, on {machine()}.")


if __name__ == "__main__":
    main()
