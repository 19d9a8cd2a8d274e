"""One of the person's own entry files, whether or not it parses."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from elf.compiler.confinement import confined
from elf.compiler.parse import parse_entries
from elf.compiler.tree import folder_of
from elf.model.entries import GLOBAL, PROJECT, Body, Entry, Kind, full_id
from elf.model.errors import ElfError
from elf.model.rulebook import Parsed
from elf.syntax.encoding import decode
from elf.syntax.yaml.reader import MAX_FILE_BYTES, read_file
from elf.workspace.files import write_atomically
from elf.workspace.project import Workspace
from elf.workspace.stamps import is_entry_file


class ChangedError(ElfError):
    """The file has changed since the person opened it."""


@dataclass(frozen=True)
class EntryFile:
    workspace: Workspace
    origin: str
    path: Path

    @classmethod
    def of(cls, workspace: Workspace, entry: Entry[Body]) -> Self:
        if entry.base:
            raise ElfError(
                f"{entry.id} belongs to the project in {workspace.at(entry.base).root}. "
                "Change it from there."
            )
        if entry.via == "head":
            advice = "Commit the change to end it."
            raise ElfError(f"{entry.id} holds only because HEAD has it. {advice}")
        if entry.via == "pending":
            raise ElfError(
                f"{entry.id} is pending, on the branch that `elf why` names. "
                "Commit a change there, or delete the branch."
            )
        if entry.origin not in (PROJECT, GLOBAL) or entry.via:
            raise ElfError(
                f"{entry.id} has no file of its own here ({entry.via or entry.origin}). "
                "To switch it off, add its id to `disable` in config.yaml."
            )
        return cls(workspace, entry.origin, workspace.root / entry.file)

    @classmethod
    def at(cls, workspace: Workspace, shown: str) -> Self | None:
        """Return the entry file at the path `shown`, or None if entries are not read there."""
        path = Path(os.path.normpath(workspace.root / shown))
        for origin in (PROJECT, GLOBAL):
            if "\0" not in shown and path.is_relative_to(folder_of(workspace, origin)):
                file = cls(workspace, origin, path)
                if Kind.of_name(file.name) and is_entry_file(file.name):
                    return file
        return None

    @property
    def name(self) -> str:
        """The path below the entries folder, such as "rules/money.yaml"."""
        return Path(os.path.relpath(self.path, folder_of(self.workspace, self.origin))).as_posix()

    @property
    def id(self) -> str:
        """The id that the file's name implies."""
        return full_id(self.origin, self.name.rpartition(".")[0])

    @property
    def shown(self) -> str:
        return self.workspace.shown(self.path)

    def read(self) -> tuple[str, str]:
        """Return the text, and the digest for `require_unchanged`. Both are "" with no file."""
        path = confined(self.workspace, self.origin, self.path)
        if not path.is_file():
            return "", ""
        data = read_file(path)
        if len(data) > MAX_FILE_BYTES:  # an edit would lose the part that was not read
            raise ElfError(f"{self.shown} is too large to open here. Split it in an editor.")
        return decode(data), hashlib.sha256(data).hexdigest()

    def require_unchanged(self, digest: str) -> None:
        if self.read()[1] != digest:
            raise ChangedError(f"{self.shown} has changed since you opened it, and is left as is.")

    def parse(self, data: bytes | None = None) -> Parsed:
        """Parse the file, or `data` as if it were the file's content."""
        data = read_file(self.path) if data is None else data
        return parse_entries(data, name=self.name, origin=self.origin, file=self.shown)

    def write(self, data: bytes) -> None:
        write_atomically(confined(self.workspace, self.origin, self.path), data)

    def delete(self) -> None:
        """Delete the file. Of a symbolic link, delete the link and not its target."""
        (confined(self.workspace, self.origin, self.path.parent) / self.path.name).unlink()
