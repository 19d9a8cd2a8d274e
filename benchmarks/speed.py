"""How long each hook takes through `elf serve`, beside the least that a lookup could cost.

python benchmarks/speed.py [--sizes 100 10000] [--learnings 100000]
"""

import argparse
import json
import os
import random
import re
import shutil
import sqlite3
import subprocess
import time
from itertools import count, cycle, islice
from statistics import median

import texts
from harness import (
    ELF,
    Serve,
    commit,
    machine,
    model_folder,
    percentile,
    scratch_project,
    timed,
    write_entry,
)

from elf import Engine
from elf.learning.lessons import Lessons
from elf.learning.search import index_learnings
from elf.store.journal import Journal
from elf.store.learnings import Learnings
from elf.store.stop_words import STOP_WORDS
from elf.workspace.project import Workspace

PAUSE = 1.5  # seconds between hooks that arrive as they do in real use
sessions = map(str, count())


def report(name, value):
    print(f"  {name:<58} {value}", flush=True)


def spread(times, upper=95):
    return f"p50 {median(times):.1f} ms, p{upper} {percentile(times, upper):.1f} ms"


def ask(server, prompt):
    return timed(server.ask, "prompt", session=next(sessions), text=prompt)


def make_floor(memories):
    """Gives a function that times one FTS5 BM25 query without stop words, plus one cosine scan."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as in ELF; more threads would only raise the floor
    import numpy as np
    from model2vec import StaticModel

    model = StaticModel.from_pretrained(model_folder(), force_download=False)
    matrix = np.ascontiguousarray(model.encode(memories), np.float32)
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE texts USING fts5(text, tokenize=porter)")
    db.executemany("INSERT INTO texts VALUES (?)", zip(memories))

    def look_up(prompt, vector):
        words = {word for word in re.findall(r"\w+", prompt.lower()) if word not in STOP_WORDS}
        query = " OR ".join(f'"{word}"' for word in words) or "nothing"
        sql = "SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY bm25(texts) LIMIT 20"
        db.execute(sql, (query,)).fetchall()
        np.argpartition(matrix @ vector, -20)

    return lambda prompt: timed(look_up, prompt, model.encode([prompt])[0].astype(np.float32))


def write_memories(root, memories):
    for number, text in enumerate(memories):
        paths = {"paths": [f"src/area{number % 500}/file{number}.py"]} if number % 5 == 0 else {}
        write_entry(root, f"memories/m{number}", text=text, **paths)
    write_entry(root, "rules/money", text="Store money as integer cents.")


def write_triggers(root, total):
    """Half guards and half heuristics, over commands, paths, output and prompts."""
    advice = texts.memories(total, seed=1)
    for number, program in zip(range(total), cycle(texts.PROGRAMS)):
        command = {"command": f"{program} task{number}"}
        paths = {"paths": [f"src/area{number}/**/*.sql"]}
        guard_triggers = [command, {**command, "flags": ["--force"]}, paths]
        other_triggers = [
            paths,
            {"output": rf"error E{number:04}\b"},
            {"keywords": f"topic{number}"},
        ]
        kind, choices = ("guards", guard_triggers) if number % 2 else ("heuristics", other_triggers)
        write_entry(root, f"{kind}/t{number}", text=advice[number], when=choices[number // 2 % 3])


def cold_compile(root):
    with Serve(root) as server:
        server.ask("system")
        meanwhile, until = [], time.monotonic() + 3
        server.ask("prompt", text="how does the compile get on?")
        while time.monotonic() < until:
            time.sleep(0.02)
            meanwhile.append(timed(server.ask, "before_tool", tool="bash", command="git status"))
    shutil.rmtree(Workspace.find(root).home.cache)
    whole = timed(subprocess.run, [*ELF, "search", "x"], cwd=root, check=True, capture_output=True)
    report("cold compile, with static vectors", f"{whole / 1000:.1f} s")
    report("guard answers on a cold cache", spread(meanwhile))


def cache_vectors(root, memories):
    """Time prompts that must embed their shortlists, then the quiet moments that do the rest."""
    with Serve(root) as server:
        ask(server, "does a first prompt load the models?")
        times = [ask(server, prompt) for prompt in texts.prompts(memories, 20, seed=1)]
    report("prompt, before the second stage has its vectors", spread(times))
    with Engine(Workspace.find(root), resident=True) as engine:
        report("quiet time to make them", f"{timed(list, engine.chores()) / 1000:.1f} s")


def hook_process(root, memories):
    def run(prompt):
        event = {"hook_event_name": "UserPromptSubmit", "session_id": next(sessions)}
        payload = json.dumps({**event, "cwd": str(root), "prompt": prompt}).encode()
        answer = subprocess.check_output([*ELF, "hook", "claude"], input=payload, cwd=root)
        if b"systemMessage" in answer:  # a hook that fails would be very fast
            raise RuntimeError(answer)

    times = [timed(run, prompt) for prompt in texts.prompts(memories, 15, seed=2)]
    report("a whole prompt hook process", spread(times))


def first_guard_answer(root):
    def start_and_ask():
        started = time.perf_counter()
        with Serve(root) as server:
            server.ask("before_tool", tool="bash", command="cd web && npm run build")
            return (time.perf_counter() - started) * 1000

    report(
        "first guard answer from process start",
        f"{median(start_and_ask() for _ in range(9)):.0f} ms",
    )


def prompt_times(server, memories):
    """The floor and ELF take turns, so that both meet the machine in the same state."""
    floor, prompts = make_floor(memories), texts.prompts(memories, 320)
    ask(server, "does a first prompt load the model?")
    time.sleep(PAUSE)
    least, times = [], []
    for start in range(0, 300, 30):
        least += map(floor, prompts[start : start + 30])
        times += (ask(server, prompt) for prompt in prompts[start : start + 30])
    report_beside("prompt", times, least)
    least, times = [], []
    for prompt in prompts[300:]:
        time.sleep(PAUSE / 2)
        least.append(floor(prompt))
        time.sleep(PAUSE / 2)
        times.append(ask(server, prompt))
    report_beside(f"prompt, {PAUSE} s apart", times, least)
    report(
        "long, chatty prompt", spread([ask(server, each) for each in texts.chatty(memories, 30)])
    )
    report("pasted trace", spread([ask(server, trace) for trace in texts.traces() * 3]))


def report_beside(name, times, least):
    ratio = median(times) / median(least)
    report(name, f"{spread(times)}; {ratio:.1f} times the floor of {median(least):.2f} ms")


def tool_times(server, calls, pause=0):
    rng, times, output = random.Random(2), [], "\n".join(texts.memories(30, seed=2))
    for number, command in enumerate(islice(cycle(texts.COMMANDS), calls)):
        file = rng.randrange(10_000)
        bash = {"tool": "bash", "command": command}
        edit = {"tool": "edit", "paths": [f"src/area{file % 500}/file{file}.py"]}
        call = {
            "call": str(number),
            "session": str(number // 50),
            **(edit if number % 3 == 0 else bash),
        }
        time.sleep(pause)
        times.append(timed(server.ask, "before_tool", **call))
        time.sleep(pause)
        times.append(timed(server.ask, "after_tool", **call, exit=0, output=output))
    return times


def after_an_edit(server, root):
    def edit_and_ask(name, number, keys, event, **fields):
        write_entry(root, name, text=f"The quokka{number} flag is new.", **keys)
        time.sleep(0.3 * (number % 2))
        return timed(server.ask, event, session=next(sessions), **fields)

    guard = ("before_tool", {"tool": "bash", "command": "fly deploy"})
    cases = {
        "guard edited": lambda n: ("guards/t1", {"when": {"command": "fly deploy"}}, *guard),
        "memory added": lambda n: (
            f"memories/new{n}",
            {},
            "prompt",
            {"text": f"what is quokka{n}?"},
        ),
        "memory edited": lambda n: (
            "memories/new0",
            {},
            "prompt",
            {"text": "what is the quokka flag?"},
        ),
    }
    for label, case in cases.items():
        times = []
        for number in range(10):
            name, keys, event, fields = case(number)
            times.append(edit_and_ask(name, number, keys, event, **fields))
        report(
            f"next hook, one {label}",
            f"p50 {median(times[1:]):.0f} ms, max {max(times[1:]):.0f} ms",
        )


def measure_store(size, largest):
    print(f"{size:,} memories")
    memories = texts.memories(size)
    with scratch_project(model_folder()) as root:
        write_memories(root, memories)
        write_triggers(root, 200)
        commit(root)
        cold_compile(root)
        cache_vectors(root, memories)
        first_guard_answer(root)
        hook_process(root, memories)
        with Serve(root) as server:
            prompt_times(server, memories)
            report("resident memory after prompts", f"{server.megabytes():.0f} MB")
            report("tool events, 200 guards and heuristics", spread(tool_times(server, 1000), 99))
            if largest:
                apart = tool_times(server, 15, PAUSE)
                report(
                    f"the same, {PAUSE} s apart",
                    f"p50 {median(apart):.1f} ms, max {max(apart):.1f} ms",
                )
                after_an_edit(server, root)
                write_triggers(root, 1000)
                tool_times(server, 1, PAUSE)
                report(
                    "tool events, 1,000 guards and heuristics", spread(tool_times(server, 1000), 99)
                )
            report("resident memory", f"{server.megabytes():.0f} MB")


def measure_learnings(size):
    print(f"{size:,} private learnings")
    errors = texts.memories(size)
    with scratch_project(model_folder()) as root:
        workspace = Workspace.find(root)
        journal = Journal(workspace.home.journal)
        learnings = Learnings(journal, workspace.key)
        with journal.transaction():
            for number, (program, error) in enumerate(zip(cycle(texts.PROGRAMS), errors)):
                Lessons(learnings, "benchmark").failure(f"{program} task{number}", error, 1)
        index_learnings(learnings)
        journal.close()
        subprocess.run([*ELF, "search", "x"], cwd=root, check=True, capture_output=True)
        with Serve(root) as server:
            prompt_times(server, errors)
            report("tool events", spread(tool_times(server, 1000), 99))
            report("resident memory", f"{server.megabytes():.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sizes", type=int, nargs="*", default=[100, 10_000])
    parser.add_argument("--learnings", type=int, help="also measure this many private failures")
    arguments = parser.parse_args()
    print(machine())
    for size in arguments.sizes:
        measure_store(size, largest=size == max(arguments.sizes))
    if arguments.learnings:
        measure_learnings(arguments.learnings)


if __name__ == "__main__":
    main()
