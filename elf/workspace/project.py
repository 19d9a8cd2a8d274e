"""Find the project that ELF is working for, and its files."""

import os
import posixpath
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from elf.model.errors import ElfError, UsageError
from elf.workspace.checkout import Checkout
from elf.workspace.home import Home
from elf.workspace.paths import as_text, expanded

ENTRIES_FOLDER = ".opencode/elf"


@dataclass(frozen=True)  # part of the API, so it keeps a signature that tools can read
class Workspace:
    root: Path
    home: Home
    checkout: Checkout | None = None  # its root may lie above the project's
    opened: Path | None = field(default=None, compare=False)  # where the search for it began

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
        return cls(root, home or Home.find(), checkout, folder)

    def in_worktree_of(self, folder: str) -> "Workspace":
        """Return this project in the work tree that holds `folder`, if it has entries there."""
        other = Checkout.around(Path(folder).resolve())
        if not (other and self.checkout) or other.common_dir != self.checkout.common_dir:
            return self
        opened = other.root / (self.opened or self.root).relative_to(self.top)
        there = Workspace(other.root / self.prefix, self.home, other, opened)
        has_entries = any(os.path.isdir(there.at(base).entries) for base in ("", *there.bases))
        return there if has_entries else self

    def at(self, base: str) -> "Workspace":
        """Return the project at `base`, a path from this one's root, in the same checkout."""
        if not base:
            return self
        return Workspace(Path(os.path.normpath(self.root / base)), self.home, self.checkout)

    @cached_property
    def above(self) -> list[str]:
        """The folders from the top of the checkout down to the root's parent: "../..", ".."."""
        depth = len(self.root.relative_to(self.top).parts)
        return ["/".join([".."] * steps) for steps in range(depth, 0, -1)]

    @cached_property
    def bases(self) -> list[str]:
        """The folders `above`, and those from below the root down to `opened`, such as "./web".

        Any of them may be a project whose entries apply too. One below the root can be so only
        at HEAD, since otherwise it would be the root.
        """
        below = self.opened.relative_to(self.root).parts if self.opened and self.checkout else ()
        return [*self.above, *("/".join([".", *below[: n + 1]]) for n in range(len(below)))]

    def enclosing(self) -> list[str]:
        """Return the `bases` that have an entries folder in the work tree, outermost first."""
        return [base for base in self.bases if os.path.isdir(self.at(base).entries)]

    def signs_of_git(self) -> list[Path]:
        """Return files of which one appears when a project outside git is put under it."""
        home = Path.home().resolve()
        return [up / ".git/HEAD" for up in (self.root, *self.root.parents) if up != home]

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

    def leads_outside(self, path: Path) -> bool:
        """Return whether links take `path` out of the checkout, or into git's own folder."""
        real, top = (Path(os.path.realpath(each)) for each in (path, self.top))
        return not real.is_relative_to(top) or ".git" in real.relative_to(top).parts

    def in_repository(self, name: str) -> str:
        """Convert a path from the project root to one from the top of the checkout."""
        return posixpath.normpath((self.root / name).relative_to(self.top).as_posix())


def _nearest(folders: list[Path], name: str) -> Path | None:
    return next((folder for folder in folders if os.path.isdir(folder / name)), None)
