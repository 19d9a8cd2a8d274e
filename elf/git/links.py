"""Read a commit's files as a checkout of it would show them: through links and submodules."""

import os
from collections.abc import Container, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pygit2
from pygit2.enums import FileMode

from elf.git.process import GitError
from elf.git.repository import UnsupportedRepositoryError, find_commit, open_repository, reading
from elf.git.trees import Blob, children, file_id, files_at, lookup, stored_blob

_MAX_LINKS = 40  # in one path, as on Linux


class _Node(NamedTuple):
    """A file or folder of a commit, with the repository or submodule that stores it."""

    repository: pygit2.Repository
    found: pygit2.Object
    path: str  # from the top, with no link in it
    parent: "_Node | None"


def linked_files_at(
    top: Path, revision: str, path: str, only: Container[str] | None = None
) -> dict[str, Blob] | None:
    """Do as `files_at`, but follow links that stay in the repository, and enter submodules."""
    try:
        with reading(top) as repository:
            commit = find_commit(repository, revision)
            if commit is None:
                return None
            checkout = _Checkout(top, _Node(repository, commit.tree, "", None))
            return dict(checkout.files(checkout.find(checkout.root, path), path, only))
    except UnsupportedRepositoryError:
        return files_at(top, revision, path)


class _Checkout:
    def __init__(self, top: Path, root: _Node) -> None:
        self.root = root
        self._top = top
        self._visited: set[str] = set()

    def files(
        self, node: _Node | None, name: str, only: Container[str] | None = None
    ) -> Iterator[tuple[str, Blob]]:
        """Yield the files at or below `node`, which is known as `name`."""
        if node is None or node.path in self._visited:
            return
        if id := file_id(node.found):
            yield name, stored_blob(node.repository, id, name)
            return
        self._visited.add(node.path)
        for child in children("", node.found, only):
            found = self.find(node, child)
            # As on disk, a link that leads above its own folder would pull in unrelated files.
            if found and found.path and not name.startswith(f"{found.path}/"):
                yield from self.files(found, f"{name}/{child}")

    def find(self, start: _Node, path: str) -> _Node | None:
        """Return what `path` leads to from `start`, or None if it is missing or outside."""
        node: _Node | None = start
        steps, links = path.split("/")[::-1], 0
        while steps and node is not None:
            if (step := steps.pop()) in ("", "."):
                continue
            node = node.parent if step == ".." else self._child(node, step)
            if node and node.parent and _is_link(node.found):
                target, links = os.fsdecode(node.found.read_raw()), links + 1
                node = node.parent if links <= _MAX_LINKS else None
                if node and os.path.isabs(target):
                    node, target = self.root, os.path.relpath(target, self._top)
                steps += target.split("/")[::-1]
        return node

    def _child(self, folder: _Node, name: str) -> _Node | None:
        found = lookup(folder.found, name) if isinstance(folder.found, pygit2.Tree) else None
        if found is None:
            return None
        path = f"{folder.path}/{name}".lstrip("/")
        if found.filemode != FileMode.COMMIT:
            return _Node(folder.repository, found, path, folder)
        # Git keeps a submodule's commits, usually under its path, after its folder is removed.
        for place in (self._top / path, Path(self.root.repository.path, "modules", path)):
            with suppress(UnsupportedRepositoryError, KeyError):
                submodule = open_repository(place, bare=True)
                return _Node(submodule, submodule[found.id].peel(pygit2.Tree), path, folder)
        raise GitError(
            f"This clone lacks commit {str(found.id)[:10]} of the submodule {path}. "
            "Run `git submodule update --init`, and `git fetch` in the submodule."
        )


def _is_link(found: pygit2.Object) -> bool:
    return isinstance(found, pygit2.Blob) and found.filemode == FileMode.LINK
