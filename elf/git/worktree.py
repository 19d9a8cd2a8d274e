"""Compare the work tree with HEAD.

libgit2's status cannot read a split or sparse index, and takes a sparse clone's absent files for
deleted ones. So files are compared with HEAD's tree, and git is asked what only the index knows.
"""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from elf.git.process import NO_NETWORK, GitError, names, run_git
from elf.model.entries import Kind
from elf.workspace.project import ENTRIES_FOLDER, Workspace
from elf.workspace.stamps import is_entry_file, walk

if TYPE_CHECKING:
    from elf.git.trees import Blob

State = Literal["added", "modified", "deleted"]

# What editors and interrupted writes leave behind.
_TEMPORARY = re.compile(
    r"(?!\.git(ignore|attributes)$)(\..*|#.*#|.*(~|\.(swp|orig|bak|tmp)))", re.S
)


def uncommitted(workspace: Workspace) -> dict[str, State]:
    """Return the changed files below .opencode/elf, by path from the root, ignoring links."""
    if workspace.checkout is None or not entries_are_in_place(workspace):
        return {}
    at_head = entries_at_head(workspace)
    states: dict[str, State] = {}
    for name in _regular_files(workspace.root, ENTRIES_FOLDER):
        if blob := at_head.pop(name, None):
            if not blob.has_text((workspace.root / name).read_bytes()):
                states[name] = "modified"
        elif not any(map(_TEMPORARY.fullmatch, name.split("/")[2:])):
            states[name] = "added"
    if absent := {name for name in at_head if not os.path.lexists(workspace.root / name)}:
        states |= dict.fromkeys(absent - _sparse_omitted(workspace.root, ENTRIES_FOLDER), "deleted")
    return dict(sorted(states.items()))


def linked_entries(workspace: Workspace, at_head: Iterable[str]) -> list[str]:
    """Return the entry files that `uncommitted` misses: those behind a link or in a submodule.

    `at_head` has all of HEAD's files, with its links followed.
    """
    folders = [kind.folder for kind in Kind]
    on_disk = (f"{ENTRIES_FOLDER}/{name}" for name, _ in walk(workspace.entries, folders))
    found = {name for name in (*at_head, *on_disk) if name.startswith(f"{ENTRIES_FOLDER}/")}
    if entries_are_in_place(workspace):
        found -= {*entries_at_head(workspace), *_regular_files(workspace.root, ENTRIES_FOLDER)}
    return sorted(name for name in found if is_entry_file(name[len(ENTRIES_FOLDER) + 1 :]))


def entries_at_head(workspace: Workspace) -> "dict[str, Blob]":
    """Return HEAD's files below .opencode/elf, by path from the project root."""
    from elf.git.trees import files_at  # brings pygit2, which `project_files` does not need

    prefix = workspace.prefix
    found = files_at(workspace.top, "HEAD", prefix + ENTRIES_FOLDER) or {}
    return {path.removeprefix(prefix): blob for path, blob in found.items()}


def entries_are_in_place(workspace: Workspace) -> bool:
    """Return whether this repository holds the entries: not so behind a link or in a submodule."""
    entries = workspace.entries
    is_submodule = (entries / ".git").exists() or (entries.parent / ".git").exists()
    return not is_submodule and entries.resolve() == entries


def project_files(workspace: Workspace) -> list[str]:
    """List files from the project root, with those that a sparse clone omits, but none ignored."""
    if workspace.checkout is None:
        return sorted(_regular_files(workspace.root, ""))
    options = ("--cached", "--deleted", "--others", "--exclude-standard")
    try:
        listing = names(run_git(workspace.root, "ls-files", "-zt", *options, env=NO_NETWORK))
    except GitError:
        return sorted(_regular_files(workspace.root, ""))
    removed = {item[2:] for item in listing if item[0] == "R"}
    return sorted({item[2:] for item in listing} - removed)


def missing_files(workspace: Workspace) -> list[str]:
    """List HEAD's files that were deleted, by `git rm` too, from the project root."""
    options = ("--name-only", "--relative", "--diff-filter=D", "-z", "HEAD", "--")
    return names(run_git(workspace.root, "diff-index", *options, env=NO_NETWORK))


def _sparse_omitted(root: Path, folder: str) -> set[str]:
    listing = names(run_git(root, "ls-files", "-zt", "--", folder, env=NO_NETWORK))
    return {item[2:] for item in listing if item[0] == "S"}


def _regular_files(root: Path, folder: str) -> Iterator[str]:
    waiting = [f"{folder}/" if folder else ""]
    while waiting:
        prefix = waiting.pop()
        try:
            items = list(os.scandir(root / prefix))
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            continue
        for item in items:
            if item.is_file(follow_symlinks=False):
                yield prefix + item.name
            elif item.is_dir(follow_symlinks=False) and item.name != ".git":
                waiting.append(f"{prefix}{item.name}/")
