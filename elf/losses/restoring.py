"""Put a copy back, after saving whatever that would overwrite."""

import os
import shutil
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from elf.git.holdings import restore_ref
from elf.git.overwrites import stage
from elf.git.process import DEFAULT_TIMEOUT
from elf.git.status import read_status
from elf.losses.copies import Copies, Copy, CopyError, Saved, state_of, tree_of
from elf.losses.stakes import Staged, Stake
from elf.model.errors import ElfError
from elf.workspace.checkout import Checkout


class Restored(NamedTuple):
    files: list[str]  # those that differed from the copy
    refs: list[str]
    overwritten: Copy | None  # the copy of what was there instead


def restore(copies: Copies, copy: Copy) -> Restored:
    with zipfile.ZipFile(copy.archive) as archive:
        if damaged := archive.testzip():
            raise ElfError(f"The copy {copy.archive} is damaged (at {damaged}). Nothing changed.")
        wanted = {saved: str(place) for place, saved in enumerate(copy.paths)}
        differing = [saved for saved, name in wanted.items() if _differs(saved, archive, name)]
        displaced = sorted({path for saved in differing for path in _in_the_way(saved)})
        staged = [each for each in copy.staged if Checkout.at(Path(each.top))]
        overwritten = _save(copies, copy, displaced, list(_replaced_versions(staged)))
        for path in displaced:
            _remove(Path(path))
        for saved in differing:
            _create(saved, archive, wanted[saved])
        for saved in reversed(differing):  # last, since a folder may be read-only
            if saved.kind == "folder":
                os.chmod(saved.path, saved.mode)
        for each in staged:
            stage(Path(each.top), each.path, each.mode, archive.read(each.blob))
    refs = [
        restore_ref(Path(top), ref, tip, f"refs/heads/elf-undo/{tip[:7]}")
        for top, ref, tip, _ in copy.commits
    ]
    return Restored(
        [saved.path for saved in differing if saved.kind != "folder"], refs, overwritten
    )


def _save(copies: Copies, copy: Copy, paths: Sequence[str], staged: list[Staged]) -> Copy | None:
    if not (paths or staged):
        return None
    files = [inner for path in paths for inner in tree_of(path)]
    try:
        return copies.save(f"elf undo {copy.id}", [Stake("", files=files, staged=staged)])
    except CopyError as error:
        raise ElfError(
            f"Nothing changed: what it would overwrite could not be saved, because {error}."
        ) from error


def _differs(saved: Saved, archive: zipfile.ZipFile, member: str) -> bool:
    if _false_folder(saved.path):
        return saved.kind != "absent"
    present = state_of(saved.path)
    if present and present.kind == saved.kind == "folder":
        return False
    if present != saved:
        return True
    return saved.kind == "file" and Path(saved.path).read_bytes() != archive.read(member)


def _in_the_way(saved: Saved) -> list[str]:
    if folder := _false_folder(saved.path):
        return [folder]
    return [saved.path] if os.path.lexists(saved.path) else []


def _false_folder(path: str) -> str | None:
    """Return the file or link that now stands where a folder of the path was, if one does."""
    folders = reversed(Path(path).parents)
    return next((each.as_posix() for each in folders if each.is_symlink() or each.is_file()), None)


def _replaced_versions(staged: Sequence[Staged]) -> Iterator[Staged]:
    for top in {each.top for each in staged}:
        blobs = {each.path: each.blob for each in staged if each.top == top}
        for change in read_status(Path(top), DEFAULT_TIMEOUT, untracked=False).changes:
            is_replaced = blobs.get(change.path, change.index_blob) != change.index_blob
            if change.is_staged and change.index_blob and is_replaced:
                yield Staged(top, change.path, change.index_mode, change.index_blob)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _create(saved: Saved, archive: zipfile.ZipFile, member: str) -> None:
    if saved.kind == "absent":
        return
    path = Path(saved.path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if saved.kind == "folder":
        path.mkdir(mode=0o700, exist_ok=True)
    elif saved.kind == "link":
        path.symlink_to(saved.target)
    else:
        path.touch(mode=0o600)  # so that a secret is never readable on the way
        path.write_bytes(archive.read(member))
        path.chmod(saved.mode)
