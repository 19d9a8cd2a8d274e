"""Read the notes that Claude Code keeps for itself. They are one person's, and stay private."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from elf.exchange.markdown import parts
from elf.exchange.markdown.blocks import numbered
from elf.exchange.markdown.frontmatter import read_frontmatter
from elf.exchange.markdown.sections import sections_of
from elf.exchange.markdown.visible import visible_lines
from elf.exchange.reading import Reading, Record
from elf.exchange.text import redacted
from elf.model.entries import Memory
from elf.model.settings import Settings
from elf.workspace.paths import expanded
from elf.workspace.project import Workspace

_INDEX = "MEMORY.md"
_POINTER = re.compile(r"\s*[-*+] +\[[^\]]*\]\(([^)]+\.md)\).*")


def files_of(workspace: Workspace) -> list[Path]:
    """Return this project's notes. Claude Code files them under the main work tree's path."""
    checkout = workspace.checkout
    is_usual = checkout is not None and checkout.common_dir.name == ".git"
    roots = [workspace.root, checkout.common_dir.parent if checkout and is_usual else workspace.top]
    names = dict.fromkeys(re.sub(r"[^A-Za-z0-9]", "-", str(root)) for root in roots)
    return [path for name in names for path in sorted((_projects() / name).glob("memory/*.md"))]


def is_memory(path: Path) -> bool:
    is_placed = path.suffix == ".md" and path.parent.name == "memory" and len(path.parents) > 2
    return is_placed and path.parents[2].resolve() == _projects().resolve()


def read(reading: Reading, lines: Sequence[str]) -> None:
    report, path = reading.report, reading.source.path
    frontmatter = read_frontmatter(lines)
    report.layout(range(1, frontmatter.end + 1))
    kept = []
    for line in visible_lines(numbered(lines)[frontmatter.end :], report):
        pointer = _POINTER.fullmatch(line.text) if path.name == _INDEX else None
        if pointer and os.path.isfile(path.parent / pointer[1]):
            report.account([line.number], "skipped", f"a pointer to {pointer[1]}")
        else:
            kept.append(line)
    cues = tuple(frontmatter.strings("description"))
    for section in sections_of(kept, report):
        text = redacted(section.text, report, section.lines[0])
        reading.records += (
            Record((*section.inherited, *section.lines), Memory(text=part, cues=cues))
            for part in parts.split(text, Settings.max_item_chars)
        )


def _projects() -> Path:
    return expanded(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude") / "projects"
