"""A tool call with its commands parsed and its paths made relative to the project."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from elf.model.events import ToolCall
from elf.model.text import encodable
from elf.policy import globs
from elf.shell.analysis import analyse
from elf.shell.commands import Command
from elf.shell.scope import join
from elf.shell.touched import read_by, written_by
from elf.workspace.paths import is_absolute, link_target, project_path

_NO_FILES = ("", "/dev/null")


class ParsedCall:
    def __init__(self, call: ToolCall, root: Path) -> None:
        self.raw = call
        self.root = root
        self.tool = call.tool.lower()

    @cached_property
    def commands(self) -> list[Command]:
        """Parse the command line. Raise TooComplexError if it cannot be checked."""
        if self.tool != "bash" or not self.raw.command:
            return []
        root = self.root.as_posix()
        return analyse(encodable(self.raw.command), root, join(root, self._cwd()))

    def _cwd(self) -> str:
        """Return the working folder: from the project root if inside, else as the host gave it."""
        inside = self._path(".", self.raw.cwd)
        return encodable(self.raw.cwd) if is_absolute(inside) else inside

    @cached_property
    def files(self) -> list[str]:
        """Return the files that the host names."""
        return self._opened(self.raw.paths, self.raw.cwd)

    @cached_property
    def places(self) -> set[str]:
        """Return the files and folders in which the call does its work."""
        working = (command for command in self.commands if command.program != "cd")
        return {*self.files, *map(self.directory, working)} or {self._path(".", self.raw.cwd)}

    def directory(self, command: Command) -> str:
        return self._path(".", command.directory)

    def opened_by(self, command: Command) -> list[tuple[str, bool]]:
        """Return the local files that `command` writes or reads, and whether each is read."""
        return [
            (path, is_read)
            for paths, is_read in ((written_by(command), False), (read_by(command), True))
            for path in ([] if command.remote else self._opened(paths, command.directory))
        ]

    def named_by(self, command: Command) -> list[tuple[str, bool]]:
        """Return the same with the other operands, such as the file of `git add .env`."""
        has_files = not command.remote and command.program not in ("echo", "printf")
        read = read_by(command)
        named = [each for each in command.operands() if has_files and each not in read]
        operands = [(path, False) for path in self._paths(named, command.directory)]
        return [*self.opened_by(command), *operands]

    def _path(self, path: str, cwd: str) -> str:
        return project_path(self.root, encodable(path), encodable(cwd))

    def _paths(self, paths: Iterable[str], cwd: str) -> list[str]:
        # The null device is in half of all command lines, and is no file.
        return [self._path(path, cwd) for path in dict.fromkeys(paths) if path not in _NO_FILES]

    def _opened(self, paths: Iterable[str], cwd: str) -> list[str]:
        """Return the paths and their link targets: a linked file counts under both names."""
        named = self._paths(paths, cwd)
        return list(dict.fromkeys([*named, *(link_target(self.root, path) for path in named)]))

    def is_under(self, path: str, folders: Iterable[str]) -> bool:
        """Return whether `path` is at or below one of these folders of the project."""
        for folder in folders:
            name = folder.replace("\\", "/").removeprefix("./").strip("/")
            if not is_absolute(path) and (name in ("", ".") or globs.matches(f"./{name}/", path)):
                return True
        return False
