"""Collect and read the files to import, from the given paths or by discovery."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from elf.exchange.discovery import files_below, found_in, ignored_by_git, is_ignored
from elf.exchange.formats import claude_memory
from elf.exchange.formats.table import CLAUDE_MEMORY, DOCUMENT, FORMATS
from elf.exchange.ledger import fingerprint
from elf.exchange.reading import InputFile, Place, Reading
from elf.exchange.recognition import format_by_name, read, usual_place
from elf.exchange.report import FileReport
from elf.model.entries import GLOBAL, PRIVATE, PROJECT
from elf.model.errors import ElfError, UsageError
from elf.model.progress import Progress, unreported
from elf.workspace.home import opencode_config_folder
from elf.workspace.paths import expanded, is_inside
from elf.workspace.project import Workspace

_PERSONAL_FOLDERS = (".claude", ".codex", ".config", ".cursor", ".gemini", ".local", ".opencode")


class Gatherer:
    def __init__(self, workspace: Workspace, with_managed: Callable[[str], bool]) -> None:
        """`with_managed` says, by a file's identity, whether to read other tools' blocks in it."""
        self._workspace = workspace
        self._root = workspace.root
        self._top = workspace.top
        self._with_managed = with_managed
        self._seen: dict[tuple[Path, str], str] = {}

    @cached_property
    def _ignored(self) -> frozenset[Path]:
        return ignored_by_git(self._workspace)

    def readings(
        self, sources: Iterable[InputFile], progress: Progress = unreported
    ) -> list[Reading]:
        """Read these files, and then those that they include."""
        queue = deque(sorted(sources, key=_import_order))
        readings: list[Reading] = []
        while queue:
            source = queue.popleft()
            if source.including and self._is_covered(source, readings):
                continue
            source = replace(source, with_managed=self._with_managed(source.identity))
            readings.append(reading := self._read(source))
            queue += self._included(reading)
            progress(len(readings), len(readings) + len(queue))
        return readings

    def discovered(self) -> list[InputFile]:
        """Return the project's files that lie where some tool looks."""
        found = found_in(self._root, self._root, self._ignored)
        return list(map(self._source, [*found, *claude_memory.files_of(self._workspace)]))

    def named(self, paths: Iterable[Path]) -> Iterator[InputFile]:
        for path in dict.fromkeys(map(self._located, paths)):
            if not path.is_dir():
                yield replace(self._source(path), named=True)
                continue
            files = found_in(path, Path(path.anchor), self._ignored)
            # A folder that holds no tool's files is taken to be one of documents.
            suffixes = [each.suffix for each in FORMATS if each.suffix and not files]
            files += [
                file
                for file in files_below(path, self._ignored)
                if file not in files and (format_by_name(file.name) or file.suffix in suffixes)
            ]
            yield from (self._source(file, path) for file in files)

    def recorded(self, path: Path) -> InputFile:
        """Describe a file that an earlier import has read."""
        return replace(self._source(path), named=True)

    def _located(self, path: Path) -> Path:
        """Resolve a path from the working directory or the project root. Keep a final link."""
        for candidate in (expanded(path).absolute(), self._root / path):
            if os.path.isdir(candidate):
                is_ours = candidate.is_relative_to(self._root) and ".." not in candidate.parts
                return candidate if is_ours else candidate.resolve()
            if os.path.lexists(candidate):
                return candidate.parent.resolve() / candidate.name
        raise UsageError(f"There is no file {path}.")

    def _source(self, path: Path, folder: Path | None = None) -> InputFile:
        """Describe a file. `folder` is the named folder that it was found in, if any."""
        if claude_memory.is_memory(path):
            name = f"Claude Code's memory/{path.name}"
            place = Place(CLAUDE_MEMORY)
            return InputFile(path=path, name=name, identity=name, place=place, boundary=path.parent)
        if path.is_relative_to(self._root):
            name = self._workspace.shown(path)
            source = InputFile(
                path=path, name=name, identity=name, place=usual_place(name), boundary=self._top
            )
        else:
            source = _outside_file(path, folder or path.parent)
        if source.origin == PROJECT and any(map(_is_local, (path, Path(os.path.realpath(path))))):
            return replace(source, origin=PRIVATE)
        return source

    def _included(self, reading: Reading) -> Iterator[InputFile]:
        parent = reading.source
        for path, activation in reading.included:
            source = self._source(path)
            yield replace(
                source,
                place=source.place or Place(DOCUMENT, parent.folder),
                boundary=parent.boundary,
                origin=source.origin if parent.origin == PROJECT else parent.origin,
                named=parent.named and not self._is_personal(source),
                inherited=activation,
                including=(*parent.including, parent.path),
                via=parent.via or parent.identity,
            )

    def _read_before(self, source: InputFile) -> str | None:
        """Return the name under which the file was read for this folder or the whole project."""
        real = Path(os.path.realpath(source.path))
        return self._seen.get((real, "")) or self._seen.get((real, source.folder))

    def _is_covered(self, included: InputFile, readings: Sequence[Reading]) -> bool:
        """Return whether an included file was already read under this trigger or a wider one."""
        if not (self._read_before(included) and included.inherited):
            return False
        if included.place and included.place.format is not DOCUMENT:
            return True  # a rules file, with a trigger of its own
        wanted = (included.inherited.always, included.inherited.when)
        known = (each.source.inherited for each in readings if each.source.path == included.path)
        return any(not old or old.always or (old.always, old.when) == wanted for old in known)

    def _read(self, source: InputFile) -> Reading:
        report = FileReport(source.name, source.place.format.name if source.place else "")
        reading = Reading(source, report)
        if not is_inside(source.path, source.boundary):
            report.account_for_rest("skipped", "a link that leads out of the repository")
            return Reading(source, report, is_whole=False)
        earlier = None if source.including else self._read_before(source)
        self._seen.setdefault((Path(os.path.realpath(source.path)), source.folder), source.name)
        try:
            read(reading)
        except (ElfError, OSError) as error:
            cause = getattr(error, "strerror", None) or str(error)
            report.errors.append(cause)
            report.account_for_rest("skipped", cause)
            return Reading(source, report, is_whole=False)
        if earlier:
            report = FileReport(report.file, report.format, report.unit, report.total)
            report.account_for_rest("skipped", f"the same file as {earlier}")
            return Reading(source, report)
        if not source.named and self._is_personal(source):
            private = "as private memories" if source.origin == PRIVATE else "for the team"
            report.account_for_rest("left", "personal: `.local` in its name, or ignored by git")
            report.note(f"`elf import {source.name}` imports it all the same, {private}.")
            return Reading(source, report, is_whole=False)
        return reading

    def _is_personal(self, source: InputFile) -> bool:
        if source.place and source.place.format.is_store:
            return False
        # Where git ignores ELF's entries too, importing a file shares nothing.
        hidden = (source.path, self._workspace.entries)
        file, entries = (is_ignored(path, self._ignored) for path in hidden)
        return source.origin == PRIVATE or (file and not entries)


def _outside_file(path: Path, folder: Path) -> InputFile:
    """Describe a file outside the project. One from the person's configuration is global."""
    name, home = path.relative_to(folder).as_posix(), Path.home().resolve()
    place = usual_place(path.as_posix())
    place = place and Place(place.format)
    personal = (opencode_config_folder().resolve(), *(home / each for each in _PERSONAL_FOLDERS))
    if any(map(path.is_relative_to, personal)) or (place and path.parent == home):
        name = f"~/{path.relative_to(home).as_posix()}" if path.is_relative_to(home) else name
        anywhere = Path(path.anchor)  # dotfiles are often links
        return InputFile(
            path=path, name=name, identity=name, place=place, boundary=anywhere, origin=GLOBAL
        )
    identity = f"{name} {fingerprint(path.as_posix())}"  # two such files may have one name
    if (within := usual_place(name)) and place and within.format is place.format:
        place = within  # which knows the folder that a nested file governs
    return InputFile(path=path, name=name, identity=identity, place=place, boundary=folder)


def _is_local(path: Path) -> bool:
    return ".local." in path.name.lower()  # as in CLAUDE.local.md


def _import_order(source: InputFile) -> tuple[bool, int, list[tuple[bool, bool, str]]]:
    """Sort by the table of formats, with a file before the links to it, and then from the top."""
    rank = FORMATS.index(source.place.format) if source.place else len(FORMATS)
    steps = [(True, not name.startswith("."), name) for name in source.path.parent.parts]
    return source.path.is_symlink(), rank, [*steps, (False, False, source.path.name)]
