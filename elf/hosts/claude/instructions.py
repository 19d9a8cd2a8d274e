"""The instruction files that Claude Code loads by itself."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from elf.hosts.instructions import instruction_folders, read_text
from elf.syntax import includes
from elf.workspace.paths import is_inside
from elf.workspace.project import Workspace


def instruction_files(workspace: Workspace, read: Sequence[str]) -> list[Path]:
    found = [folder / "CLAUDE.md" for folder in instruction_folders(workspace, read)]
    found.append(workspace.root / "CLAUDE.local.md")
    for folder in (workspace.root / ".claude", Path.home() / ".claude"):
        rules = (folder / "rules").rglob("*.md")
        found.append(folder / "CLAUDE.md")
        found += [rule for rule in rules if read or not _is_path_scoped(rule)]
    latest = found
    for _ in range(includes.MAX_DEPTH):
        included = {path for file in latest for path in _included(file, workspace.top)}
        latest = list(included - {*found})
        found = found + latest
    return found


def _included(file: Path, top: Path) -> Iterator[Path]:
    for line in read_text(file).splitlines():
        for name in includes.includes_in(line):
            path = includes.locate(name, file, file.parent)
            if path and is_inside(path, top):
                yield path


def _is_path_scoped(rule: Path) -> bool:
    frontmatter = re.match(r"---.*?\n---", read_text(rule), re.S)
    return bool(frontmatter and re.search(r"^(paths|globs)\s*:", frontmatter[0], re.M))
