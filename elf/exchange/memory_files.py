"""Export each memory as a Markdown file, for reading or for another search tool."""

import json
from collections.abc import Iterator
from pathlib import Path

from elf.compiler.catalog import Catalog
from elf.compiler.naming import is_safe_name, slug
from elf.exchange.exported import PAGE_MARK, Exported, is_exported, refuse_link
from elf.exchange.following import Following
from elf.model.entries import GLOBAL, PRIVATE, PROJECT, Entry, Memory
from elf.model.errors import ElfError
from elf.store.learnings import Learnings
from elf.store.opening import read_journal
from elf.syntax.encoding import decode
from elf.syntax.yaml.writer import to_data
from elf.workspace.files import write_atomically
from elf.workspace.paths import is_inside
from elf.workspace.project import Workspace

DEFAULT_FOLDER = "elf-memories"

_SECTIONS = ("why", "hypothesis", "outcome")


def export_memories(
    workspace: Workspace, output: Path | None, *, personal: bool, check: bool
) -> Exported:
    """Write the files, and delete an earlier export's stale ones. Touch no other file."""
    folder = output or workspace.root / DEFAULT_FOLDER
    refuse_link(folder, workspace.shown(folder))
    wanted = {folder / _file_name(each): _page(each) for each in _memories(workspace, personal)}
    found = {path: decode(path.read_bytes()) for path in folder.rglob("*.md") if path.is_file()}
    ours = {path for path, text in found.items() if is_exported(text.split("\n", 2))}
    changed = sorted(path for path in ours | wanted.keys() if found.get(path) != wanted.get(path))
    for path in changed:
        refuse_link(path, workspace.shown(path))
        if not is_inside(path, folder) or (path.exists() and path not in ours):
            raise ElfError(f"{workspace.shown(path)} is not ELF's to replace. Nothing was written.")
    if not check:
        for path in changed:
            if path in wanted:
                write_atomically(path, wanted[path].encode(), mode=0o600 if personal else 0o666)
            else:
                path.unlink()
    return Exported(workspace.shown(folder), len(wanted), tuple(map(workspace.shown, changed)))


def _memories(workspace: Workspace, personal: bool) -> Iterator[Entry[Memory]]:
    origins = (PROJECT, GLOBAL) if personal else (PROJECT,)
    with Catalog(workspace) as catalog:
        standing = Following(catalog).current()
        for entry in standing.arranged(catalog.entries(), workspace.root):
            if isinstance(entry.body, Memory) and entry.body.enabled and entry.origin in origins:
                yield Entry(name=entry.name, body=entry.body, origin=entry.origin)
    if personal and workspace.home.journal.exists():
        with read_journal(workspace) as journal:
            for each in Learnings(journal, workspace.key).recent(["memory"], None):
                body = Memory(text=each.text, tags=each.tags, paths=each.paths, cues=each.cues)
                yield Entry(name=each.id.removeprefix(f"{PRIVATE}:"), body=body, origin=PRIVATE)


def _file_name(entry: Entry[Memory]) -> str:
    name = entry.name.removeprefix("memories/")
    name = name if is_safe_name(name) else "/".join(map(slug, name.split("/")))
    return f"{name}.md" if entry.origin == PROJECT else f"@{entry.origin}/{name}.md"


def _page(entry: Entry[Memory]) -> str:
    data = to_data(entry.body)
    labels = {"id": entry.id, **data}
    # JSON is YAML too, and keeps any value on one line.
    head = [
        f"{key}: {json.dumps(value, ensure_ascii=False)}"
        for key, value in labels.items()
        if key not in ("text", "examples", *_SECTIONS)
    ]
    sections = [f"## {key.title()}\n\n{data[key].strip()}" for key in _SECTIONS if key in data]
    frontmatter = "\n".join(["---", PAGE_MARK, *head, "---"])
    return "\n\n".join([frontmatter, entry.body.text.strip(), *sections]) + "\n"
