"""Say whose work an uncommitted file is: the person's, or the session's own."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from elf.git.status import Stamp, stamp, stash_ids, work_trees
from elf.losses.clock import TICK_NS
from elf.workspace.checkout import Checkout


class Owner(Enum):
    SESSION = auto()
    PERSON = auto()
    UNKNOWN = auto()


class Claim(NamedTuple):
    """A file that was the person's uncommitted work when a turn began."""

    stamp: Stamp | None  # None for a file that they had deleted
    head_blob: str | None  # what a commit of their work replaces; None if no one commit saves it


@dataclass(frozen=True)
class Ownership:
    """The person's work at the start of a turn. Paths are absolute, with links resolved."""

    since_ns: int  # when the session began
    trees: tuple[str, ...]  # the folders that were looked at, the project's first
    unlisted: tuple[str, ...]  # folders in them that were too large or too slow to list
    claims: Mapping[str, Claim]
    stashes: tuple[str, ...]

    @classmethod
    def from_json(cls, text: str) -> Self:
        since_ns, trees, unlisted, rows, stashes = json.loads(text)
        claims = {
            path: Claim(found and Stamp(*found), blob) for path, (found, blob) in rows.items()
        }
        return cls(since_ns, tuple(trees), tuple(unlisted), claims, tuple(stashes))

    def to_json(self) -> str:
        return json.dumps([getattr(self, field.name) for field in fields(self)])


class Owners:
    """Compares the disk, as it is now, with what was the person's when the turn began."""

    def __init__(self, ownership: Ownership) -> None:
        self._known = ownership

    def of(self, path: str) -> Owner:
        """Return whose work an uncommitted file, or a deletion, is."""
        inside = f"{path}/"
        if not inside.startswith(self._trees) or inside.startswith(self._unlisted):
            return Owner.UNKNOWN
        found = stamp(path)
        repository, is_in_git_folder, _ = inside.partition("/.git/")
        is_theirs = (
            self._is_claimed(path, found)
            or (is_in_git_folder and f"{repository}/.git" in self._known.claims)
            or path in self._unstashed
            or (found and found.changed_ns < self._known.since_ns - TICK_NS)
            or (found and self._was_moved(path, found))
        )
        return Owner.PERSON if is_theirs else Owner.SESSION

    def _is_claimed(self, path: str, found: Stamp | None) -> bool:
        claim = self._known.claims.get(path)
        if claim is None or claim.head_blob is None or claim.stamp == found:
            return claim is not None
        checkout = Checkout.around(Path(path).parent)
        if checkout is None:
            return True
        from elf.git.holdings import was_committed_over  # slow to import, and seldom needed

        name = Path(path).relative_to(checkout.root).as_posix()
        return not was_committed_over(checkout.root, name, claim.head_blob)

    def _was_moved(self, path: str, found: Stamp) -> bool:
        """Return whether this is a claimed file under another name, and no reuse of its inode."""
        former, then = self._by_inode.get(found.inode, (path, found))
        if former == path:
            return False
        return then.modified_ns == found.modified_ns or stamp(former) in (None, found)

    @cached_property
    def _by_inode(self) -> dict[int, tuple[str, Stamp]]:
        claims = self._known.claims.items()
        return {each.stamp.inode: (path, each.stamp) for path, each in claims if each.stamp}

    @cached_property
    def _checkout(self) -> Checkout | None:
        return Checkout.at(Path(self._known.trees[0]))

    @cached_property
    def _trees(self) -> tuple[str, ...]:
        """The folders that were looked at, and the work trees that this turn has added."""
        added = work_trees(self._checkout) if self._checkout else ()
        return tuple({f"{tree}/" for tree in (*self._known.trees, *added)})

    @cached_property
    def _unlisted(self) -> tuple[str, ...]:
        return tuple(f"{folder}/" for folder in self._known.unlisted)

    @cached_property
    def _unstashed(self) -> set[str]:
        """The files of the stashes that have been popped since the turn began."""
        if not (self._checkout and self._known.stashes):
            return set()
        popped = set(self._known.stashes).difference(stash_ids(self._checkout.common_dir))
        if not popped:
            return set()
        from elf.git.holdings import stashed_paths

        names = {name for id in popped for name in stashed_paths(self._checkout.root, id)}
        return {tree + name for tree in self._trees for name in names}
