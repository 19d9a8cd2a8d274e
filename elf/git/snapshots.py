"""Read a work tree at one moment: its HEAD, what is uncommitted, and how HEAD got there."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pygit2

from elf.git.branches import default_branch
from elf.git.head import checked_out_branch
from elf.git.process import names
from elf.git.repository import find_commit, open_repository
from elf.git.status import Status, Uncommitted, ask_git, read_status, stamp
from elf.git.trees import lookup, stored_blob
from elf.workspace.checkout import Checkout

SECONDS = 3.0  # for one git command; a host waits five for the whole answer
_MAX_HASHED_BYTES = 50_000_000
_EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"  # git knows it in every repository


class Move(NamedTuple):
    """HEAD's step from one commit to another. "" stands for no commit."""

    old: str
    new: str
    is_commit: bool  # made by `git commit`, and not by a pull, a merge, a reset or a switch


class WorkTree:
    """Caches all that it reads. Paths are from the top, and the id of an absent file is ""."""

    def __init__(self, checkout: Checkout, status: Status | None = None) -> None:
        self.top = checkout.root
        self._checkout = checkout
        self._repository = open_repository(self.top)
        self._given = status
        self._trees: dict[str, pygit2.Tree] = {}
        self._ids: dict[str, str] = {}
        self._differences: dict[tuple[str, str], frozenset[str]] = {}

    @cached_property
    def head(self) -> str:
        return self._commit("HEAD")

    @cached_property
    def merging(self) -> str:
        """The commit that an unfinished merge brings in, or ""."""
        return self._commit("MERGE_HEAD")

    @cached_property
    def uncommitted(self) -> dict[str, Uncommitted]:
        """The staged, edited, deleted and untracked files."""
        changes = (self._given or read_status(self.top, SECONDS)).changes
        # After `git rm --cached` a file is listed twice, and the first entry has the index's side.
        return {c.path.rstrip("/"): c for c in reversed(changes) if c.kind != "ignored"}

    def uncommitted_among(self, folder: Path, pathspecs: Sequence[str]) -> set[str]:
        """Return the uncommitted files that these operands of a git command in `folder` name."""
        return {change.path for change in read_status(folder, SECONDS, pathspecs=pathspecs).changes}

    def tracked_among(self, folder: Path, pathspecs: Sequence[str]) -> set[str]:
        """Return the index's files that these operands of a git command in `folder` name."""
        return set(
            names(ask_git(folder, SECONDS, "ls-files", "-z", "--full-name", "--", *pathspecs))
        )

    def id_at(self, commit: str, path: str) -> str:
        if commit and commit not in self._trees:
            self._trees[commit] = self._repository[commit].peel(pygit2.Tree)
        found = lookup(self._trees[commit], path) if commit else None
        return "" if found is None or isinstance(found, pygit2.Tree) else str(found.id)

    def id_on_disk(self, path: str) -> str:
        """Return the id that the file would have in a commit, so that committing changes no id."""
        if path not in self.uncommitted:
            return self.id_at(self.head, path)
        if path not in self._ids:
            self._ids[path] = self._hash(self.top / path)
        return self._ids[path]

    def read_blob(self, id: str, path: str) -> bytes:
        """Return a file's content. A submodule has none here."""
        is_absent = not id or (id not in self._repository and not (self.top / path).is_file())
        return b"" if is_absent else stored_blob(self._repository, id, path).read()

    def is_ignored(self, path: str) -> bool:
        return self._repository.path_is_ignored(path) and not self.id_at(self.head, path)

    def differing(self, old: str, new: str) -> frozenset[str]:
        """Return the files that differ between two commits."""
        if old != new and (old, new) not in self._differences:
            options = ("-r", "-z", "--name-only", "--no-renames")
            sides = old or _EMPTY_TREE, new or _EMPTY_TREE
            listing = ask_git(self.top, SECONDS, "diff-tree", *options, *sides)
            self._differences[old, new] = frozenset(names(listing))
        return self._differences.get((old, new), frozenset())

    def merge_base(self, other: str) -> str:
        shared = self._repository.merge_base(self.head, other) if self.head and other else None
        return str(shared or "")

    def has_commit(self, id: str) -> bool:
        return not id or id in self._repository

    def branch_base(self) -> str:
        """Return the merge base with the default branch, or on that one with its upstream."""
        default = default_branch(self.top) if self.head else None
        if default is None:
            return ""
        if checked_out_branch(self._checkout) != default.name:
            return self.merge_base(self._commit(default.ref))
        with suppress(pygit2.GitError):  # it has no upstream
            if upstream := self._commit(f"{default.name}@{{upstream}}"):
                return self.merge_base(upstream)
        return self.merge_base(self._commit(default.ref)) if default.remote else ""

    def log_position(self) -> int:
        """Return the length of HEAD's reflog, for a later call of `moves_since`."""
        found = stamp(self._checkout.git_dir / "logs/HEAD")
        return found.size if found else 0

    def moves_since(self, commit: str, position: int) -> Iterator[Move]:
        """Yield HEAD's way from `commit`. All the steps between two commits make one move."""
        entries: list[bytes] = []
        with suppress(FileNotFoundError), (self._checkout.git_dir / "logs/HEAD").open("rb") as log:
            log.seek(position)
            entries = log.read().splitlines()
        for entry in entries:
            header, _, message = entry.decode(errors="replace").partition("\t")
            if message.startswith(("commit:", "commit (amend):", "commit (initial):")):
                old, new = (id if id.strip("0") else "" for id in header.split()[:2])
                yield from [Move(commit, old, is_commit=False)] * (old != commit)
                yield Move(old, new, is_commit=True)
                commit = new
        yield from [Move(commit, self.head, is_commit=False)] * (self.head != commit)

    def recent_commits(self, limit: int) -> Iterator[tuple[str, str, str]]:
        """Yield the parent, id and subject of HEAD's latest commits, leaving out merges."""
        commits = self._repository.walk(self.head)
        for commit in islice((each for each in commits if len(each.parent_ids) < 2), limit):
            subject = commit.raw_message.decode(errors="replace").partition("\n")[0]
            if commit.parent_ids or not self._repository.is_shallow:  # or all would seem new
                yield "".join(map(str, commit.parent_ids)), str(commit.id), subject

    def _commit(self, revision: str) -> str:
        commit = find_commit(self._repository, revision)
        return str(commit.id) if commit else ""

    def _hash(self, file: Path) -> str:
        if file.is_symlink():
            return str(pygit2.hash(os.fsencode(os.readlink(file))))
        if file.is_dir():
            nested = Checkout.at(file)
            return WorkTree(nested)._whole_id() if nested else ""
        if (found := stamp(file)) is None:
            return ""
        if found.size > _MAX_HASHED_BYTES or not (file.is_file() and os.access(file, os.R_OK)):
            return str(tuple(found))
        return str(self._repository.hashfile(os.fsdecode(file)))

    def _whole_id(self) -> str:
        """Identify a submodule's content: by its commit, unless it has uncommitted changes."""
        changes = sorted((path, self.id_on_disk(path)) for path in self.uncommitted)
        digest = hashlib.sha256(ascii((self.head, changes)).encode()).hexdigest()
        return digest if changes else self.head
