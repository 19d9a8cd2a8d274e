"""Add ELF's items to a host's JSON file, and remove them."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from elf.hosts.config_file import ConfigFile
from elf.model.errors import KeyPath
from elf.syntax.jsonc import Jsonc
from elf.workspace.changes import Change, content


@dataclass(frozen=True)
class HostFile(ConfigFile):
    find: Callable[[Jsonc], Iterable[KeyPath]]  # where ELF's items are
    blank: bytes = b"{}\n"  # what a new file starts as

    def read(self) -> Jsonc:
        return self._parsed(content(self.path))

    def adding(self, items: Iterable[tuple[KeyPath, object]]) -> Change:
        """Append each item to the list at its path."""
        document = self.read()
        for path, item in items:
            document = document.with_item(path, item)
        return Change.to(self.path, document.data)

    def _has_items(self, data: bytes | None) -> bool:
        return any(self.find(self._parsed(data)))

    def _stripped(self, data: bytes | None) -> bytes | None:
        """Remove ELF's items, and the lists, objects or file that they leave empty."""
        document = self._parsed(data)
        while path := next(iter(self.find(document)), None):
            document = document.without(*path)
            while (path := path[:-1]) and _is_empty(document, path):
                document = document.without(*path)
        is_blank = document.value in ({}, json.loads(self.blank)) and not document.has_comments()
        return None if is_blank and not self.path.is_symlink() else document.data

    def _parsed(self, data: bytes | None) -> Jsonc:
        return Jsonc(self.blank if data is None else data, self.workspace.shown(self.path))


def _is_empty(document: Jsonc, path: KeyPath) -> bool:
    value = document.get(*path)
    if isinstance(value, dict) and isinstance(path[-1], int):  # a group of hooks
        value = value.keys() - {"matcher"}
    return not value and not document.has_comments(*path)
