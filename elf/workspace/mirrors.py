"""Locate the fetched copy of each source."""

import hashlib
import os
import re
from pathlib import Path

from elf.model.frozen import frozen
from elf.model.settings import Source
from elf.workspace.project import Workspace


@frozen()
class Mirror:
    url: str
    folder: Path  # a bare repository, shared by every project that names this URL

    @classmethod
    def of(cls, workspace: Workspace, source: Source) -> "Mirror":
        url = source.url.strip()
        if not re.match(r"[^/]+:", url):  # to git, anything else is a folder
            url = os.path.normpath(workspace.root / os.path.expanduser(url))
        name = hashlib.sha256(url.encode(errors="replace")).hexdigest()[:24]
        return cls(url, workspace.home.sources / f"{name}.git")

    @property
    def marker(self) -> Path:
        """The file that each fetch rewrites."""
        return self.folder / "elf-fetched"
