"""Varied, realistic text for large stores, taken from this Python's own docstrings and comments."""

import ast
import json
import random
import re
import sysconfig
import warnings
from functools import cache
from pathlib import Path

from harness import CHECKOUT

PROGRAMS = ["make", "cargo", "go", "npm", "uv", "helm", "gh", "rake", "mvn", "fly", "bazel", "just"]
COMMANDS = [
    "git status --short",
    "git diff --stat HEAD~1 | tail -20",
    "cd web && npm run build 2>&1 | tail -30",
    "uv run pytest tests/api -x -q",
    "grep -rn 'def handle' src | head",
    "rm -rf node_modules dist && npm ci",
    'for f in src/*.py; do wc -l "$f"; done',
    "docker compose up -d db && make migrate",
    "git add -A && git commit -m 'Handle an empty cart'",
    "cargo test --workspace -- --nocapture",
]


@cache
def sentences():
    found = set()
    for path in sorted(Path(sysconfig.get_path("stdlib")).rglob("*.py")):
        if "site-packages" in path.parts:
            continue
        try:
            source = path.read_text(encoding="utf-8")
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(source)
        except (SyntaxError, ValueError):
            continue
        owners = (n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef | ast.ClassDef))
        comments = re.findall(r"(?:^[ \t]*#.*\n)+", source, re.M)
        for text in (*filter(None, map(ast.get_docstring, owners)), *comments):
            flat = " ".join(text.replace("#", " ").split())
            found.update(s for s in re.split(r"(?<=\.) ", flat) if _is_prose(s))
    return sorted(found)


def _is_prose(sentence):
    return 40 < len(sentence) < 200 and re.fullmatch(r"[A-Z][\w ,'()/.-]+\.", sentence, re.A)


def memories(count, seed=0):
    """Distinct texts of one or two sentences."""
    rng, texts = random.Random(seed), {}
    while len(texts) < count:
        texts[" ".join(rng.sample(sentences(), rng.choice((1, 2))))] = None
    return list(texts)


def prompts(texts, count, seed=0):
    """Half are the recall set's short prompts, and half ask about one of `texts`."""
    rng = random.Random(seed)
    generic = [row["query"] for row in _queries() if row["kind"] != "long"]
    about = (" ".join(rng.choice(texts).split()[1:9]) for _ in range(count))
    return [rng.choice(generic) if n % 2 else f"how do I {words}?" for n, words in enumerate(about)]


def chatty(texts, count, seed=0):
    """Prompts of six of `texts`, which are some 200 tokens."""
    rng = random.Random(seed)
    return [" ".join(rng.sample(texts, 6)) for _ in range(count)]


def traces():
    return [row["query"] for row in _queries() if row["kind"] == "long"]


def _queries():
    lines = (CHECKOUT / "tests/data/recall/queries.jsonl").read_text(encoding="utf-8").splitlines()
    return list(map(json.loads, lines))
