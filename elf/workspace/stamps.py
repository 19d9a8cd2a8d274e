"""Detect changed files by their stamps (times, size and inode), without reading them."""

import os
import time
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import repeat
from operator import attrgetter
from pathlib import Path

from elf.model.hashing import blake2b
from elf.model.version import VERSION
from elf.workspace.files import IN_WHEEL, PACKAGE

MISSING = ""
_FACTS = attrgetter("st_mtime_ns", "st_ctime_ns", "st_size", "st_ino")
_EXISTS = repeat(os.F_OK)
_ABSENT = (FileNotFoundError, NotADirectoryError)
_SECOND = 1_000_000_000
_CLOCK_TICK = _SECOND // 50  # two writes this close together can leave the same times


def stamp(path: Path | str) -> str:
    try:
        return _stamp_of(os.stat(path))
    except OSError:
        return MISSING


def stamps_of(paths: Iterable[Path]) -> dict[str, str]:
    return {str(path): stamp(path) for path in paths}


class StampCheck:
    """Checks that paths still have their stamps, several times faster than taking new ones."""

    def __init__(self, stamps: Mapping[str, str]) -> None:
        present = {path: seen for path, seen in stamps.items() if seen}
        self._absent = [os.fsencode(path) for path in stamps.keys() - present.keys()]
        self._present = list(map(os.fsencode, present))
        self._expected = [tuple(map(int, seen.split(":"))) for seen in present.values()]

    def is_intact(self) -> bool:
        try:
            found = list(map(_FACTS, map(os.stat, self._present)))
        except OSError:
            return False
        return found == self._expected and not any(map(os.access, self._absent, _EXISTS))


@cache
def build_stamp() -> str:
    """Return an id for this build of ELF, since two builds can carry one version number.

    A wheel is installed as a whole, so one file dates it. In a checkout, any file may be edited.
    """
    if IN_WHEEL.exists():
        files = [(str(PACKAGE), os.stat(__file__).st_mtime_ns)]
    else:
        files = sorted(_source_times(str(PACKAGE)))
    return f"{VERSION}-{blake2b(ascii(files).encode(), digest_size=6).hexdigest()}"


def _source_times(folder: str) -> Iterator[tuple[str, int]]:
    for item in os.scandir(folder):
        if item.name.endswith((".py", ".yaml", ".toml", ".sql")) and item.name[0] != ".":
            yield item.path, item.stat(follow_symlinks=False).st_mtime_ns
        elif item.name != "__pycache__" and item.is_dir(follow_symlinks=False):
            yield from _source_times(item.path)


def is_entry_file(name: str) -> bool:
    """Return whether a name is a YAML file's, and not an editor's hidden draft or lock."""
    return name.lower().endswith((".yaml", ".yml")) and not (name[0] == "." or "/." in name)


def walk(
    root: Path, folders: Iterable[str], trusted: Mapping[str, str] | None = None
) -> Iterator[tuple[str, str]]:
    """Yield the name and stamp of each entry file and folder (ending in "/") in `folders`.

    A name in `trusted` keeps that stamp, which saves a `stat` and misses an edit in place. A folder
    that cannot be listed is yielded as a file too, so that its reader reports it.
    """
    wanted, trusted = set(folders), trusted or {}
    try:
        pending = [name for name in os.listdir(root) if name.lower() in wanted]
    except OSError as error:
        pending = [] if isinstance(error, _ABSENT) else list(wanted)
    visited = set()
    while pending:
        folder = pending.pop()
        path = f"{root}/{folder}"
        try:
            status = os.stat(path)
            if (identity := (status.st_dev, status.st_ino or path)) in visited:
                continue  # a link that leads back
            visited.add(identity)
            yield f"{folder}/", _stamp_of(status)
            items = list(os.scandir(path))
        except OSError as error:
            if not isinstance(error, _ABSENT):
                yield folder, stamp(path)
            continue
        for item in items:
            name = f"{folder}/{item.name}"
            if name in trusted:
                yield name, trusted[name]
            elif os.path.isdir(item) if item.is_symlink() else item.is_dir():
                pending += [] if item.name[0] == "." or _leads_above(item, root) else [name]
            elif is_entry_file(name):
                yield name, stamp(item.path)


def survey(
    root: Path, folders: Iterable[str], trusted: Mapping[str, str] | None = None
) -> Iterator[tuple[str, str]]:
    """Yield the root's stamp, which changes when one of `folders` appears, and then `walk`."""
    yield "./", stamp(root)
    yield from walk(root, folders, trusted)


def _leads_above(folder: os.DirEntry[str], root: Path) -> bool:
    """Return whether a link leads to `root` or above, which would pull in unrelated files."""
    return folder.is_symlink() and root.resolve().is_relative_to(os.path.realpath(folder))


def _stamp_of(status: os.stat_result) -> str:
    modified, changed, size, inode = _FACTS(status)
    value, now = f"{modified}:{changed}:{size}:{inode}", time.time_ns()
    tick = _CLOCK_TICK if changed % _SECOND else 2 * _SECOND  # some file systems count seconds
    # A file this new may change again unseen, so its stamp never equals a later one.
    return f"{value}:{now}" if abs(now - changed) < tick or abs(now - modified) < tick else value
