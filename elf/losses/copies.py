"""Keep copies of what commands destroy, in the person's data folder, for `elf undo`.

A copy is one zip file. Its manifest lists the paths, and each file's bytes are the member that is
named after its place in that list.
"""

import hashlib
import json
import os
import shutil
import stat
import time
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from elf.git.overwrites import read_blob
from elf.losses.stakes import Commits, Deadline, Staged, Stake
from elf.model.errors import ElfError, UsageError
from elf.privacy.redaction import redact
from elf.workspace.files import private_file
from elf.workspace.home import Home
from elf.workspace.project import Workspace

MOST_BYTES = 100 << 20  # in one copy
MOST_FILES = 10_000
TOTAL_BYTES = 1 << 30  # of all projects' copies
DAYS = 14
_SMALL_FILES, _SMALL_BYTES = 200, 1 << 20  # up to which regenerable files are kept too
_MANIFEST = "manifest.json"


class CopyError(ElfError):
    """No copy could be saved. The message completes "because ..."."""


class Saved(NamedTuple):
    """The state of one path."""

    path: str
    kind: Literal["file", "link", "folder", "absent"]
    mode: int = 0
    size: int = 0
    target: str = ""  # of a link


@dataclass(frozen=True)
class Copy:
    id: str
    at: float  # seconds since the epoch
    command: str  # that destroyed it, redacted
    paths: Sequence[Saved]
    staged: Sequence[Staged]
    commits: Sequence[Commits]
    archive: Path

    @property
    def files(self) -> list[str]:
        return [saved.path for saved in self.paths if saved.kind != "folder"]

    @property
    def size(self) -> int:
        return sum(saved.size for saved in self.paths)


class Copies:
    """The copies of one repository, which its work trees share."""

    def __init__(self, workspace: Workspace) -> None:
        checkout, self._home = workspace.checkout, workspace.home
        place = checkout.common_dir if checkout else workspace.root / ".git"
        self._folder = self._home.copies / hashlib.sha256(bytes(place)).hexdigest()[:16]

    def save(self, command: str, stakes: Sequence[Stake], deadline: Deadline | None = None) -> Copy:
        """Copy what is at stake. Raise CopyError if there is too much, or the disk refuses."""
        id, archive = os.urandom(3).hex(), None
        try:
            paths = _listed(stakes)
            staged = list(dict.fromkeys(each for stake in stakes for each in stake.staged))
            commits = [each for stake in stakes for each in stake.commits]
            archive = private_file(self._folder / f"{id}.part")
            copy = Copy(id, time.time(), redact(command), paths, staged, commits, archive)
            _write(copy, deadline)
            archive = archive.replace(archive.with_suffix(".zip"))
        except (OSError, ElfError) as error:
            if archive:
                archive.unlink(missing_ok=True)
            raise CopyError(str(error).rstrip(".")) from error
        sweep(self._home)
        return _read(archive)

    def all(self) -> list[Copy]:
        """Return the copies that have not expired and can be read, the newest first."""
        sweep(self._home)
        copies = []
        for archive in self._folder.glob("*.zip"):
            with suppress(CopyError):
                copies.append(_read(archive))
        return sorted(copies, key=lambda copy: -copy.at)

    def find(self, id: str | None = None) -> Copy:
        """Return the copy with this id, or the newest."""
        copies = self.all()
        if id is None and not copies:
            raise ElfError("There is nothing to undo: ELF has no copies for this project.")
        if id is None:
            return copies[0]
        if id.isalnum() and (archive := self._folder / f"{id}.zip").exists():
            return _read(archive)
        raise UsageError(f"There is no copy {id}. `elf undo --list` shows those that are kept.")

    def clear(self) -> int:
        """Delete every copy, and return how many there were."""
        count = len(list(self._folder.glob("*.zip")))
        with suppress(FileNotFoundError):
            shutil.rmtree(self._folder)
        return count


def sweep(home: Home) -> None:
    """Delete the copies that have expired, and the oldest ones beyond the total size."""
    archives = []
    for archive in home.copies.glob("*/*"):
        with suppress(OSError):
            archives.append((archive, archive.stat()))
    total, cutoff = 0, time.time() - DAYS * 86_400
    for archive, status in sorted(archives, key=lambda each: -each[1].st_mtime):
        total += status.st_size
        if total > TOTAL_BYTES or status.st_mtime < cutoff:
            with suppress(OSError):
                archive.unlink()


def state_of(path: str) -> Saved | None:
    """Return what is at a path, or None for a socket, a pipe or a device, which hold no content."""
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return Saved(path, "absent")
    if stat.S_ISLNK(status.st_mode):
        return Saved(path, "link", target=os.readlink(path))
    mode = stat.S_IMODE(status.st_mode)
    if stat.S_ISDIR(status.st_mode):
        return Saved(path, "folder", mode)
    return Saved(path, "file", mode, status.st_size) if stat.S_ISREG(status.st_mode) else None


def tree_of(path: str) -> Iterator[str]:
    """Yield a path and all that lies below it, following no link."""
    yield path
    for folder, folders, files in () if os.path.islink(path) else os.walk(path):
        yield from (f"{folder}/{name}" for name in (*folders, *files))


def _states(paths: Iterable[str]) -> list[Saved]:
    return [saved for saved in map(state_of, dict.fromkeys(paths)) if saved]


def _fits(paths: Sequence[Saved], files: int = MOST_FILES, size: int = MOST_BYTES) -> bool:
    return len(paths) <= files and sum(saved.size for saved in paths) <= size


def _listed(stakes: Sequence[Stake]) -> list[Saved]:
    """Return all that would be lost, and as much as fits of what goes with it."""
    paths = _states(path for stake in stakes for path in (*stake.files, *stake.unwatched))
    if not _fits(paths):
        limit = f"{MOST_BYTES >> 20} MB or {MOST_FILES:,} files"
        raise CopyError(f"there is too much to copy (over {limit})")
    extras = [_states(path for stake in stakes for path in stake.recoverable)]
    for path in islice((path for stake in stakes for path in stake.regenerable), _SMALL_FILES):
        with suppress(OSError):
            tree = _states(islice(tree_of(path), _SMALL_FILES + 1))
            extras += [tree] if _fits(tree, _SMALL_FILES, _SMALL_BYTES) else []
    for extra in extras:
        paths += extra if _fits([*paths, *extra]) else []
    return sorted(set(paths))


def _write(copy: Copy, deadline: Deadline | None) -> None:
    with zipfile.ZipFile(copy.archive, "w", strict_timestamps=False) as archive:
        for place, saved in enumerate(copy.paths):
            if deadline:
                deadline.check()
            if saved.kind == "file":
                archive.write(saved.path, str(place))
        for each in {each.blob: each for each in copy.staged}.values():
            if deadline:
                deadline.check()
            archive.writestr(each.blob, read_blob(Path(each.top), each.blob))
        manifest = [copy.at, copy.command, copy.paths, copy.staged, copy.commits]
        archive.writestr(_MANIFEST, json.dumps(manifest))


def _read(path: Path) -> Copy:
    try:
        with zipfile.ZipFile(path) as archive:
            at, command, paths, staged, commits = json.loads(archive.read(_MANIFEST))
    except (OSError, zipfile.BadZipFile, KeyError, ValueError) as error:
        raise CopyError(f"The copy {path} cannot be read: {error}.") from error
    return Copy(
        id=path.stem,
        at=at,
        command=command,
        paths=[Saved(*row) for row in paths],
        staged=[Staged(*row) for row in staged],
        commits=[Commits(*row) for row in commits],
        archive=path,
    )
