"""Move a source's pin in the file that sets it, and leave every other byte as it is."""

import os
import re
from dataclasses import replace

from elf.model.errors import ElfError
from elf.model.settings import Source
from elf.settings.resolution import explain, project_settings
from elf.syntax.encoding import SavedText
from elf.workspace.files import write_atomically
from elf.workspace.project import Workspace


def move_pin(workspace: Workspace, source: Source, commit: str) -> str:
    """Set the source's `rev` to `commit`, and return the name of the file that was changed."""
    place = explain(workspace)[0]["sources"].source.rpartition(":")[0]
    path = workspace.root / place
    # A project's link could lead anywhere. A person's own config, named in full, often is one.
    if path.is_file() and (os.path.isabs(place) or path.resolve() == path):
        data = path.read_bytes()
        before = project_settings({place: data})[0]
        moved = (replace(each, rev=commit) if each == source else each for each in before.sources)
        wanted = replace(before, sources=tuple(moved))
        saved = SavedText.of(data)
        # The old value may be written several times. Parsing each edit tells which is the pin.
        for old in re.finditer(re.escape(source.rev), saved.text) if wanted != before else ():
            edited = saved.encode(saved.text[: old.start()] + commit + saved.text[old.end() :])
            if project_settings({place: edited})[0] == wanted:
                write_atomically(path.resolve(), edited)
                return place
    raise ElfError(f"Its pin cannot be moved for you. Set its `rev` to {commit}.")
