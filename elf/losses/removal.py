"""Sort the files that would be removed into lost, committed and regenerable ones."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from elf.git.holdings import CommittedFiles
from elf.git.status import stamp
from elf.losses.stakes import CannotTellError, CommandInLine, Stake
from elf.policy.disposable import is_declared, is_regenerable, is_tool_made, may_be_source
from elf.workspace.checkout import Checkout
from elf.workspace.paths import project_path

_MOST_PATHS = 20_000


class Removal:
    """Adds paths that one command removes to its stake."""

    def __init__(self, step: CommandInLine, stake: Stake) -> None:
        self._step = step
        self._stake = stake
        self._count = 0
        self._checkout_of = cache(lambda folder: Checkout.around(Path(folder)))
        self._committed_in = cache(CommittedFiles)

    def add(self, path: str, *, recursive: bool = True) -> None:
        """Add a file, or a folder with all that it holds."""
        if stamp(path) is None:  # which raises for a path that may not be looked at
            return
        if self.is_regenerable(path):
            self._stake.regenerable.append(path)
        elif not _is_folder(path):
            is_safe = self._is_unchanged(path, path)
            (self._stake.recoverable if is_safe else self._stake.files).append(path)
        elif recursive:
            self._add_folder(path)
        else:
            self._stake.recoverable.append(path)

    def add_matches(self, paths: Iterable[str], *, recursive: bool) -> None:
        """Add what a pattern matched. To take all of a folder's committed files is to take it."""
        taken = defaultdict(set)
        for path in paths:
            self.add(path, recursive=recursive)
            if (
                not _is_folder(path)
                and self._is_committed(path, path)
                and not self._is_declared(path)
            ):
                taken[posixpath.dirname(path)].add(posixpath.basename(path))
        for folder, names in taken.items():
            checkout = self._checkout_of(folder)
            assert checkout is not None
            committed = self._committed_in(checkout.root).names_in(_name_in(checkout, folder))
            if not any(os.path.lexists(f"{folder}/{name}") for name in set(committed) - names):
                self._stake.committed_folders.append(folder)

    def is_regenerable(self, path: str) -> bool:
        if self._is_declared(path):
            return True
        if not is_regenerable(path) or "/.git/" in path or self._is_committed(path, path):
            return False
        if is_tool_made(posixpath.basename(path)):
            return True
        checkout = self._checkout_of(posixpath.dirname(path))
        if checkout and may_be_source(path):
            name = _name_in(checkout, path)
            if not self._committed_in(checkout.root).ignores(f"{name}/"):
                return False
        return self._is_in_project(path, checkout)  # elsewhere, as in ~/build, a name says nothing

    def _add_folder(self, top: str) -> None:
        waiting = [top]
        while waiting:
            path = waiting.pop()
            self._step.deadline.check()
            self._count += 1
            if self._count > _MOST_PATHS:
                raise CannotTellError("there is too much to look through")
            if self.is_regenerable(path):
                self._stake.regenerable.append(path)
            elif _is_folder(path):
                self._stake.recoverable.append(path)
                waiting += [f"{path}/{name}" for name in os.listdir(path)]
            else:
                # A repository inside the folder goes with it, so only the one around it counts.
                if self._is_committed(path, top) and top not in self._stake.committed_folders:
                    self._stake.committed_folders.append(top)
                is_safe = self._is_unchanged(path, top)
                (self._stake.recoverable if is_safe else self._stake.files).append(path)

    def _is_in_project(self, path: str, checkout: Checkout | None) -> bool:
        root = self._step.call.root
        project = self._checkout_of(root.as_posix())
        is_work_tree = bool(project and checkout and project.common_dir == checkout.common_dir)
        return is_work_tree or Path(path).is_relative_to(root)

    def _is_declared(self, path: str) -> bool:
        call = self._step.call
        return bool(call.disposable) and is_declared(project_path(call.root, path), call.disposable)

    def _is_committed(self, path: str, top: str) -> bool:
        checkout = self._checkout_of(posixpath.dirname(top))
        return bool(checkout and self._committed_in(checkout.root).blob(_name_in(checkout, path)))

    def _is_unchanged(self, path: str, top: str) -> bool:
        checkout = self._checkout_of(posixpath.dirname(top))
        return checkout is not None and (
            self._committed_in(checkout.root).is_unchanged(_name_in(checkout, path))
        )


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _name_in(checkout: Checkout, path: str) -> str:
    return path.removeprefix(checkout.root.as_posix()).lstrip("/")
