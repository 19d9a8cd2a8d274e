"""Remove entries by id, and files that do not parse. A guard in HEAD stays in force."""

from collections.abc import Iterable, Iterator
from typing import Any

from elf.compiler.catalog import Catalog, match_id
from elf.compiler.entry_file import EntryFile
from elf.compiler.writer import remove_entry
from elf.model.entries import Body, Entry
from elf.review.listing import entry_json

HELD = "It is a committed guard, so it holds until its removal is committed too."


def removals(catalog: Catalog, ids: Iterable[str]) -> Iterator[dict[str, Any]]:
    """Remove each entry and yield its JSON. All are looked up first, so a wrong id removes none."""
    targets = [unreadable_file(catalog, id) or catalog.find(id) for id in ids]
    for target in targets:
        if isinstance(target, Entry):
            EntryFile.of(catalog.workspace, target)  # raises if it is not the person's to remove
    for target in {each.id: each for each in targets}.values():
        if isinstance(target, Entry):
            remove_entry(catalog.workspace, target)
            removed = entry_json(target)
        else:
            target.delete()
            removed = {"id": target.id, "origin": target.origin, "file": target.shown}
        yield {**removed, "held": is_held(catalog, target.id)}


def unreadable_file(catalog: Catalog, id: str) -> EntryFile | None:
    """Return the file that `id` names, if it yields no entry and no entry has that id."""
    entries = [entry for entry in catalog.entries() if entry.via != "head"]
    broken = {problem.file for problem in catalog.problems()} - {entry.file for entry in entries}
    files = [file for name in sorted(broken) if (file := EntryFile.at(catalog.workspace, name))]
    candidates: list[Entry[Body] | EntryFile] = [*entries, *files]
    found = match_id(id, candidates)
    return found if isinstance(found, EntryFile) else None


def is_held(catalog: Catalog, id: str) -> bool:
    """Return whether a removed guard stays in force because it is committed."""
    return any(guard.id == id and guard.via for guard in catalog.rulebook().guards)
