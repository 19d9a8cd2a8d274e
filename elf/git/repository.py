"""Open a repository and resolve its revisions, with readable errors for libgit2's."""

import os
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pygit2
from pygit2.enums import RepositoryOpenFlag

from elf.git.process import NO_NETWORK, GitError, run_git


class UnsupportedRepositoryError(GitError):
    """Git may be able to read this repository, but libgit2 is not."""


def open_repository(top: Path, *, bare: bool = False) -> pygit2.Repository:
    flags = RepositoryOpenFlag.NO_SEARCH | (RepositoryOpenFlag.BARE if bare else 0)
    try:
        return _without_cycles(pygit2.Repository(str(top), flags))
    except (pygit2.GitError, OSError, ValueError) as error:
        cause = str(error)
        if "sha256" in cause or "objectformat" in cause:
            cause = "it uses SHA-256 object names, which libgit2 cannot read"
        elif "refstorage" in cause:
            cause = "it keeps its branches in a reftable, which libgit2 cannot read"
        message = f"ELF cannot open the git repository at {top}: {cause}."
        raise UnsupportedRepositoryError(message) from error


def _without_cycles(repository: pygit2.Repository) -> pygit2.Repository:
    """Let a repository be freed as soon as it is unused, which a resident engine depends on.

    Its collections refer back to it, and Python's collector cannot see how much libgit2 holds.
    """
    weak = weakref.proxy(repository)
    for name in ("branches", "references", "remotes", "submodules"):
        setattr(repository, name, type(getattr(repository, name))(weak))
    return repository


@contextmanager
def reading(top: Path) -> Iterator[pygit2.Repository]:
    """Open the repository at `top`, and turn libgit2's errors in the block into `GitError`."""
    repository = open_repository(top)
    try:
        yield repository
    except (pygit2.GitError, KeyError) as error:
        raise GitError(
            f"Git cannot read the repository at {top}: {error}. "
            "It may be damaged, or a shallow or partial clone that lacks this part."
        ) from error


def find_commit(repository: pygit2.Repository, revision: str) -> pygit2.Commit | None:
    try:
        return repository.revparse_single(revision).peel(pygit2.Commit)
    except (KeyError, ValueError):
        return None


def commit_id(top: Path, revision: str) -> str | None:
    """Return the full id of the commit that `revision` names, or None."""
    with reading(top) as repository:
        commit = find_commit(repository, revision)
        return str(commit.id) if commit else None


def commit_id_through_git(top: Path, revision: str) -> str | None:
    """Resolve a revision by running git, for a repository that libgit2 cannot read."""
    question = os.fsencode(f"{revision}^{{commit}}\n")
    answer = run_git(top, "cat-file", "--batch-check", stdin=question, env=NO_NETWORK).split()
    return answer[0].decode() if answer[1:2] == [b"commit"] else None


def is_commit(top: Path, revision: str) -> bool:
    try:
        return commit_id(top, revision) is not None
    except UnsupportedRepositoryError:
        return commit_id_through_git(top, revision) is not None


def merge_base(top: Path, one: str, other: str) -> str | None:
    """Return the last commit that two revisions share, or None, as in a shallow clone."""
    with reading(top) as repository:
        first, second = find_commit(repository, one), find_commit(repository, other)
        shared = repository.merge_base(first.id, second.id) if first and second else None
        return str(shared) if shared else None
