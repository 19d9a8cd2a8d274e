"""How often the right memory is found and injected, and how often nothing is when nothing applies.

ELF's engine is asked, with each memory in a YAML file. Beside it run two baselines, each given the
threshold that does best on the very prompts that measure it, which flatters them.

    python benchmarks/recall.py [--sessions FOLDER] [--only NAME...] [FOLDER...]

A folder holds memories.jsonl (id, text, perhaps cues) and queries.jsonl (query, relevant). The sets
in tests/data are measured too. `--sessions` names a folder of recorded events (*.jsonl.gz) from
other projects, to whose prompts nothing in any set should apply.
"""

import argparse
import gzip
import json
import re
import sqlite3
import sys
from functools import cache
from itertools import count
from pathlib import Path
from statistics import mean

from harness import CHECKOUT, machine, model_folder, scratch_project, write_entry
from model2vec import StaticModel

sys.path.insert(0, str(CHECKOUT))
from elf import Engine
from elf.recall.reranker import Reranker
from elf.store.stop_words import STOP_WORDS
from elf.workspace.project import Workspace
from tests.support.labelled import DATA, Labelled

DEPTH = 10
LONG = 200  # characters of a prompt
METHODS = {
    "two stages": {},
    "static": {"rerank": False},
    "keywords only": {"model": "none"},
}


def measure(labelled, search, inject):
    search, inject = cache(search), cache(inject)
    return (
        labelled.found(search),
        labelled.reciprocal_rank(search),
        labelled.found(inject),
        labelled.quiet(inject),
    )


def measure_elf(labelled, model, options, cues, recorded):
    with scratch_project(options.get("model", model)) as root:
        for id, text in labelled.memories.items():
            write_entry(root, f"memories/{id}", text=text, cues=labelled.cues[id] if cues else [])
        with Engine(Workspace.find(root), {**options, "capture": False}) as engine:
            sessions = map(str, count())  # a session is sent each memory only once

            def ask(event, **fields):
                reply = engine.handle({"event": event, "session": next(sessions), **fields})
                if "notices" in reply:  # such as a missing second stage
                    raise RuntimeError(reply["notices"])
                return [item["id"].removeprefix("memories/") for item in reply["items"]]

            figures = measure(
                labelled,
                lambda query: ask("search", query=query, limit=DEPTH),
                lambda prompt: ask("prompt", text=prompt),
            )
            silent = {prompt: not ask("prompt", text=prompt) for prompt in recorded}
    if not recorded:
        return figures
    return *figures, mean(silent.values()), mean(v for k, v in silent.items() if len(k) >= LONG)


def recorded_prompts(folder):
    """The distinct prompts that are long enough for recall to look at."""
    prompts = set()
    for file in folder.glob("*.jsonl.gz"):
        with gzip.open(file) as lines:
            prompts |= {e["text"] for e in map(json.loads, lines) if e["event"] == "prompt"}
    return sorted(prompt for prompt in prompts if len(prompt.strip()) >= 12)


def measure_baseline(labelled, rank):
    """`rank` gives a query's best (id, score) pairs."""
    rank = cache(rank)

    def with_threshold(threshold):
        return measure(
            labelled,
            lambda query: [id for id, _ in rank(query)],
            lambda prompt: [id for id, score in rank(prompt) if score > threshold],
        )

    thresholds = {0, *(score for prompt in labelled.unanswerable for _, score in rank(prompt)[:1])}
    return max(map(with_threshold, sorted(thresholds)), key=lambda found: found[2] + found[3])


def bm25(memories):
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE f USING fts5(id UNINDEXED, text, tokenize=porter)")
    database.executemany("INSERT INTO f VALUES (?, ?)", memories.items())

    def rank(query):
        words = sorted(set(re.findall(r"[^\W_]+", query.lower())) - STOP_WORDS)
        match = " OR ".join(f'"{word}"' for word in words) or '""'
        sql = "SELECT id, -rank FROM f(?) ORDER BY rank LIMIT ?"
        return database.execute(sql, (match, DEPTH)).fetchall()

    return rank


def cosine(memories, folder):
    model = StaticModel.from_pretrained(folder, normalize=True, force_download=False)
    vectors = model.encode(list(memories.values()))

    def rank(query):
        scored = zip(memories, vectors @ model.encode(query), strict=True)
        return sorted(scored, key=lambda pair: -pair[1])[:DEPTH]

    return rank


def results(labelled, model, recorded):
    for cues in (True, False) if any(labelled.cues.values()) else (False,):
        for method, options in METHODS.items():
            name = f"ELF, {method}{', with cues' * cues}"
            yield name, measure_elf(labelled, model, options, cues, recorded)
    yield "FTS5 BM25", measure_baseline(labelled, bm25(labelled.memories))
    yield "model2vec cosine", measure_baseline(labelled, cosine(labelled.memories, model))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="*", type=Path, help="more labelled sets")
    parser.add_argument("--model", help="a model2vec folder (default: the one the tests use)")
    parser.add_argument("--sessions", type=Path, help="a folder of recorded sessions")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="measure only these sets")
    arguments = parser.parse_args()
    model = str(Path(arguments.model or model_folder()).resolve())
    recorded = recorded_prompts(arguments.sessions) if arguments.sessions else []
    Reranker.embed = cache(Reranker.embed)  # every set meets the same recorded prompts
    print(f"{machine()}; model {Path(model).name}; {len(recorded)} recorded prompts\n")
    print("| Set | Method | Recall@3 | MRR@10 | Hit | Quiet | Real | Real, long |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    for folder in (*sorted(DATA.glob("recall*")), *arguments.folders):
        if not arguments.only or folder.name in arguments.only:
            for method, figures in results(Labelled(folder), model, recorded):
                cells = (f"{each:.3f} |" for each in figures)
                print(f"| {folder.name} | {method} |", *cells, flush=True)


if __name__ == "__main__":
    main()
