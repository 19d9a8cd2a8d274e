"""A tool call with its commands parsed and its paths made relative to the project."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import takewhile
from pathlib import Path

from elf.model.events import FileEdit, ToolCall
from elf.model.text import encodable
from elf.policy import globs
from elf.policy.changes import BeforeAndAfter, FileChange, edited
from elf.policy.state import State
from elf.policy.writes import FileWrite, command_writes, patch_writes
from elf.shell.analysis import analyse
from elf.shell.commands import Command
from elf.shell.scope import join
from elf.shell.touched import read_by, written_by
from elf.workspace.paths import absolute_path, ignores_case, is_absolute, link_target, project_path

_NO_FILES = ("", "/dev/null")


class ParsedCall:
    """`made` has changes that exist already, to be judged in place of what the call writes."""

    def __init__(
        self,
        call: ToolCall,
        root: Path,
        disposable: Sequence[str] = (),
        state: State | None = None,
        made: Sequence[FileChange] | None = None,
    ) -> None:
        self.raw = call
        self.root = root
        self.tool = call.tool.lower()
        self.state = state or State()
        self.disposable = disposable  # the setting's globs
        self.is_of_state = made is not None
        self.notices: list[str] = []  # on what a condition could not judge
        self._made = made
        self._views: dict[str, ParsedCall] = {}

    def seen_from(self, base: str) -> "ParsedCall":
        """Return the same call with its paths relative to the project at an entry's `base`."""
        if base and base not in self._views:
            root = Path(os.path.normpath(self.root / base))

            def there(path: str) -> str:
                return path and project_path(root, absolute_path(self.root, path))

            call = replace(self.raw, cwd=absolute_path(self.root, ".", self.raw.cwd))
            made = self._made and [
                replace(c, path=there(c.path), moved_from=there(c.moved_from)) for c in self._made
            ]
            view = ParsedCall(call, root, self.disposable, self.state.seen_from(root), made)
            view.notices = self.notices
            self._views[base] = view
        return self._views.get(base, self)

    def matches(self, glob: str, path: str) -> bool:
        """Match a glob by the case rules of the project's disk."""
        return self.matches_any([glob], path)

    def matches_any(self, patterns: Iterable[str], path: str) -> bool:
        return globs.any_matches(patterns, path, ignore_case=ignores_case(self.root))

    @cached_property
    def commands(self) -> list[Command]:
        """Parse the command line. Raise TooComplexError if it cannot be checked."""
        if self.tool != "bash" or not self.raw.command:
            return []
        root = self.root.as_posix()
        return analyse(encodable(self.raw.command), root, join(root, self._cwd()), self.raw.shell)

    def _cwd(self) -> str:
        """Return the working folder: from the project root if inside, else as the host gave it."""
        inside = self._path(".", self.raw.cwd)
        return encodable(self.raw.cwd) if is_absolute(inside) else inside

    def commands_before(self, command: Command | None) -> list[Command]:
        return list(takewhile(lambda each: each is not command, self.commands)) if command else []

    @cached_property
    def folder(self) -> str:
        return self._path(".", self.raw.cwd)

    @cached_property
    def files(self) -> list[str]:
        """Return the files that the host names."""
        return self._opened([*self.raw.paths, *_names(self._writes)], self.raw.cwd)

    @cached_property
    def changes(self) -> dict[str, FileChange]:
        """Return the change to each file whose text is known. A move also deletes its source."""
        changes = list(self._rebuilt() if self._made is None else self._made)
        moved = [FileChange(c.moved_from, partial(_deleted, c)) for c in changes if c.moved_from]
        return {change.path: change for change in (*moved, *changes)}

    @cached_property
    def moves(self) -> dict[str, str]:
        """Return the new path of each file that is moved."""
        return {each.moved_from: path for path, each in self.changes.items() if each.moved_from}

    @cached_property
    def _writes(self) -> list[FileWrite]:
        return [*map(FileWrite, self.raw.edits), *patch_writes(self.raw.patch)]

    def _rebuilt(self) -> Iterator[FileChange]:
        writes = [(write, self.raw.cwd) for write in self._writes]
        writes += [(write, c.directory) for c in self.commands for write in command_writes(c)]
        edits: dict[str, list[FileEdit]] = {}
        sources: dict[str, str] = {}
        for (edit, moved_from), cwd in writes:
            for path in self._opened([edit.path], cwd):
                edits.setdefault(path, []).append(edit)
                if moved_from:
                    sources[path] = self._path(moved_from, cwd)
        for path, made in edits.items():
            load = partial(self._edited, sources.get(path, path), made)
            yield FileChange(path, load, sources.get(path, ""))

    def _edited(self, path: str, edits: list[FileEdit]) -> BeforeAndAfter:
        has_run = self.raw.event == "after_tool"  # and so the disk no longer has what was before
        return edited(b"" if has_run else self.state.read(self.root / path), edits)

    def text_of(self, name: str, command: Command) -> bytes:
        """Return a file that the command names, as it will be once the line has written it."""
        path = self._path(name, command.directory)
        change = self.changes.get(path)
        return change.contents.after if change else self.state.read(self.root / path)

    def is_ignored(self, path: str) -> bool:
        return not (self.is_of_state or is_absolute(path)) and self.state.is_ignored(path)

    def is_same_tree(self, one: str, other: str) -> bool:
        """Return whether two folders are the same, or both in the project."""
        return one == other or not (is_absolute(one) or is_absolute(other))

    @cached_property
    def places(self) -> set[str]:
        """Return the files and folders in which the call does its work."""
        working = (command for command in self.commands if command.program != "cd")
        return {*self.files, *map(self.directory, working)} or {self.folder}

    def directory(self, command: Command) -> str:
        return self._path(".", command.directory)

    def opened_by(self, command: Command) -> list[tuple[str, bool]]:
        """Return the local files that `command` writes or reads, and whether each is read."""
        written = [*written_by(command), *_names(command_writes(command))]
        return [
            (path, is_read)
            for paths, is_read in ((written, False), (read_by(command), True))
            if paths and not command.remote
            for path in self._opened(paths, command.directory)
        ]

    def named_by(self, command: Command, start: int = 0) -> list[tuple[str, bool]]:
        """Return the same with the other operands, such as the file of `git add .env`."""
        has_files = not command.remote and command.program not in ("echo", "printf")
        read = read_by(command)
        named = [each for each in command.operands(start) if has_files and each not in read]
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
            if not is_absolute(path) and (name in ("", ".") or self.matches(f"./{name}/", path)):
                return True
        return False


def _names(writes: Iterable[FileWrite]) -> list[str]:
    return [name for edit, moved_from in writes for name in (edit.path, moved_from)]


def _deleted(moved: FileChange) -> BeforeAndAfter:
    return moved.contents._replace(after=b"")
