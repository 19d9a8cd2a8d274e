"""Keep every write inside ELF's own folders, whatever links a project holds."""

import os
from pathlib import Path

from elf.compiler.tree import folder_of
from elf.model.entries import PROJECT
from elf.model.errors import ElfError
from elf.workspace.project import Workspace


def confined(workspace: Workspace, origin: str, path: Path) -> Path:
    """Resolve `path`. Raise if a symbolic link leads out of this origin's entries folder."""
    folder, real = (Path(os.path.realpath(each)) for each in (folder_of(workspace, origin), path))
    at_home = origin != PROJECT or not workspace.leads_outside(folder)
    if not (at_home and real.is_relative_to(folder)):
        raise ElfError(
            f"{workspace.shown(path)} is behind a link that leads to {real}. "
            "ELF writes only inside its own folders."
        )
    return real
