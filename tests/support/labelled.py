"""A set of memories with labelled prompts, and the measures of how well they are recalled."""

import json
from pathlib import Path
from statistics import mean

DATA = Path(__file__).parent.parent / "data"


class Labelled:
    """A folder with memories.jsonl (id, text, perhaps cues) and queries.jsonl (query, relevant).

    Each measure takes a function from a prompt to a list of ids, best first.
    """

    def __init__(self, folder):
        self.memories = {row["id"]: row["text"] for row in _rows(folder / "memories.jsonl")}
        self.cues = {row["id"]: row.get("cues", []) for row in _rows(folder / "memories.jsonl")}
        queries = [(row["query"], row["relevant"]) for row in _rows(folder / "queries.jsonl")]
        self.answerable = [(prompt, set(relevant)) for prompt, relevant in queries if relevant]
        self.unanswerable = [prompt for prompt, relevant in queries if not relevant]

    @property
    def cued(self):
        """Each memory as it is indexed with its cues."""
        return {id: "\n".join([text, *self.cues[id]]) for id, text in self.memories.items()}

    def found(self, ask):
        """The share of answerable prompts with a relevant memory among the first three."""
        return mean(not relevant.isdisjoint(ask(text)[:3]) for text, relevant in self.answerable)

    def reciprocal_rank(self, ask):
        return mean(
            next((1 / rank for rank, id in enumerate(ask(text), 1) if id in relevant), 0)
            for text, relevant in self.answerable
        )

    def quiet(self, ask):
        return mean(not ask(prompt) for prompt in self.unanswerable)


def _rows(file):
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
