"""What a host gives the model by itself, so that ELF never delivers it a second time."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from elf.hosts.base import Host, read_as_host
from elf.hosts.contents import Contents
from elf.syntax import includes
from elf.workspace.paths import is_absolute, is_inside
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


def with_includes(files: list[Path], top: Path) -> list[Path]:
    """Return the files, and those inside `top` that they include with `@name`."""
    latest = files
    for _ in range(includes.MAX_DEPTH):
        included = {path for file in latest for path in _included(file, top)}
        latest = list(included - {*files})
        files = files + latest
    return files


def _included(file: Path, top: Path) -> Iterator[Path]:
    for line in read_as_host(file).splitlines():
        for name in includes.includes_in(line):
            path = includes.locate(name, file, file.parent)
            if path and is_inside(path, top):
                yield path


@lru_cache(maxsize=256)
def _contents_of(path: Path, _stamp: str) -> Contents:
    return Contents(read_as_host(path))
