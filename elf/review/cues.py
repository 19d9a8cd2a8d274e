"""Find the memories that lack cues, and add cues to a memory's file."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from elf.compiler.catalog import Catalog
from elf.compiler.entry_file import EntryFile
from elf.model.entries import GLOBAL, PROJECT, Body, Entry, Memory
from elf.model.errors import ElfError
from elf.syntax.encoding import decode
from elf.syntax.yaml.edits import with_list
from elf.syntax.yaml.reader import read_file, read_yaml
from elf.workspace.project import Workspace

CUES_ADVICE = (
    "Tell your agent `/elf cues`, or to run the elf tool's cues mode, and commit the edits."
)


def lacking_cues(catalog: Catalog) -> list[Entry[Memory]]:
    """Return the memories in force that have no cues, and a file here that could hold some."""
    return [
        cast(Entry[Memory], entry)
        for entry in catalog.entries()
        if isinstance(entry.body, Memory) and not entry.body.cues
        if entry.origin in (PROJECT, GLOBAL) and not entry.via and catalog.in_force(entry)
    ]


def add_cues(workspace: Workspace, entry: Entry[Body], cues: Sequence[str]) -> None:
    """Add cues, which must be redacted, to those in a memory's file. Nothing else changes."""
    if not isinstance(entry.body, Memory):
        raise ElfError(f"{entry.id} is a {entry.kind}, and only a memory has cues.")
    file = EntryFile.of(workspace, entry)
    data = read_file(file.path)
    before = file.parse(data).entries
    current = next((each for each in before if each.name == entry.name), None)
    if current is None or not isinstance(current.body, Memory):
        raise ElfError(f"{entry.file} no longer holds {entry.id}.")
    new = [cue for cue in dict.fromkeys(cues) if cue not in current.body.cues]
    if not new:
        return
    cued = replace(current.body, cues=(*current.body.cues, *new))
    wanted = [(each.name, cued if each is current else each.body) for each in before]
    # With the entries as wanted, a missing "#" is a comment that the YAML writer dropped.
    hashes = "".join((decode(data), *new)).count("#")
    for index, item in enumerate(read_yaml(data, entry.file).items):
        for edited in (
            with_list(data, index, "cues", cued.cues) if item.line == current.line else ()
        ):
            after = [(each.name, each.body) for each in file.parse(edited).entries]
            if after == wanted and decode(edited).count("#") >= hashes:
                file.write(edited)
                return
    raise ElfError(f"Adding cues to {entry.id} would change more than that. Edit {entry.file}.")
