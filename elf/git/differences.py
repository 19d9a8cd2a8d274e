"""List the files that differ between a commit and the index or the disk, with renames."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from elf.git.process import names, run_git
from elf.git.remotes import fetching
from elf.git.repository import open_repository
from elf.git.trees import Blob, stored_blob


class Difference(NamedTuple):
    """One file, by its path from the top. A side is None where it is absent, or no regular file."""

    path: str
    old: Blob | None
    new: Blob | Path | None
    moved_from: str = ""


def staged_since(top: Path, commit: str | None) -> list[Difference]:
    """Compare the index with a commit, or with nothing before the first one."""
    # In a hook of `git commit -a`, what is being committed is in an index of its own.
    index = os.environ.get("GIT_INDEX_FILE")
    env = {"GIT_INDEX_FILE": os.path.abspath(index)} if index else {}
    return list(_differences(top, ["--cached", *filter(None, [commit])], env))


def on_disk_since(top: Path, commit: str) -> list[Difference]:
    """Compare the disk with a commit. Untracked files count, unless they are ignored."""
    tracked = {each.path: each for each in _differences(top, [commit], {})}
    listing = run_git(top, "ls-files", "-z", "--others", "--exclude-standard")
    untracked = {name: Difference(name, None, None) for name in names(listing)}
    return [
        each._replace(new=None if (top / name).is_symlink() else top / name)
        for name, each in (untracked | tracked).items()
    ]


def _differences(top: Path, sides: list[str], env: dict[str, str]) -> Iterator[Difference]:
    options = ("--raw", "-z", "--no-abbrev", "--find-renames", "--no-relative")
    fields = iter(names(run_git(top, "diff", *options, *sides, "--", env=env)))
    repository = open_repository(top)

    def blob(mode: str, id: str, name: str) -> Blob | None:
        is_stored_file = mode.lstrip(":").startswith("100") and id.strip("0")
        return fetching(top, stored_blob(repository, id, name)) if is_stored_file else None

    for header in fields:
        old_mode, new_mode, old_id, new_id, status = header.split()
        source = next(fields) if status.startswith("R") else ""
        path = next(fields)
        yield Difference(path, blob(old_mode, old_id, path), blob(new_mode, new_id, path), source)
