"""Handle the special cases of removal: a file that does not parse, and a guard in HEAD."""

from elf.compiler.catalog import Catalog, match_id
from elf.compiler.entry_file import EntryFile
from elf.model.entries import Body, Entry

HELD = "It is a committed guard, so it holds until its removal is committed too."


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
