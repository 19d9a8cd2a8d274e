"""A repository's remotes and branches."""

from dataclasses import dataclass
from pathlib import Path

import pygit2

from elf.git.repository import reading

_USUAL_NAMES = ("main", "master", "trunk", "develop")
_OPERATIONS = {
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
}


@dataclass(frozen=True)
class Branch:
    name: str
    remote: str | None = None  # None for a local one

    @property
    def ref(self) -> str:
        return f"refs/remotes/{self}" if self.remote else f"refs/heads/{self.name}"

    def __str__(self) -> str:
        return f"{self.remote}/{self.name}" if self.remote else self.name


def default_remote(top: Path) -> str | None:
    with reading(top) as repository:
        return next(iter(_remotes(repository)), None)


def default_branch(top: Path) -> Branch | None:
    """Return the remote's default branch, which has no unpushed commits, or else a local one."""
    with reading(top) as repository:
        remote = next(iter(_remotes(repository)), None)
        names = [*_USUAL_NAMES]
        if "init.defaultBranch" in repository.config:
            names.append(str(repository.config["init.defaultBranch"]))
        if head := _reference(repository, f"refs/remotes/{remote}/HEAD"):
            names.insert(0, str(head.target).removeprefix(f"refs/remotes/{remote}/"))
        candidates = [Branch(name, owner) for owner in (remote, None) for name in names]
        if not (repository.head_is_unborn or repository.head_is_detached):
            current = repository.head.shorthand
            own = [name for name in repository.branches.local if not name.startswith("elf/")]
            if own == [current]:  # the only branch is the default, whatever its name
                candidates += [Branch(current, remote), Branch(current)]
        return next((each for each in candidates if _reference(repository, each.ref)), None)


def remote_branch(top: Path, name: str) -> Branch | None:
    """Parse a name such as origin/main as a remote's branch, fetched yet or not."""
    with reading(top) as repository:
        short = name.removeprefix("refs/").removeprefix("remotes/")
        for remote in sorted(_remotes(repository), key=len, reverse=True):
            if short.startswith(f"{remote}/") and is_branch_name(short):
                return Branch(short.removeprefix(f"{remote}/"), remote)
    return None


def is_branch_name(name: str) -> bool:
    is_plain = name.isprintable() and not name.startswith(("-", "+")) and name not in ("HEAD", "@")
    return is_plain and pygit2.reference_is_valid_name(f"refs/heads/{name}")


def is_taken(top: Path, name: str) -> bool:
    """Return whether this clone, or a remote as last fetched, has a branch by this name."""
    with reading(top) as repository:
        owners = (None, *_remotes(repository))
        return any(_reference(repository, Branch(name, owner).ref) for owner in owners)


def operation_in_progress(git_dir: Path) -> str | None:
    return next((name for file, name in _OPERATIONS.items() if (git_dir / file).exists()), None)


def _remotes(repository: pygit2.Repository) -> list[str]:
    """Return the remotes' names, with origin first."""
    return sorted(filter(None, repository.remotes.names()), key=lambda name: name != "origin")


def _reference(repository: pygit2.Repository, ref: str) -> pygit2.Reference | None:
    return repository.references.get(ref) if pygit2.reference_is_valid_name(ref) else None
