"""Remove ELF's items from a host's config file so that the old bytes come back."""

import hashlib
import json
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from elf.workspace.changes import Change, content
from elf.workspace.files import private_folder, write_atomically
from elf.workspace.project import Workspace


@dataclass(frozen=True)
class ConfigFile(ABC):
    workspace: Workspace
    path: Path

    def names_elf(self) -> bool:
        data = content(self.path)
        # A file that never mentions ELF may be as broken as it likes.
        return b"elf" in (data or b"") and self._has_items(data)

    def removing(self) -> Change:
        before = content(self.path)
        if not self.names_elf():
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
        if self._has_items(change.before):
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

    @abstractmethod
    def _has_items(self, data: bytes | None) -> bool:
        """Return whether the content has any of ELF's items."""

    @abstractmethod
    def _stripped(self, data: bytes | None) -> bytes | None:
        """Return the content without ELF's items, or None if the file should go."""

    def _receipt(self, stripped: bytes | None) -> Path:
        name = hashlib.sha256(bytes(self.path) + b"\0" + (stripped or b"")).hexdigest()[:32]
        return self.workspace.home.data / "receipts" / name


def _common_prefix_length(one: bytes, other: bytes) -> int:
    length = min(len(one), len(other))
    return next((index for index in range(length) if one[index] != other[index]), length)
