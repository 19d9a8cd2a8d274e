"""Parse `@file` includes, as Claude Code and Cursor read them."""

import os
import re
from pathlib import Path

MAX_DEPTH = 5  # Claude Code's own limit

_WHOLE_LINE = r"\s*(?:[-*+]\s+)?@((?:\\ |\S)+)\s*"
_IN_TEXT = r"`[^`]*`|(?<!\S)@((?:\\ |\S)+?\.(?:mdc?|markdown|txt))(?=[\s.,;:)]|$)"


def sole_include(line: str) -> str | None:
    """Return the included name if the line is nothing but an include."""
    found = re.fullmatch(_WHOLE_LINE, line)
    return found[1].replace("\\ ", " ") if found else None


def includes_in(line: str) -> list[str]:
    """Return the names of the documents that a line includes, also in mid-sentence."""
    if "@" not in line:
        return []
    if name := sole_include(line):
        return [name]
    return [name.replace("\\ ", " ") for name in re.findall(_IN_TEXT, line) if name]


def locate(name: str, including: Path, root: Path) -> Path | None:
    """Return the included file, which may lie outside `root`, or None."""
    name = os.path.expanduser(name)
    candidates = (os.path.normpath(folder / name) for folder in (including.parent, root))
    return next((Path(path) for path in candidates if os.path.isfile(path)), None)
