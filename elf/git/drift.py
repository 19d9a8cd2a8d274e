"""Measure how the files that an entry is about have changed since it was written."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path

import pygit2

from elf.git.process import GitError
from elf.git.repository import find_commit, open_repository
from elf.git.trees import lookup, stored_blob, walk

# A hook cannot wait for a long history, a wide search or a big file.
_MAX_COMMITS = 1000
_MAX_SEARCHED = 20_000
_MAX_COMPARED = 20  # a glob that matches more is about an area, not about particular code
_MAX_BYTES = 1 << 20
_FEW_LINES = 4  # changing no more than this is never much


@dataclass(frozen=True)
class Drift:
    existed: bool  # some file matched when the entry was written
    matching: tuple[str, ...]  # some of the files that match now
    rewritten: float  # the share of their lines that has changed since, from 0 to 1


class Timeline:
    """A commit and its first parents, with a cache of the trees that were read."""

    def __init__(self, top: Path, revision: str, entries_folder: str) -> None:
        self._repository = open_repository(top)
        self._revision = revision
        self._tip = find_commit(self._repository, revision)
        self._folder = entries_folder
        # A folder of 10,000 memories takes milliseconds to parse, and a listing may take more.
        self._parsed = lru_cache(24)(self._tree)
        self._listing = lru_cache(4)(self._list)

    def refresh(self) -> None:
        """Look the revision up again. The history that has been read stays cached."""
        self._tip = find_commit(self._repository, self._revision)
        vars(self).pop("_spans", None)

    def drift(
        self, name: str, saved: bytes | None, folder: str, matches: Callable[[str], bool]
    ) -> Drift:
        """Measure the change to matching files in `folder` since the file `name` last changed.

        `saved` is that file in the work tree, where it may have been edited since the commit.
        """
        if self._tip is None:
            return Drift(False, (), 0)
        try:
            now = self._matching(self._tip, folder, matches)
            then = self._matching(self._written_in(name, saved) or self._tip, folder, matches)
            share = self._rewritten(then, now) if len(then) <= _MAX_COMPARED else 0
        except (KeyError, pygit2.GitError) as error:
            raise GitError(f"This clone lacks part of its history: {error}") from error
        return Drift(bool(then), tuple(now), share)

    def _written_in(self, name: str, saved: bytes | None) -> pygit2.Commit | None:
        current = self._version(self._spans[0][1], name)
        if current is None or not (
            saved is None or stored_blob(self._repository, current, name).has_text(saved)
        ):
            return None
        older = bisect_left(self._spans, True, key=lambda s: self._version(s[1], name) != current)
        return self._spans[older - 1][0]

    def _version(self, found: pygit2.Object | None, name: str) -> pygit2.Oid | None:
        for part in name.split("/"):
            if not isinstance(found, pygit2.Tree):
                return None
            found = lookup(self._parsed(found.id), part)
        return _id(found)

    @cached_property
    def _spans(self) -> list[tuple[pygit2.Commit, pygit2.Object | None]]:
        """Each version of the entries folder, newest first, with the first commit to have it."""
        assert self._tip
        spans = [(self._tip, lookup(self._tip.tree, self._folder))]
        for _ in range(_MAX_COMMITS):
            commit, entries = spans[-1]
            parent = self._repository.get(commit.parent_ids[0]) if commit.parent_ids else None
            if entries is None or not isinstance(parent, pygit2.Commit):
                break
            earlier = lookup(parent.tree, self._folder)
            if _id(earlier) == _id(entries):
                spans.pop()
            spans.append((parent, earlier))
        return spans

    def _matching(
        self, commit: pygit2.Commit, folder: str, matches: Callable[[str], bool]
    ) -> dict[str, pygit2.Oid]:
        found = (file for file in self._listing(commit.id, folder) if matches(file[0]))
        return dict(islice(found, _MAX_COMPARED + 1))

    def _list(self, commit: pygit2.Oid, folder: str) -> list[tuple[str, pygit2.Oid]]:
        return list(islice(walk(self._tree(commit), folder), _MAX_SEARCHED))

    def _tree(self, id: pygit2.Oid) -> pygit2.Tree:
        return self._repository[id].peel(pygit2.Tree)

    def _rewritten(self, then: dict[str, pygit2.Oid], now: dict[str, pygit2.Oid]) -> float:
        """Return the share of lines that changed, ignoring added files and moved lines."""
        if all(now.get(path) == id for path, id in then.items()) or len(now) > _MAX_COMPARED:
            return 0
        kept = total = touched = 0
        for path, id in then.items():
            old, new = self._lines(id), self._lines(now.get(path))
            kept += (old & new).total()
            total += max(old.total(), new.total())
            touched += (old - new).total() + (new - old).total()
        return 1 - kept / total if touched > _FEW_LINES else 0

    def _lines(self, id: pygit2.Oid | None) -> Counter[bytes]:
        data = self._repository[id].read_raw()[:_MAX_BYTES] if id else b""
        return Counter(filter(None, map(bytes.strip, data.splitlines())))


def _id(found: pygit2.Object | None) -> pygit2.Oid | None:
    return None if found is None else found.id
