"""Make a commit on another branch from trees, so that neither HEAD nor the index is involved."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path

import pygit2
from pygit2.enums import FileMode

from elf.git.branches import Branch
from elf.git.process import GitError, names, run_git
from elf.git.repository import reading
from elf.git.trees import Blob, lookup, stored_blob

_SIGNING_TIMEOUT = 60  # seconds; the signer may wait for a touch or a passphrase


def store_files(top: Path, paths: Collection[str]) -> dict[str, Blob]:
    """Store files of the work tree as `git add` would, with line endings converted."""
    listing = b"".join(b'"%b"\n' % _escaped(path) for path in paths)
    ids = run_git(top, "hash-object", "-w", "--stdin-paths", stdin=listing).decode().split()
    with reading(top) as repository:
        pairs = zip(paths, ids, strict=True)
        return {path: stored_blob(repository, id, path) for path, id in pairs}


def merge_file(base: Blob, one: Blob, other: Blob) -> Blob | None:
    """Merge two versions line by line, in any encoding. Return None if they conflict."""
    with tempfile.TemporaryDirectory() as scratch:
        sides = {"one": one, "base": base, "other": other}
        for name, blob in sides.items():
            Path(scratch, name).write_bytes(blob.read())
        try:
            return Blob.of(run_git(Path(scratch), "merge-file", "--stdout", *sides))
        except GitError:
            return None


def commit_changes(top: Path, parent: str, changes: Mapping[str, Blob | None], message: str) -> str:
    """Commit changes on `parent`, and return the id. Git itself knows the identity and signing."""
    with reading(top) as repository:
        tree = _changed_tree(repository, repository[parent].peel(pygit2.Tree), changes)
    signs = run_git(top, "config", "--type=bool", "--default=false", "--get", "commit.gpgSign")
    arguments = ["commit-tree", "-p", parent, *(["-S"] if signs.strip() == b"true" else [])]
    commit = run_git(
        top,
        *("-c", "i18n.commitEncoding=UTF-8", *arguments, str(tree)),
        stdin=message.encode(errors="replace").replace(b"\0", b""),
        timeout=_SIGNING_TIMEOUT,
    )
    return commit.decode().strip()


def create_branch(top: Path, name: str, commit: str) -> None:
    """Create a branch at `commit`. Raise if it exists."""
    run_git(top, "update-ref", "--create-reflog", "-m", "elf propose", Branch(name).ref, commit, "")


def staged_files(top: Path, folder: str) -> dict[str, str]:
    """Map each file in the index to its blob id, which is "" after `git add -N`."""
    empty, staged = Blob.of(b"").id, {}
    for item in names(run_git(top, "ls-files", "-zs", "--", folder)):
        details, _, path = item.partition("\t")
        _mode, id, _stage = details.split()
        staged[path] = "" if id == empty else id
    return staged


def restore_files(top: Path, paths: Collection[str]) -> None:
    """Put these files back as HEAD has them, in the index too."""
    if paths:
        run_git(
            top,
            *("-c", f"core.hooksPath={os.devnull}", "restore", "--source=HEAD", "--staged"),
            *("--worktree", "--pathspec-from-file=-", "--pathspec-file-nul"),
            stdin=b"\0".join(map(os.fsencode, paths)),
        )


def _changed_tree(
    repository: pygit2.Repository, tree: pygit2.Tree | None, changes: Mapping[str, Blob | None]
) -> pygit2.Oid:
    builder = repository.TreeBuilder(tree) if tree is not None else repository.TreeBuilder()
    folders: dict[str, dict[str, Blob | None]] = defaultdict(dict)
    for path, blob in changes.items():
        name, is_folder, rest = path.partition("/")
        existing = builder.get(name)
        if is_folder:
            folders[name][rest] = blob
        elif blob:
            is_program = existing is not None and existing.filemode == FileMode.BLOB_EXECUTABLE
            mode = FileMode.BLOB_EXECUTABLE if is_program else FileMode.BLOB
            builder.insert(name, repository.create_blob(blob.read()), mode)
        elif existing is not None:
            builder.remove(name)
    for name, inside in folders.items():
        old = None if tree is None else lookup(tree, name)
        if not (old is None or isinstance(old, pygit2.Tree)):
            raise GitError(f"{name} is a folder here, but not on the default branch.")
        new = _changed_tree(repository, old, inside)
        if len(repository[new].peel(pygit2.Tree)):
            builder.insert(name, new, FileMode.TREE)
        elif old is not None:
            builder.remove(name)
    return builder.write()


def _escaped(path: str) -> bytes:
    return b"".join(b"\\%03o" % byte for byte in os.fsencode(path))
