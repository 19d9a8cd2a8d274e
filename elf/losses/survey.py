"""List the person's work at the start of a turn, in bounded time."""

import os
import time
from pathlib import Path
from typing import NamedTuple

from elf.git.process import GitError
from elf.git.status import Status, Uncommitted, read_status, stamp, stash_ids, work_trees
from elf.losses.ownership import Claim, Owner, Owners, Ownership
from elf.policy.disposable import is_regenerable, is_tool_made
from elf.workspace.project import Workspace

SECONDS = 2.0
_MOST_FILES = 20_000
_MOST_IN_A_FOLDER = 2_000  # that git ignores, such as a data set


class Survey(NamedTuple):
    ownership: Ownership
    status: Status | None  # of the project's work tree, if git gave it in time


def survey(
    workspace: Workspace, started_ns: int, earlier: Ownership | None, ended_ns: int
) -> Survey:
    """Find what is the person's now: what was before, and what has changed since the last turn."""
    walk, checkout = _FolderWalk(earlier, ended_ns), workspace.checkout
    trees = work_trees(checkout) if checkout else [workspace.root.as_posix()]
    status = None
    if checkout:
        status, *_ = map(walk.work_tree, trees)
    else:
        walk.folder(trees[0], _MOST_FILES)
    ownership = Ownership(
        since_ns=earlier.since_ns if earlier else started_ns,
        trees=tuple(trees),
        unlisted=tuple(sorted(walk.unlisted)),
        claims=walk.claims,
        stashes=tuple(stash_ids(checkout.common_dir) if checkout else ()),
    )
    return Survey(ownership, status)


class _FolderWalk:
    def __init__(self, earlier: Ownership | None, ended_ns: int) -> None:
        self.claims: dict[str, Claim] = {}
        self.unlisted: set[str] = set()
        self._owners = Owners(earlier) if earlier else None
        self._too_large = set(earlier.unlisted if earlier else ())
        self._ended_ns = ended_ns
        self._deadline = time.monotonic() + SECONDS
        self._visited: set[str] = set()
        self._count = 0

    def work_tree(self, top: str) -> Status | None:
        if top in self._visited:
            return None
        self._visited.add(top)
        try:
            if self._is_spent():
                raise TimeoutError
            status = read_status(Path(top), self._deadline - time.monotonic(), ignored=True)
            self._file(f"{top}/.git", None)
            for change in status.changes:
                self._change(top, change)
        except (GitError, OSError):
            self.unlisted.add(top)
            return None
        return status

    def folder(self, top: str, most: int = _MOST_IN_A_FOLDER) -> None:
        """List a folder of which git knows nothing. It is left out whole if it is too large."""
        waiting, limit, known = [top], self._count + most, len(self.claims)
        try:
            while waiting:
                folder = waiting.pop()
                if os.path.lexists(f"{folder}/.git"):
                    self.work_tree(folder)
                    continue
                with os.scandir(folder) as entries:
                    for entry in entries:
                        path = f"{folder}/{entry.name}"
                        if self._count > limit or self._is_spent():
                            raise TimeoutError
                        if not entry.is_dir(follow_symlinks=False):
                            self._file(path, "")
                        elif not is_regenerable(path):
                            waiting.append(path)
        except OSError:
            self.unlisted.add(top)
            while len(self.claims) > known:
                self.claims.popitem()

    def _change(self, top: str, change: Uncommitted) -> None:
        names = change.path.rstrip("/").split("/")
        path = "/".join([top, *names])
        if change.kind in ("untracked", "ignored") and any(map(is_tool_made, names)):
            return
        if self._is_spent():
            self.unlisted.add(f"{top}/{names[0]}")
        elif change.kind != "submodule" and not change.path.endswith("/"):
            is_in_two_parts = change.is_staged and change.is_edited
            self._file(path, None if is_in_two_parts else change.head_blob)
        elif path in self._too_large:
            self.unlisted.add(path)
        elif os.path.isdir(path) and not is_regenerable(path):
            self.folder(path)

    def _file(self, path: str, head_blob: str | None) -> None:
        self._count += 1
        found = stamp(path)
        # A deletion leaves its time on the nearest folder that is still there.
        changed = found or next(filter(None, map(stamp, Path(path).parents)))
        if (
            self._owners is None
            or changed.changed_ns >= self._ended_ns
            or self._owners.of(path) is not Owner.SESSION
        ):
            self.claims[path] = Claim(found, head_blob)

    def _is_spent(self) -> bool:
        return self._count > _MOST_FILES or time.monotonic() > self._deadline
