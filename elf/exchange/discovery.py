"""Find the rules files and stores that a project already has."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from elf.exchange.recognition import TOOL_FOLDERS, usual_place
from elf.git.ignore_rules import ignored_paths
from elf.git.process import GitError
from elf.workspace.project import Workspace

# Rules in these belong to someone else's code, or are test data.
_FOREIGN = frozenset(
    {"node_modules", "site-packages", "third_party", "vendor", "venv", "fixtures", "testdata"}
)


def importable(workspace: Workspace) -> list[Path]:
    """Return the files that `elf import` reads when it is given none."""
    return found_in(workspace.root, workspace.root, ignored_by_git(workspace))


def found_in(folder: Path, root: Path, ignored: frozenset[Path]) -> list[Path]:
    """Return the files below `folder` whose path from `root` is some format's location."""
    return [
        path
        for path in files_below(folder, ignored)
        if (place := usual_place(path.relative_to(root).as_posix()))
        and (not place.format.marker or _contains(path, place.format.marker))
    ]


def ignored_by_git(workspace: Workspace) -> frozenset[Path]:
    with suppress(GitError):  # without git, nothing is known to be ignored
        if workspace.checkout:
            return ignored_paths(workspace.root)
    return frozenset()


def is_ignored(path: Path, ignored: frozenset[Path]) -> bool:
    return not ignored.isdisjoint((path, *path.parents))


def files_below(top: Path, ignored: frozenset[Path]) -> Iterator[Path]:
    """Walk `top` in a stable order, files first. Skip other projects' folders."""
    visited = set()
    for name, folders, files in os.walk(top, followlinks=True):
        folder = Path(name)
        if (real := folder.resolve()) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(
            (child for child in folders if _is_searched(folder / child, top, ignored)),
            key=lambda child: (not child.startswith("."), child),
        )
        yield from (folder / file for file in sorted(files) if not file.startswith("._"))


def _is_searched(folder: Path, top: Path, ignored: frozenset[Path]) -> bool:
    if os.path.lexists(folder / ".git") or folder.name in _FOREIGN:
        return False
    if folder.name in TOOL_FOLDERS:
        return True
    if not TOOL_FOLDERS.isdisjoint(folder.relative_to(top).parts):
        return not folder.name.startswith(".") and folder.name not in ("skills", "worktrees")
    return not (folder.name.startswith(".") or folder in ignored or folder.is_symlink())


def _contains(path: Path, marker: bytes) -> bool:
    with suppress(OSError):
        return path.is_file() and marker in path.read_bytes()
    return False
