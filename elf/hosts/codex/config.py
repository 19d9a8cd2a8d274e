"""Where Codex's files are, and the commands that its rules restrict."""

import ast
import os
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from elf.hosts.base import read_as_host

FOLDER = ".codex"


def own_folder() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / FOLDER)


def restricted_commands(root: Path) -> list[str]:
    """Return globs for the commands that a `prefix_rule` forbids or asks about."""
    folders = [own_folder(), *(folder / FOLDER for folder in (root, *root.parents))]
    files = {file for folder in folders for file in (folder / "rules").glob("*.rules")}
    try:
        return [glob for file in sorted(files) for glob in _restricted_in(read_as_host(file))]
    except (SyntaxError, ValueError, LookupError, TypeError):
        return ["*"]  # a rule that is computed could be about any command


def _restricted_in(source: str) -> Iterator[str]:
    """Read a rules file without running it. Its language, Starlark, has Python's syntax."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Call(func=ast.Name(id="prefix_rule")):
                given: dict[str | None, ast.expr]
                given = dict(zip(("pattern", "decision"), node.args, strict=False))
                given |= {keyword.arg: keyword.value for keyword in node.keywords}
                if "decision" in given and ast.literal_eval(given["decision"]) != "allow":
                    pattern = ast.literal_eval(given["pattern"])
                    choices = ([word] if isinstance(word, str) else word for word in pattern)
                    yield from (" ".join([*words, "*"]) for words in product(*choices))
