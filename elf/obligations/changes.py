"""Turn the differences between two versions of a work tree into changes for the policy."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from posixpath import basename
from typing import NamedTuple

from elf.git.snapshots import WorkTree
from elf.obligations.state import from_root
from elf.policy.changes import BeforeAndAfter, FileChange
from elf.policy.state import State

_MAX_COMPARED_PAIRS = 2500  # beyond it, a file is compared only with those of the same name
_MAX_NAMESAKES = 200
_RENAME_SIMILARITY = 0.5  # git's own threshold


class Sides(NamedTuple):
    """A file's ids before and after. "" stands for an absent file."""

    old: str
    new: str
    is_on_disk: bool = True  # where to read the new side: the disk, or else git's objects


def since_commit(tree: WorkTree, commit: str, paths: Iterable[str]) -> dict[str, Sides]:
    """Compare these files in a commit and on the disk."""
    return {path: Sides(tree.id_at(commit, path), tree.id_on_disk(path)) for path in paths}


def between_commits(tree: WorkTree, old: str, new: str, paths: Iterable[str]) -> dict[str, Sides]:
    """Compare these files in two commits, and leave out the equal ones."""
    found = {path: Sides(tree.id_at(old, path), tree.id_at(new, path), False) for path in paths}
    return {path: sides for path, sides in found.items() if sides.old != sides.new}


def file_changes(tree: WorkTree, root: Path, files: Mapping[str, Sides]) -> list[FileChange]:
    """Return a change for each file. A renamed one is compared with its source."""
    seen, sources = from_root(tree.top, root), dict(_renames(tree, files))

    def load(path: str) -> BeforeAndAfter:
        source = sources.get(path, path)
        return BeforeAndAfter(_old(tree, source, files[source]), _new(tree, path, files[path]))

    return [
        FileChange(seen(path), partial(load, path), seen(sources[path]) if path in sources else "")
        for path in sorted(files.keys() - sources.values())
    ]


def _old(tree: WorkTree, path: str, sides: Sides) -> bytes:
    return tree.read_blob(sides.old, path)


def _new(tree: WorkTree, path: str, sides: Sides) -> bytes:
    if not sides.is_on_disk:
        return tree.read_blob(sides.new, path)
    file = tree.top / path
    return b"" if file.is_symlink() else State().read(file)


def _renames(tree: WorkTree, files: Mapping[str, Sides]) -> Iterator[tuple[str, str]]:
    """Yield each new file that has a deleted one's content, or most of it, with that source."""
    deleted = {path: sides.old for path, sides in files.items() if sides.old and not sides.new}
    added = [path for path, sides in files.items() if sides.new and not sides.old]
    by_id = {id: path for path, id in deleted.items()}
    for path in list(added):
        if source := by_id.pop(files[path].new, None):
            del deleted[source]
            added.remove(path)
            yield path, source
    is_many = len(added) * len(deleted) > _MAX_COMPARED_PAIRS
    namesakes = defaultdict(list)
    for path in deleted:
        namesakes[basename(path)].append(path)
    old_lines = cache(lambda path: set(_old(tree, path, files[path]).splitlines()))
    for path in added:
        near = namesakes[basename(path)][:_MAX_NAMESAKES] if is_many else deleted
        sources = [source for source in near if source in deleted]
        lines = set(_new(tree, path, files[path]).splitlines()) if sources else set()
        scores = {source: _similarity(lines, old_lines(source)) for source in sources}
        source = max(scores, key=scores.__getitem__, default="")
        if source and scores[source] >= _RENAME_SIMILARITY:
            del deleted[source]
            yield path, source


def _similarity(one: set[bytes], other: set[bytes]) -> float:
    return len(one & other) / max(len(one), len(other), 1)
