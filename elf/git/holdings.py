"""Find what a repository holds safely: committed files, commits under a ref, and stashes."""

import os
from collections.abc import Collection, Iterable
from itertools import islice
from pathlib import Path

import pygit2

from elf.git.process import run_git
from elf.git.repository import find_commit, open_repository, reading

STASH = "refs/stash"
_REFLOG_ENTRIES = 200


class CommittedFiles:
    """Looks up paths, from the top of a work tree, in HEAD's commit."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self._repository = open_repository(top)
        head = find_commit(self._repository, "HEAD")
        self._tree = head.tree if head else None

    def blob(self, path: str) -> str:
        """Return the id of what HEAD has at this path, or an empty string."""
        return _id_in(self._tree, path)

    def is_unchanged(self, path: str) -> bool:
        blob = self.blob(path)
        return bool(blob) and blob == blob_id(self._top / path)

    def ignores(self, path: str) -> bool:
        return self._repository.path_is_ignored(path)

    def names_in(self, folder: str) -> list[str]:
        """Return the names of the committed files directly in a folder."""
        tree = self._tree[folder] if self._tree and folder else self._tree
        entries = tree if isinstance(tree, pygit2.Tree) else ()
        return [entry.name or "" for entry in entries if entry.type_str == "blob"]


def blob_id(path: Path) -> str:
    """Return the id that git would give a file or a link, or an empty string for anything else."""
    if path.is_symlink():
        return str(pygit2.hash(os.fsencode(os.readlink(path))))
    return str(pygit2.hashfile(str(path))) if path.is_file() else ""


def current_ref(top: Path) -> str:
    """Return the full name of the branch that is checked out, or HEAD if there is none."""
    with reading(top) as repository:
        target = repository.references["HEAD"].target
        return target if isinstance(target, str) else "HEAD"


def remote_names(top: Path) -> list[str]:
    with reading(top) as repository:
        return [name for name in repository.remotes.names() if name]


def count_unheld(
    top: Path, tip: str, *, without: Collection[str], held: Iterable[str], most: int
) -> int:
    """Count the commits up to `tip` that neither `held` nor any ref has, leaving out `without`."""
    with reading(top) as repository:
        walker = repository.walk(tip)
        # A stash refers to the commit that it was made on, but only until it is popped.
        others = (name for name in repository.references if name not in (*without, STASH))
        direct = (n for n in others if not isinstance(repository.references[n].target, str))
        for name in (*held, *direct):
            try:
                if commit := find_commit(repository, name):
                    walker.hide(commit.id)
            except pygit2.GitError:  # a tag of something other than a commit
                continue
        return sum(1 for _ in islice(walker, most))


def stashed_paths(top: Path, stash: str) -> set[str]:
    """Return the paths whose changes a stash keeps, untracked ones included."""
    with reading(top) as repository:
        commit = find_commit(repository, stash)
        if commit is None:
            return set()
        base, index, *untracked = commit.parents
        diffs = [base.tree.diff_to_tree(each.tree) for each in (commit, index)]
        diffs += [each.tree.diff_to_tree() for each in untracked]
        return {delta.new_file.path for diff in diffs for delta in diff.deltas}


def was_committed_over(top: Path, path: str, blob: str) -> bool:
    """Return whether a commit made in this work tree has replaced `blob` at `path`.

    A pull changes HEAD's version too, but saves nothing that was uncommitted here.
    """
    with reading(top) as repository:
        head = find_commit(repository, "HEAD")
        if head is None or _id_in(head.tree, path) == blob:
            return False
        for entry in islice(repository.references["HEAD"].log(), _REFLOG_ENTRIES):
            if (entry.message or "").startswith("commit"):
                old, new = (
                    find_commit(repository, str(id)) for id in (entry.oid_old, entry.oid_new)
                )
                if new and _id_in(old.tree if old else None, path) == blob != _id_in(
                    new.tree, path
                ):
                    return True
        return False


def restore_ref(top: Path, ref: str, commit: str, fallback: str) -> str:
    """Point `ref` at the commit again, or `fallback` if it is taken. Return the name used."""
    if ref == STASH:
        run_git(top, "stash", "store", "--message", "Restored by elf undo", commit)
        return "stash@{0}"
    with reading(top) as repository:
        present = find_commit(repository, ref)
        name = fallback if ref == "HEAD" or (present and str(present.id) != commit) else ref
        repository.references.create(name, repository[commit].id, force=True)
        return name.removeprefix("refs/heads/")


def _id_in(tree: pygit2.Tree | None, path: str) -> str:
    try:
        return str(tree[path].id) if tree else ""
    except KeyError:
        return ""
