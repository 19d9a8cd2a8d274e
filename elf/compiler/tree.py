"""List entry files, to be parsed only on demand."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path

from elf.compiler.sources import SourceFile
from elf.model.entries import BUILTIN, GLOBAL, PROJECT, Kind
from elf.model.errors import Problem
from elf.model.rulebook import Parsed
from elf.workspace.files import BUILTIN_ENTRIES
from elf.workspace.paths import as_text
from elf.workspace.project import Workspace
from elf.workspace.stamps import walk


def folder_of(workspace: Workspace, origin: str) -> Path:
    folders = {PROJECT: workspace.entries, GLOBAL: workspace.home.entries, BUILTIN: BUILTIN_ENTRIES}
    return folders[origin]


def entry_files(workspace: Workspace, origin: str, kinds: Iterable[Kind]) -> list[SourceFile]:
    listing = dict(walk(folder_of(workspace, origin), (kind.folder for kind in kinds)))
    return files_from(workspace, origin, listing)


def files_from(workspace: Workspace, origin: str, listing: Mapping[str, str]) -> list[SourceFile]:
    """Turn a listing from `walk` into source files."""
    load = partial(_load, workspace, origin)
    return [
        SourceFile(origin=origin, name=name, stamp=stamp, load=partial(load, name))
        for name, stamp in sorted(listing.items())
        if name[-1] != "/"
    ]


def parse_source(read: Callable[[], bytes], *, name: str, origin: str, file: str) -> Parsed:
    try:
        data = read()
        from elf.compiler.parse import parse_entries  # brings pydantic

        return parse_entries(data, name=as_text(name), origin=origin, file=file)
    except OSError as error:
        cause = error.strerror or str(error)
    except Exception as error:  # whatever one file does to the reader, the other guards must hold
        cause = f"ELF failed on it with {type(error).__name__}"
    return Parsed(problems=(Problem(file, 1, "unreadable", f"The file cannot be read: {cause}."),))


def _load(workspace: Workspace, origin: str, name: str) -> Parsed:
    path = folder_of(workspace, origin) / name
    file = workspace.shown(path)
    try:
        path.lstat()
    except OSError as error:
        if isinstance(error, FileNotFoundError):  # deleted since it was listed
            return Parsed()
    if origin == PROJECT and workspace.leads_outside(path):
        message = "The file is not read, because a link leads out of the repository."
        advice = "Copy it here, make it a global entry, or name its repository in `sources`."
        return Parsed(problems=(Problem(file, 1, "link-outside", message, advice),))
    return parse_source(partial(_read, path), name=name, origin=origin, file=file)


def _read(path: Path) -> bytes:
    from elf.syntax.yaml.reader import read_file  # brings ruamel

    if path.is_dir():
        raise OSError("it is a folder that could not be listed")
    return read_file(path)
