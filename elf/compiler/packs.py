"""Copy files that ship with ELF into an entries folder, where they become the team's own."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from elf.compiler.confinement import confined
from elf.compiler.naming import names_in
from elf.compiler.schemas import SCHEMAS_FOLDER
from elf.compiler.tree import folder_of
from elf.model.entries import PROJECT
from elf.model.errors import UsageError
from elf.syntax.encoding import decode
from elf.syntax.yaml.reader import read_file
from elf.workspace.files import PACKAGE, bundled, write_atomically
from elf.workspace.project import Workspace

_PACKS = PACKAGE / "packs"


@dataclass(frozen=True)
class Copied:
    file: str
    result: Literal["added", "updated", "unchanged", "kept"]  # kept: it differs, and was left


def pack_names() -> list[str]:
    return sorted(folder.name for folder in _PACKS.iterdir() if any(folder.glob("*/*.yaml")))


def add_pack(workspace: Workspace, name: str, origin: str = PROJECT) -> list[Copied]:
    """Copy a pack's files, without overwriting a file or adding an id that is taken."""
    if name.lower() not in pack_names():
        raise UsageError(f"There is no pack {name!r}. The packs are {', '.join(pack_names())}.")
    pack, root = _PACKS / name.lower(), folder_of(workspace, origin)
    targets = {}
    for source in sorted(pack.rglob("*.yaml")):
        target = root / source.relative_to(pack)
        taken = names_in(target.parent)
        ids = sorted(id for id, file in names_in(source.parent).items() if file == source.name)
        targets[source] = target.with_name(next((taken[i] for i in ids if i in taken), target.name))
    return _copy(workspace, origin, targets, overwrite=False)


def add_schemas(workspace: Workspace, origin: str = PROJECT) -> list[Copied]:
    folder = folder_of(workspace, origin) / SCHEMAS_FOLDER
    sources = sorted(bundled(SCHEMAS_FOLDER).glob("*.json"))
    return _copy(workspace, origin, {each: folder / each.name for each in sources}, overwrite=True)


def _copy(
    workspace: Workspace, origin: str, targets: Mapping[Path, Path], *, overwrite: bool
) -> list[Copied]:
    for target in targets.values():  # all of them, before the first is written
        confined(workspace, origin, target.parent)
    copied = []
    for source, target in targets.items():
        data, file, exists = source.read_bytes(), workspace.shown(target), os.path.lexists(target)
        if target.is_file() and decode(read_file(target)) == decode(data):
            copied.append(Copied(file, "unchanged"))
        elif exists and not overwrite:
            copied.append(Copied(file, "kept"))
        else:
            write_atomically(confined(workspace, origin, target), data)
            copied.append(Copied(file, "updated" if exists else "added"))
    return copied
