"""What a host gives the model by itself, so that ELF never delivers it a second time."""

import os
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from elf.hosts.base import Host, read_as_host
from elf.hosts.contents import Contents
from elf.workspace.paths import is_absolute
from elf.workspace.project import Workspace
from elf.workspace.stamps import stamp


class LoadedInstructions:
    """The instruction files that `host` loads, with those that it adds on reading `read`."""

    def __init__(self, workspace: Workspace, host: Host, read: Sequence[str] = ()) -> None:
        self._workspace = workspace
        self._host = host
        self._read = tuple(path for path in read if not is_absolute(path))

    def contains(self, text: str, why: str = "") -> bool:
        """Return whether one of the files already says what an entry says."""
        return any(contents.contains(text, why) for contents in self._contents)

    @cached_property
    def paths(self) -> list[Path]:
        found = self._host.instruction_files(self._workspace, self._read)
        return [path for path in found if os.path.isfile(path)]

    @cached_property
    def _contents(self) -> list[Contents]:
        return [_contents_of(path, stamp(path)) for path in self.paths]


@lru_cache(maxsize=256)
def _contents_of(path: Path, _stamp: str) -> Contents:
    return Contents(read_as_host(path))
