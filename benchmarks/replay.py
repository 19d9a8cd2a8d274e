"""Play recorded sessions through `elf serve`, and report what learning said and drafted.

python benchmarks/replay.py FOLDER [--only NAME] [--in-process] [--no-guards] [--transcript FILE]

FOLDER holds a NAME.jsonl.gz of protocol events for each project, whose root is /home/user/project.
Each line of its repeats.jsonl names a `project` and a `call` that repeats a solved failure, a regex
that a `right` hint matches, and whether the command alone made the failure `predictable`.
The commands are data: none is run.
"""

import argparse
import gzip
import json
import re
from collections import Counter, defaultdict
from contextlib import closing, contextmanager
from pathlib import Path

from harness import Serve, model_folder, scratch_project

from elf.review.accept import Review, draft_json
from elf.runtime.engine import Engine
from elf.store.journal import Journal
from elf.workspace.project import Workspace

RECORDED_ROOT = "/home/user/project"
COLUMNS = (
    "Recording",
    "Sessions",
    "Later prompts with an injection",
    "Characters a session",
    "Hints",
    "Repeats told by their result",
    "Predictable ones told before the call",
    "Drafts",
)


@contextmanager
def engine_at(root, in_process):
    """Yield a function that answers a request."""
    if in_process:
        with Engine(Workspace.find(root), resident=True) as engine:
            yield engine.handle
    else:
        with Serve(root) as server:
            yield lambda request: server.ask(**request)


def requests(file, root):
    with gzip.open(file, "rt", encoding="utf-8") as lines:
        for line in lines:
            request = json.loads(line.replace(RECORDED_ROOT, root.as_posix()))
            request.pop("ts", None)
            if request.pop("background", False):
                request.pop("exit", None)  # as the hosts send it
            yield request


def play(events, ask, repeats, transcript):
    """Return the counts of one recording, and add what ELF said to `transcript`."""
    counts, told, prompted = Counter(), defaultdict(str), set()
    for request in events:
        event, session = request["event"], request["session"]
        reply, before = ask(request), told[session]
        said = reply.get("context", "")
        told[session] = "" if event == "compacted" else before + said
        counts["characters"] += len(said)
        if said or reply.get("notices"):
            transcript.append({"request": request, "reply": reply})
        if event == "prompt":
            counts["later prompts"] += session in prompted
            counts["injected"] += session in prompted and bool(said)
            prompted.add(session)
        elif event == "after_tool":
            counts["hints"] += any(item["kind"] == "fix" for item in reply["items"])
            if repeat := repeats.get(request.get("call")):
                is_told = bool(re.search(repeat["right"], before + said))
                counts["repeats"] += 1
                counts["told"] += is_told
                counts["predictable"] += repeat["predictable"]
                counts["warned"] += repeat["predictable"] and bool(
                    re.search(repeat["right"], before)
                )
                if not is_told:
                    transcript.append({"request": request, "missed": repeat})
    counts["sessions"] = len(told)
    return counts


def replay(file, labels, options, transcript):
    name = file.name.partition(".")[0]
    repeats = {each["call"]: each for each in labels if each["project"] == name}
    with scratch_project("none" if options.in_process else model_folder()) as root:
        events = requests(file, root)
        if options.no_guards:
            events = (each for each in events if each["event"] != "before_tool")
        with engine_at(root, options.in_process) as ask:
            counts = play(events, ask, repeats, transcript)
        workspace = Workspace.find(root)
        with closing(Journal(workspace.home.journal)) as journal:
            drafts = Review(workspace, journal).drafts()
    transcript += [{"draft": draft_json(draft)} for draft in drafts]
    counts["drafts"] = len(drafts)
    return name, counts


def row(name, counts):
    def share(part, whole):
        percent = f" ({counts[part] / counts[whole]:.1%})" if counts[whole] else ""
        return f"{counts[part]} of {counts[whole]}{percent}"

    cells = (
        name,
        counts["sessions"],
        share("injected", "later prompts"),
        round(counts["characters"] / max(counts["sessions"], 1)),
        counts["hints"],
        share("told", "repeats"),
        share("warned", "predictable"),
        counts["drafts"],
    )
    return f"| {' | '.join(map(str, cells))} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", action="append", metavar="NAME", help="play just this recording")
    parser.add_argument("--in-process", action="store_true", help="no server, no embedding model")
    parser.add_argument("--no-guards", action="store_true", help="leave out `before_tool`")
    parser.add_argument("--transcript", type=Path, help="write injections, misses and drafts here")
    options = parser.parse_args()
    files = sorted(options.folder.glob("*.jsonl.gz"))
    files = [file for file in files if not options.only or file.name.split(".")[0] in options.only]
    if not files:
        parser.error(f"{options.folder} has no such recording.")
    labelled = options.folder / "repeats.jsonl"
    lines = labelled.read_text(encoding="utf-8").splitlines() if labelled.exists() else []
    labels, total, transcript = list(map(json.loads, lines)), Counter(), []
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    for file in files:
        name, counts = replay(file, labels, options, transcript)
        total += counts
        print(row(name, counts), flush=True)
    print(row("All", total))
    if options.transcript:
        text = "".join(f"{json.dumps(each)}\n" for each in transcript)
        options.transcript.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
