"""Read files from commits, without using the index or the network."""

import os
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pygit2
from pygit2.enums import FileMode

from elf.git.process import NO_NETWORK, GitError, names, run_git
from elf.git.repository import (
    UnsupportedRepositoryError,
    commit_id_through_git,
    find_commit,
    reading,
)

# Links and submodules are left out: they lead to places that the commit does not hold.
_FILE_MODES = (FileMode.BLOB, FileMode.BLOB_EXECUTABLE)


@dataclass(frozen=True)
class Blob:
    id: str
    read: Callable[[], bytes] = field(compare=False)

    @classmethod
    def of(cls, data: bytes) -> "Blob":
        return cls(str(pygit2.hash(data)), lambda: data)

    def has_text(self, data: bytes) -> bool:
        """Return whether `data` is this file, ignoring the line endings that git converts."""
        if str(pygit2.hash(data)) == self.id:
            return True
        return data.replace(b"\r\n", b"\n") == self.read().replace(b"\r\n", b"\n")


class Versions(NamedTuple):
    """One file on two sides. None stands for a file that is absent."""

    old: Blob | None
    new: Blob | None


def files_at(
    top: Path, revision: str, path: str, only: Container[str] | None = None
) -> dict[str, Blob] | None:
    """Return the file at `path`, or all below it ("" for every file), by path from the top.

    None when `revision` names no commit, as HEAD does not in a new repository. `only` saves time:
    it has the lower-case names of the folders in `path` that are wanted.
    """
    try:
        with reading(top) as repository:
            commit = find_commit(repository, revision)
            if commit is None:
                return None
            found = walk(commit.tree, path, only)
            return {name: stored_blob(repository, id, name) for name, id in found}
    except UnsupportedRepositoryError:
        return _files_through_git(top, revision, path)


def has_folder(top: Path, commit: str, path: str) -> bool:
    with reading(top) as repository:
        return isinstance(lookup(repository[commit].peel(pygit2.Tree), path), pygit2.Tree)


def changes_between(
    top: Path, old: str, new: str, path: str, only: Container[str] | None = None
) -> dict[str, Versions]:
    """Return the files below `path` that differ between two commits, skipping equal trees."""
    changes = {}
    with reading(top) as repository:
        was, now = (lookup(repository[id].peel(pygit2.Tree), path) for id in (old, new))
        waiting = [(path, was, now)]
        while waiting:
            name, was, now = waiting.pop()
            if was is not None and now is not None and was.id == now.id:
                continue
            if any(ids := (file_id(was), file_id(now))):
                blobs = (stored_blob(repository, id, name) if id else None for id in ids)
                changes[name] = Versions(*blobs)
            wanted = only if name == path else None
            before, after = children(name, was, wanted), children(name, now, wanted)
            waiting += [(child, before.get(child), after.get(child)) for child in before | after]
    return changes


def lookup(tree: pygit2.Tree, path: str) -> pygit2.Object | None:
    try:
        return tree[path] if path else tree
    except KeyError:
        return None


def walk(
    tree: pygit2.Tree, path: str, only: Container[str] | None = None
) -> Iterator[tuple[str, pygit2.Oid]]:
    """Yield the path and id of each regular file at or below `path`."""
    waiting = [(path, lookup(tree, path))]
    while waiting:
        name, found = waiting.pop()
        if id := file_id(found):
            yield name, id
        waiting += reversed(children(name, found, only if name == path else None).items())


def stored_blob(repository: pygit2.Repository, id: pygit2.Oid | str, name: str) -> Blob:
    def read() -> bytes:
        try:
            return repository[id].read_raw()
        except (KeyError, pygit2.GitError) as error:
            message = f"This clone lacks a version of {name} ({id}). Is it a partial clone?"
            raise GitError(message) from error

    return Blob(str(id), read)


def file_id(found: pygit2.Object | None) -> pygit2.Oid | None:
    is_file = isinstance(found, pygit2.Blob) and found.filemode in _FILE_MODES
    return found.id if found is not None and is_file else None


def children(
    path: str, found: pygit2.Object | None, only: Container[str] | None
) -> dict[str, pygit2.Object]:
    if not isinstance(found, pygit2.Tree):
        return {}
    prefix = f"{path}/" if path else ""
    named = ((os.fsdecode(item.raw_name or b""), item) for item in found)
    return {prefix + name: item for name, item in named if only is None or name.lower() in only}


def _files_through_git(top: Path, revision: str, path: str) -> dict[str, Blob] | None:
    """List files by running git, so that guards hold in SHA-256 and reftable repositories."""
    commit = commit_id_through_git(top, revision)
    if commit is None:
        return None
    git = partial(run_git, top, env=NO_NETWORK)
    listing = git("ls-tree", "-rz", "--full-tree", commit, "--", path or ".")
    files = {}
    for line in names(listing):
        details, _, name = line.partition("\t")
        mode, _, blob = details.split()
        if int(mode, 8) in _FILE_MODES:
            files[name] = Blob(blob, partial(git, "cat-file", "blob", blob))
    return files
