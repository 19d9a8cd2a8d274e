"""Fetch and push. Git carries the transfer, since it knows the user's credentials and ssh hosts."""

import re
from pathlib import Path
from urllib.parse import quote

from elf.git.branches import Branch
from elf.git.process import GitError, run_git
from elf.git.repository import commit_id, merge_base
from elf.git.trees import Blob

_NO_LOGIN = r"Authentication failed|could not read (Username|Password)|Permission denied \("
_LOGIN_ADVICE = "ELF never asks for a password: set up a credential helper or an ssh agent."


def fetch(top: Path, remote: str, branch: str | None, timeout: float) -> None:
    """Fetch `branch`, even in a single-branch clone, or else the configured refspecs."""
    refspecs = [f"+refs/heads/{branch}:{Branch(branch, remote).ref}"] if branch else []
    _transfer(top, "fetch", "--no-recurse-submodules", "--", remote, *refspecs, timeout=timeout)


def push(top: Path, remote: str, branch: str, timeout: float) -> None:
    """Push only this branch, whatever the configuration would add, and never by force."""
    ref = Branch(branch).ref
    options = ("--no-follow-tags", "--recurse-submodules=no")
    _transfer(top, "push", *options, "--", remote, f"{ref}:{ref}", timeout=timeout)


def fetching(top: Path, blob: Blob) -> Blob:
    """Wrap a blob so that a partial clone fetches it when it is read. Too slow for a hook."""

    def read() -> bytes:
        try:
            return blob.read()
        except GitError:
            return run_git(top, "cat-file", "blob", blob.id)

    return Blob(blob.id, read)


def is_pushed(top: Path, remote: str, branch: str) -> bool:
    """Return whether the remote, as last fetched, has every commit of the branch."""
    ref = Branch(branch).ref
    return merge_base(top, ref, Branch(branch, remote).ref) == commit_id(top, ref)


def pull_request_url(origin: str | None, target: str, branch: str) -> str | None:
    """Return the URL that opens a pull request, or None on an unknown forge."""
    host, to, new = (origin or "").partition("/")[0], quote(target), quote(branch)
    pages = {
        "github.com": f"compare/{to}...{new}?expand=1",
        "codeberg.org": f"compare/{to}...{new}",
        "gitlab.com": f"-/merge_requests/new?merge_request%5Bsource_branch%5D={new}",
        "bitbucket.org": f"pull-requests/new?source={new}&dest={to}",
    }
    return f"https://{origin}/{pages[host]}" if host in pages else None


def _transfer(top: Path, command: str, *arguments: str, timeout: float) -> None:
    try:
        run_git(top, command, "--progress", *arguments, timeout=timeout)
    except GitError as error:
        if re.search(_NO_LOGIN, str(error)):
            raise GitError(f"{error}\n{_LOGIN_ADVICE}") from error
        raise
