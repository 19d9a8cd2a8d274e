"""List what is uncommitted in a work tree, within a time limit.

This runs git itself. libgit2's status cannot be interrupted, holds Python's lock while it works,
and misreads sparse and split indexes.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from elf.git.process import NO_NETWORK, names, run_git
from elf.workspace.checkout import Checkout

_READ_ONLY = {
    **NO_NETWORK,
    "GIT_OPTIONAL_LOCKS": "0",  # or the agent's own git could find the index locked
    "GIT_LITERAL_PATHSPECS": "0",
    "LC_ALL": "C",
}


class Stamp(NamedTuple):
    """Identifies a file's content without reading it: any write gives the file a new stamp."""

    inode: int
    size: int
    modified_ns: int
    changed_ns: int  # unlike the time of modification, no program can set it back


class Uncommitted(NamedTuple):
    """A path that differs between HEAD, the index and the disk."""

    # From the top of the work tree. An ignored folder or a nested repository is one change,
    # whose path ends in a slash.
    path: str
    kind: Literal["tracked", "submodule", "untracked", "ignored"]
    is_staged: bool = False  # the index differs from HEAD
    is_edited: bool = True  # the disk differs from the index
    head_blob: str = ""  # empty if HEAD lacks the path
    index_blob: str = ""
    index_mode: str = ""


class Status(NamedTuple):
    head: str  # the commit's id, or empty before the first commit
    changes: list[Uncommitted]


def read_status(
    folder: Path,
    seconds: float,
    *,
    pathspecs: Sequence[str] = (),
    untracked: bool = True,
    ignored: bool = False,
) -> Status:
    """List the changes of the work tree around `folder`. Raise GitError after `seconds`."""
    listing = ask_git(
        folder,
        seconds,
        *_without_filters(folder, seconds),
        *("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"),
        "--ignore-submodules=none",
        f"--untracked-files={'all' if untracked else 'no'}",
        f"--ignored={'matching' if ignored else 'no'}",
        *("--", *pathspecs),
    )
    lines = names(listing)
    head = next(line.split()[-1] for line in lines if line.startswith("# branch.oid "))
    changes = [_change(line) for line in lines if not line.startswith("#")]
    return Status("" if head == "(initial)" else head, changes)


def stamp(path: Path | str) -> Stamp | None:
    """Return the stamp of a file, or of a link itself, or None if there is none."""
    try:
        found = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    # On Windows, st_ctime is when the file was created.
    changed_ns = max(found.st_ctime_ns, found.st_mtime_ns if os.name == "nt" else 0)
    return Stamp(found.st_ino, found.st_size, found.st_mtime_ns, changed_ns)


def work_trees(checkout: Checkout) -> list[str]:
    """Return the tops of all the work trees of a repository that are on disk."""
    links = checkout.common_dir.glob("worktrees/*/gitdir")
    git_files = [link.parent / os.fsdecode(link.read_bytes().strip()) for link in links]
    git_files += [checkout.common_dir] if checkout.common_dir.name == ".git" else []
    tops = (file.parent.resolve().as_posix() for file in git_files if file.exists())
    return list(dict.fromkeys([checkout.root.as_posix(), *tops]))


def stash_ids(common_dir: Path) -> list[str]:
    """Return the commits of a repository's stashes, the newest first."""
    try:
        entries = (common_dir / "logs/refs/stash").read_bytes().splitlines()
    except OSError:
        return []
    return [entry.split()[1].decode() for entry in reversed(entries)]


def ask_git(folder: Path, seconds: float, *arguments: str) -> bytes:
    """Run a git command that only reads, with pathspecs as a person would type them."""
    # A file system monitor is a program that the repository's configuration names.
    quiet = ("-c", "core.fsmonitor=false")
    return run_git(folder, *quiet, *arguments, env=_READ_ONLY, timeout=max(seconds, 0.001))


def _without_filters(folder: Path, seconds: float) -> list[str]:
    """Return options that keep git from running the programs that filter a repository's files."""
    keys = names(ask_git(folder, seconds, "config", "-z", "--list", "--name-only"))
    filters = {key.rpartition(".")[0] for key in keys if key.startswith("filter.")}
    settings = (f"{name}.{off}" for name in filters for off in ("clean=", "process=", "required=0"))
    return [word for setting in settings for word in ("-c", setting)]


def _change(line: str) -> Uncommitted:
    if line[0] in "?!":
        return Uncommitted(line[2:], "untracked" if line[0] == "?" else "ignored")
    if line[0] == "u":  # a conflict, in which the second of the three versions is HEAD's
        *_, ours, _, path = line.split(" ", 10)
        return Uncommitted(path, "tracked", is_staged=True, head_blob=_blob(ours))
    _, states, submodule, _, mode, _, head, index, path = line.split(" ", 8)
    return Uncommitted(
        path,
        "submodule" if submodule[0] == "S" else "tracked",
        is_staged=states[0] != ".",
        is_edited=states[1] != ".",
        head_blob=_blob(head),
        index_blob=_blob(index),
        index_mode=mode,
    )


def _blob(id: str) -> str:
    return id if id.strip("0") else ""
