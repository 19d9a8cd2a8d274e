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


class HostFiles(LoadedInstructions):
    """The old name of `LoadedInstructions`, until its callers have moved."""

    def __init__(self, workspace: Workspace, host: str, read: Sequence[str] = ()) -> None:
        from elf.hosts.table import host_named

        super().__init__(workspace, host_named(host), read)

    hold = LoadedInstructions.contains

    def drift(self, delivered: Sequence[str]) -> str:
        from elf.exchange.imported import LEDGER, entry_sources

        root = self._workspace.root
        sources = entry_sources(self._workspace.entries / LEDGER) if delivered else {}
        ids = [id for id in delivered if id in sources and root / sources[id] in self.paths]
        if not ids:
            return ""
        files = ", ".join(sorted({sources[id] for id in ids}))
        return (
            f"ELF now delivers {', '.join(ids)}: the text is no longer the same in {files}. "
            "If the file was reworded, `elf import` brings the entries up to date."
        )
