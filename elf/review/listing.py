"""Filter entries and find their status, for `elf list`, `elf show` and the web page."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, is_dataclass
from functools import cache, lru_cache
from typing import Any

from elf.compiler.catalog import Catalog
from elf.compiler.entry_file import EntryFile
from elf.git.trees import Blob
from elf.git.worktree import entries_are_in_place, entries_at_head
from elf.model.entries import BUILTIN, PROJECT, Body, Entry, Kind, Memory, Rewrite, retired_by
from elf.syntax.headings import under_own_heading
from elf.syntax.yaml.reader import read_file
from elf.syntax.yaml.writer import to_data
from elf.workspace.project import Workspace
from elf.workspace.stamps import stamp


@dataclass(frozen=True)
class Listed:
    entry: Entry[Body]
    in_force: bool
    git: str | None  # committed, uncommitted, pending, upstream or head; None if not in git
    held: bool = False  # HEAD's version of the guard applies, whatever the work tree says

    @property
    def marks(self) -> list[str]:
        """Return labels for a status other than committed and in force."""
        git = None if self.git in ("committed", "head") else self.git
        held = "held by HEAD" if self.held else None
        place = self.entry.base and f"from {self.entry.base}"
        idle = None if self.in_force else "not in force"
        return [mark for mark in (place, git, held, idle) if mark]

    @property
    def summary(self) -> str:
        body = self.entry.body
        text = f"{', '.join(body.from_)} -> {body.to}" if isinstance(body, Rewrite) else body.text
        if source := self.entry.imported_from:
            text = under_own_heading(text, source.rpartition("/")[2])
        return " ".join(text.split())

    def to_json(self) -> dict[str, Any]:
        return {**entry_json(self.entry), "in_force": self.in_force, "git": self.git}


def entry_json(entry: Entry[Body]) -> dict[str, Any]:
    """Return the entry's id and location, then its keys as the YAML spells them."""
    place = {"id": entry.id, "kind": entry.kind, "origin": entry.origin}
    return {**place, "file": entry.file, "line": entry.line, **to_data(entry.body)}


def selected(
    entries: Iterable[Entry[Body]],
    *,
    kind: Kind | None = None,
    scope: str | None = None,
    tag: str | None = None,
    search: str | None = None,
) -> list[Entry[Body]]:
    """Return the entries that pass every filter. With no filter, built-in ones are left out.

    `scope` is an origin. Each word of `search` must be in the id or in some value, in any case.
    """
    words = (search or "").casefold().split()
    return [
        entry
        for entry in entries
        if (not kind or isinstance(entry.body, kind.body_type))
        and (entry.origin == scope if scope else kind or words or tag or entry.origin != BUILTIN)
        and (not tag or tag.casefold() in map(str.casefold, entry.body.tags))
        and (not words or _has_words(entry, words))
    ]


def successors(entries: Iterable[Entry[Body]]) -> dict[str, list[str]]:
    """Map each superseded id to the ids of the decisions that replaced it."""
    found: dict[str, list[str]] = {}
    for entry in entries:
        if isinstance(entry.body, Memory) and entry.body.supersedes:
            for id in set(retired_by(entry.origin, entry.name, entry.body)) - {entry.id}:
                found.setdefault(id, []).append(entry.id)
    return found


def listed(catalog: Catalog, entries: Sequence[Entry[Body]]) -> list[Listed]:
    """Add each entry's status. Only their files are read, so one page of a large store is cheap."""
    workspace = catalog.workspace
    at_head = _at_head(workspace)

    @cache
    def committed_entries(file: str) -> set[tuple[str, Body]] | None:
        """Return the file's entries at HEAD, or None if the whole file is unchanged."""
        blob, path = (at_head or {}).get(file), workspace.root / file
        if blob is None:
            return set()
        if path.is_file() and blob.has_text(read_file(path)):
            return None
        parsed = EntryFile(workspace, PROJECT, path).parse(blob.read())
        return {(entry.name, entry.body) for entry in parsed.entries}

    def git(entry: Entry[Body]) -> str | None:
        if entry.via or entry.origin != PROJECT or at_head is None:
            return entry.via
        kept = committed_entries(entry.file)
        if kept is None or (entry.name, entry.body) in kept:
            return "committed"
        return None if (workspace.root / entry.file).is_symlink() else "uncommitted"

    held = {guard.id for guard in catalog.rulebook().guards if guard.via == "head"}
    return [Listed(each, catalog.in_force(each), git(each), each.id in held) for each in entries]


def _has_words(entry: Entry[Body], words: Sequence[str]) -> bool:
    text = f"{entry.id} {_text(entry.body)}".casefold()
    return all(word in text for word in words)


def _text(value: object) -> str:
    """Join all the strings in a body, however deeply nested."""
    parts: Iterable[object] = ()
    if isinstance(value, tuple | list):
        parts = value
    elif is_dataclass(value):
        parts = vars(value).values()
    elif isinstance(value, Mapping):
        parts = value.items()
    return " ".join([part if isinstance(part, str) else _text(part) for part in parts if part])


def _at_head(workspace: Workspace) -> dict[str, Blob] | None:
    """Return HEAD's entry files by project path, or None if git does not track this folder."""
    if workspace.checkout is None or not entries_are_in_place(workspace):
        return None
    stamps = tuple(map(stamp, workspace.checkout.head_files()))
    return _read_head(workspace, stamps)


@lru_cache(maxsize=1)
def _read_head(workspace: Workspace, _stamps: tuple[str, ...]) -> dict[str, Blob]:
    return entries_at_head(workspace)
