"""Add ELF's items to a host's JSON file, and remove them so that the old bytes come back."""

import hashlib
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from elf.model.errors import KeyPath
from elf.syntax.jsonc import Jsonc
from elf.workspace.changes import Change, content
from elf.workspace.files import private_folder, write_atomically
from elf.workspace.project import Workspace


@dataclass(frozen=True)
class HostFile:
    workspace: Workspace
    path: Path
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

    def removing(self) -> Change:
        before = content(self.path)
        # A file that never mentions ELF may be as broken as it likes.
        if b"elf" not in (before or b"") or not list(self.find(self._parsed(before))):
            return Change(self.path, before, before)
        stripped = self._stripped(before)
        if not (receipt := content(self._receipt(stripped))):
            return Change(self.path, before, stripped)
        start, end, text = json.loads(receipt)
        rest = stripped or b""
        return Change(self.path, before, rest[:start] + bytes.fromhex(text) + rest[end:])

    def keep_receipt(self, change: Change) -> None:
        """Record what removal would wrongly delete, such as a list that was there but empty.

        Only the difference is kept: the rest of the file may hold keys.
        """
        if list(self.find(self._parsed(change.before))):
            return  # the first install's receipt stands
        stripped = self._stripped(change.after)
        receipt = self._receipt(stripped)
        if change.before is None or change.before == stripped:
            receipt.unlink(missing_ok=True)
            return
        wanted, rest = change.before, stripped or b""
        start = _common_prefix_length(wanted, rest)
        tail = _common_prefix_length(wanted[start:][::-1], rest[start:][::-1])
        patch = [start, len(rest) - tail, wanted[start : len(wanted) - tail].hex()]
        private_folder(receipt.parent)
        write_atomically(receipt, json.dumps(patch).encode(), mode=0o600)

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

    def _receipt(self, stripped: bytes | None) -> Path:
        name = hashlib.sha256(bytes(self.path) + b"\0" + (stripped or b"")).hexdigest()[:32]
        return self.workspace.home.data / "receipts" / name


def _common_prefix_length(one: bytes, other: bytes) -> int:
    length = min(len(one), len(other))
    return next((index for index in range(length) if one[index] != other[index]), length)


def _is_empty(document: Jsonc, path: KeyPath) -> bool:
    value = document.get(*path)
    if isinstance(value, dict) and isinstance(path[-1], int):  # a group of hooks
        value = value.keys() - {"matcher"}
    return not value and not document.has_comments(*path)
