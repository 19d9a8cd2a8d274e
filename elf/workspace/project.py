"""Find the project that ELF is working for, and its files."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from elf.model.errors import ElfError, UsageError
from elf.workspace.checkout import Checkout
from elf.workspace.home import Home
from elf.workspace.paths import as_text, expanded

ENTRIES_FOLDER = ".opencode/elf"


@dataclass(frozen=True)
class Workspace:
    root: Path
    home: Home
    checkout: Checkout | None = None  # its root may lie above the project's

    @classmethod
    def find(cls, start: Path | str | None = None, home: Home | None = None) -> "Workspace":
        """Find the project that contains `start`, by default the working directory."""
        folder = expanded(start or ".")
        try:
            folder = folder.resolve()
        except FileNotFoundError:
            raise UsageError("The working directory has been deleted.") from None
        if not folder.is_dir():
            raise UsageError(f"The project folder {folder} does not exist.")
        upward, checkout = [], None
        for candidate in (folder, *folder.parents):
            # Other tools keep a .opencode in the home folder, and some people keep it in git.
            if candidate != Path.home().resolve():
                upward.append(candidate)
                if checkout := Checkout.at(candidate):
                    break
        root = (
            _nearest(upward, ENTRIES_FOLDER)
            or (checkout and checkout.root)
            or _nearest(upward, ".opencode")
            or folder
        )
        return cls(root, home or Home.find(), checkout)

    def in_worktree_of(self, folder: str) -> "Workspace":
        """Return this project in the work tree that holds `folder`, if it has entries there."""
        other = Checkout.around(Path(folder).resolve())
        if not (other and self.checkout) or other.common_dir != self.checkout.common_dir:
            return self
        there = Workspace(other.root / self.prefix, self.home, other)
        return there if os.path.isdir(there.entries) else self

    @cached_property
    def entries(self) -> Path:
        return self.root / ENTRIES_FOLDER

    @cached_property
    def key(self) -> str:
        """The project's key in the journal. Work trees and clones share it, and so learnings."""
        origin = self.checkout.origin() if self.checkout else None
        return as_text(origin) if origin else self.key_without_origin

    @property
    def key_without_origin(self) -> str:
        return as_text(str(self.checkout.common_dir if self.checkout else self.root))

    @property
    def top(self) -> Path:
        """The top of the checkout. Outside git, the project root."""
        return self.checkout.root if self.checkout else self.root

    @property
    def prefix(self) -> str:
        """The path from the top of the checkout to the project: "" or "packages/api/"."""
        return "" if self.root == self.top else f"{self.in_repository('.')}/"

    def require_top(self) -> Path:
        """Return the top of the checkout. Raise outside git."""
        if self.checkout is None:
            raise ElfError(f"{self.root} is not in a git repository.")
        return self.checkout.root

    def shown(self, path: Path) -> str:
        """Format `path` for messages: relative to the project root when it is inside."""
        inside = path.is_relative_to(self.root)
        return as_text((path.relative_to(self.root) if inside else path).as_posix())

    def in_repository(self, name: str) -> str:
        """Convert a path from the project root to one from the top of the checkout."""
        return (self.root / name).relative_to(self.top).as_posix()


def _nearest(folders: list[Path], name: str) -> Path | None:
    return next((folder for folder in folders if os.path.isdir(folder / name)), None)
