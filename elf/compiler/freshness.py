"""Say when an entry may be stale: the files that it is about are gone, or much changed."""

import json
import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from elf.compiler.enclosing import at_home
from elf.model.entries import PROJECT, Body, Entry, Heuristic, Memory, trigger_keys
from elf.model.errors import ElfError
from elf.model.fields import Syntax
from elf.policy.globs import matches
from elf.store.cache import cache_folder, digest
from elf.workspace.files import private_file
from elf.workspace.paths import is_absolute
from elf.workspace.project import ENTRIES_FOLDER, Workspace
from elf.workspace.stamps import StampCheck, stamp, stamps_of

if TYPE_CHECKING:
    from elf.git.drift import Timeline

_STALE_SHARE = 0.5  # of the lines, changed
_LISTING_SECONDS = 2

_Facts = tuple[bool, list[str], float]  # a Drift, in the form that the cache keeps


def subjects(entry: Entry[Body]) -> list[str]:
    """Return the globs of the files that an entry is about. Not a guard's, which may not exist."""
    globs: Iterable[str] = ()
    if isinstance(entry.body, Memory):
        globs = entry.body.paths
    elif isinstance(entry.body, Heuristic):
        keys = trigger_keys(Syntax.PATH)
        globs = (glob for when in entry.body.when for key in keys for glob in getattr(when, key))
    # Upstream's files may simply not have reached this branch yet.
    if entry.origin != PROJECT or entry.via == "upstream":
        return []
    return [glob for glob in dict.fromkeys(globs) if _is_inside(glob.replace("\\", "/"))]


class Freshness:
    """Checks entries against the work tree, or against the commit `revision`."""

    def __init__(self, workspace: Workspace, revision: str | None = None) -> None:
        self._workspace = workspace
        self._revision = revision
        self._record = cache_folder(workspace) / "freshness.jsonl"
        self._enclosing: dict[str, Freshness] = {}  # by base
        self._head = ""
        self._head_files = StampCheck({})
        self._known: dict[str, _Facts] = {}
        self._timeline: Timeline | None = None
        self._listing: tuple[float, list[str]] | None = None  # with the time that it expires

    def note(self, entry: Entry[Body]) -> str:
        """Return a short staleness warning for the entry, or ""."""
        if entry.base:
            if entry.base not in self._enclosing:
                there = self._workspace.at(entry.base)
                self._enclosing[entry.base] = Freshness(there, self._revision)
            return self._enclosing[entry.base].note(at_home(entry))
        gone, changed = [], []
        for glob in subjects(entry):
            existed, matching, rewritten = self._facts(entry, glob)
            # A trigger may wait for files to come, and its wildcards speak of no file's content.
            is_memory = isinstance(entry.body, Memory)
            if not self._exists(glob, matching):
                if existed or (is_memory and not self._revision):
                    gone.append(glob)
            elif rewritten > _STALE_SHARE and (is_memory or not _has_wildcard(glob)):
                changed.append(glob)
        if gone:
            return f"may be stale: {_listed(gone, 'is', 'are')} gone"
        if changed:
            return f"may be stale: {_listed(changed, 'has', 'have')} changed much since"
        return ""

    def _exists(self, glob: str, matching: list[str]) -> bool:
        if self._revision:
            return bool(matching)
        root = self._workspace.root
        if any(os.path.lexists(root / name) for name in (glob, *matching)):
            return True
        checkout, fixed = self._workspace.checkout, _fixed_part(glob)
        is_sparse = checkout is not None and (checkout.git_dir / "info/sparse-checkout").exists()
        if not (is_sparse or os.path.lexists(root / fixed)):
            return False
        found = (name for name in self._files() if name.startswith(fixed) and matches(glob, name))
        return any(is_sparse or os.path.lexists(root / name) for name in found)

    def _files(self) -> list[str]:
        """List the project's files. Slow: only for a file that is new, gone or sparse."""
        from elf.git.worktree import project_files

        if not (self._listing and time.monotonic() < self._listing[0]):
            files = project_files(self._workspace)
            self._listing = time.monotonic() + _LISTING_SECONDS, files
        return self._listing[1]

    def _facts(self, entry: Entry[Body], glob: str) -> _Facts:
        checkout = self._workspace.checkout
        if checkout is None:
            return False, [], 0
        if self._revision:
            return self._ask_git(entry, glob)
        if not (self._head and self._head_files.is_intact()):
            stamps = stamps_of(checkout.head_files())
            self._head, self._head_files = digest(*stamps.values()), StampCheck(stamps)
            self._known, self._listing = self._recorded(self._head), None
            if self._timeline:
                self._timeline.refresh()
        key = digest(entry.file, stamp(os.path.join(self._workspace.root, entry.file)), glob)
        if key not in self._known:
            self._known[key] = self._ask_git(entry, glob)
            with suppress(OSError), private_file(self._record).open("a", encoding="ascii") as file:
                file.write(json.dumps([self._head, key, *self._known[key]]) + "\n")
        return self._known[key]

    def _recorded(self, head: str) -> dict[str, _Facts]:
        """Load the results cached for this HEAD, which spares a hook importing pygit2."""
        with suppress(OSError, ValueError, TypeError):
            rows = json.loads(b"[%b]" % b",".join(self._record.read_bytes().splitlines()))
            known = {key: (was, names, share) for at, key, was, names, share in rows if at == head}
            if known:
                return known
        with suppress(OSError):
            self._record.unlink()
        return {}

    def _ask_git(self, entry: Entry[Body], glob: str) -> _Facts:
        from elf.git.drift import Timeline

        workspace = self._workspace
        prefix = workspace.prefix
        try:
            self._timeline = self._timeline or Timeline(
                workspace.require_top(), self._revision or "HEAD", prefix + ENTRIES_FOLDER
            )
            drift = self._timeline.drift(
                entry.file.removeprefix(f"{ENTRIES_FOLDER}/"),
                None if self._revision else _saved(workspace.root / entry.file),
                (prefix + _fixed_part(glob)).rstrip("/"),
                lambda path: matches(glob, path.removeprefix(prefix)),
            )
        except ElfError:  # without history, the files on disk still tell what is gone
            return False, [], 0
        matching = [path.removeprefix(prefix) for path in drift.matching[:3]]
        return drift.existed, matching, drift.rewritten


def _saved(path: Path) -> bytes:
    try:
        return path.read_bytes() if path.is_file() else b""
    except OSError:
        return b""


def _is_inside(glob: str) -> bool:
    return not (is_absolute(glob) or glob.startswith("~") or ".." in glob.split("/"))


def _has_wildcard(glob: str) -> bool:
    return re.search(r"[*?\[{]", glob) is not None


def _fixed_part(glob: str) -> str:
    """Return the leading path of a glob, up to its first wildcard."""
    pattern = glob.replace("\\", "/")
    parts = pattern.split("/") if "/" in pattern.rstrip("/") else []
    fixed = takewhile(lambda part: not _has_wildcard(part), parts)
    return "/".join(part for part in fixed if part not in ("", "."))


def _listed(globs: list[str], one: str, many: str) -> str:
    more = f" and {len(globs) - 2} more" if len(globs) > 2 else ""
    return f"{', '.join(globs[:2])}{more} {many if globs[1:] else one}"
