"""Fetch sources into bare repositories. A source's URL and revision are untrusted."""

import re
from contextlib import suppress

import pygit2

from elf.git.process import GitError, run_git
from elf.git.repository import commit_id
from elf.workspace.files import private_folder, write_atomically
from elf.workspace.mirrors import Mirror

_TRANSPORTS = {"GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file"}  # the others can run programs
_BRANCHES = "+refs/heads/*:refs/heads/*"  # tags come along, and one that is here is never moved
_LATEST = "refs/elf/latest"


def pinned_commit(mirror: Mirror, revision: str) -> str | None:
    """Return the commit that `revision` names, or None if it has not been fetched."""
    if not (mirror.marker.exists() and _is_revision(revision)):
        return None
    return commit_id(mirror.folder, revision)


def is_branch(mirror: Mirror, revision: str) -> bool:
    """Return whether `revision` is a branch, which moves and so pins nothing."""
    name = revision.removeprefix("refs/heads/")
    return revision == "HEAD" or pinned_commit(mirror, f"refs/heads/{name}") is not None


def fetch_source(mirror: Mirror, revision: str, timeout: float) -> str:
    """Fetch a source, and return the commit that `revision` names."""
    if not _is_revision(revision):
        raise GitError(f"`{revision}` is not the name of a commit, a tag or a branch.")
    _fetch(mirror, _BRANCHES, timeout)
    if revision == "HEAD":
        _find_default_branch(mirror, timeout)
    elif not pinned_commit(mirror, revision):
        # No branch holds it. A ref of its own keeps it from being collected.
        is_id = re.fullmatch(r"[0-9a-f]{40}", revision)
        with suppress(GitError):
            _fetch(mirror, f"{revision}:refs/{'elf' if is_id else 'tags'}/{revision}", timeout)
    if commit := pinned_commit(mirror, revision):
        return commit
    raise GitError(f"It has no revision {revision}.")


def _find_default_branch(mirror: Mirror, timeout: float) -> None:
    try:
        _fetch(mirror, f"+HEAD:{_LATEST}", timeout)
        default = _LATEST
    except GitError:  # a bare repository's HEAD may name a branch that was never pushed
        usual = ("refs/heads/main", "refs/heads/master")
        default = next((ref for ref in usual if pinned_commit(mirror, ref)), "")
        if not default:
            raise
    run_git(mirror.folder, "--git-dir=.", "symbolic-ref", "HEAD", default)
    write_atomically(mirror.marker, b"")


def _fetch(mirror: Mirror, refspec: str, timeout: float) -> None:
    if mirror.url.startswith("-") or re.match(r"[\w+.-]+::", mirror.url):
        raise GitError("Its URL must be https, http, ssh, git or a folder.")
    if not mirror.marker.exists():
        pygit2.init_repository(private_folder(mirror.folder), bare=True)
    # Without housekeeping, a pinned commit outlives a forced push.
    settings = ("--git-dir=.", "-c", "gc.auto=0", "-c", "maintenance.auto=false")
    arguments = ("fetch", "--progress", "--prune", "--no-prune-tags", "--", mirror.url, refspec)
    run_git(mirror.folder, *settings, *arguments, env=_TRANSPORTS, timeout=timeout)
    write_atomically(mirror.marker, b"")


def _is_revision(text: str) -> bool:
    is_plain = text.isprintable() and not text.startswith(("-", "+"))
    return is_plain and pygit2.reference_is_valid_name(f"refs/tags/{text}")
