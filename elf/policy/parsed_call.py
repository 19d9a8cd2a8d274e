"""A tool call, as triggers see it."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from elf.model.events import ToolCall
from elf.model.text import encodable
from elf.policy import globs
from elf.shell.analysis import analyse
from elf.shell.commands import Command
from elf.shell.scope import join
from elf.workspace.paths import is_absolute, link_target, project_path

_NO_FILES = ("", "/dev/null")


class ParsedCall:
    def __init__(self, call: ToolCall, root: Path) -> None:
        self.call = call
        self.root = root
        self.tool = call.tool.lower()

    @cached_property
    def commands(self) -> list[Command]:
        """Raises TooComplexError for a command line that cannot be checked."""
        if self.tool != "bash" or not self.call.command:
            return []
        root = self.root.as_posix()
        return analyse(encodable(self.call.command), root, join(root, self._cwd()))

    def _cwd(self) -> str:
        """From the project root if it lies inside, and otherwise as the host spelled it."""
        inside = self.path(".", self.call.cwd)
        return encodable(self.call.cwd) if is_absolute(inside) else inside

    @cached_property
    def files(self) -> list[str]:
        """Those that the host names."""
        return self.opened(self.call.paths, self.call.cwd)

    def path(self, path: str, cwd: str) -> str:
        return project_path(self.root, encodable(path), encodable(cwd))

    def paths(self, paths: Iterable[str], cwd: str) -> list[str]:
        # The null device is in half of all command lines, and is no file.
        return [self.path(path, cwd) for path in dict.fromkeys(paths) if path not in _NO_FILES]

    def opened(self, paths: Iterable[str], cwd: str) -> list[str]:
        """A file that is opened through a link counts under both names."""
        named = self.paths(paths, cwd)
        return list(dict.fromkeys([*named, *(link_target(self.root, path) for path in named)]))

    def is_under(self, path: str, folders: Iterable[str]) -> bool:
        """Whether `path`, from the project root, is at or below one of these folders of it."""
        for folder in folders:
            name = folder.replace("\\", "/").removeprefix("./").strip("/")
            if not is_absolute(path) and (name in ("", ".") or globs.matches(f"./{name}/", path)):
                return True
        return False
