"""Planned file changes. Setup plans them all first, so a refusal leaves no half-done work."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Literal

from elf.model.errors import ElfError
from elf.workspace.files import write_atomically


@dataclass(frozen=True)
class Change:
    path: Path
    before: bytes | None  # None: there is no such file
    after: bytes | None

    @classmethod
    def to(cls, path: Path, after: bytes | None) -> "Change":
        return cls(path, content(path), after)

    @property
    def action(self) -> Literal["create", "update", "delete"]:
        if self.before is None:
            return "create"
        return "delete" if self.after is None else "update"

    def apply(self, prune: tuple[str, ...] = ()) -> None:
        """Write or delete the file. An emptied folder goes too if its path ends in `prune`."""
        if self.after is not None:
            write_atomically(self.path.resolve(), self.after)  # a linked dotfile stays a link
            return
        self.path.unlink()
        with suppress(OSError):  # stops at the first folder that holds anything else
            for folder in takewhile(lambda up: up.as_posix().endswith(prune), self.path.parents):
                folder.rmdir()


def content(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def refuse_outside(root: Path, changes: Iterable[Change]) -> None:
    """Raise if a link in the repository would lead a write outside `root`."""
    for change in changes:
        if not (target := change.path.resolve()).is_relative_to(root):
            raise ElfError(
                f"{change.path} leads to {target}, outside the project, so nothing was changed. "
                "Replace the link with a file or folder."
            )
