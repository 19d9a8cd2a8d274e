"""Check the entry files' locations, names and raw text."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from elf.compiler.tree import folder_of
from elf.model.entries import GLOBAL, PROJECT, Kind
from elf.model.errors import Problem
from elf.review.check.text import encoding_problems, text_problems
from elf.syntax.encoding import decode
from elf.syntax.validate import closest
from elf.syntax.yaml.reader import MAX_FILE_BYTES, read_file
from elf.workspace.project import Workspace
from elf.workspace.stamps import is_entry_file, walk

_KIND_FOLDERS = [kind.folder for kind in Kind]
_OTHER_FOLDERS = {"plugin", "templates", "schemas", "node_modules"}
_CONFIG = re.compile(r"(?i)config\.ya?ml")
# As Notepad, or a slip, names a file that was meant to be YAML.
_ALMOST_YAML = re.compile(r"(?i)[^.]+|.*\.(?:ya?ml\.txt|ymal|yam|yalm|json|txt|md)")


def file_problems(workspace: Workspace) -> Iterator[Problem]:
    yield from unread_files(workspace)
    for origin in (PROJECT, GLOBAL):
        root = folder_of(workspace, origin)
        names = [name for name, _ in walk(root, _KIND_FOLDERS)]
        for name in (*names, *filter(_CONFIG.fullmatch, _names(root))):
            yield from _contents(workspace, root / name)


def unread_files(workspace: Workspace) -> Iterator[Problem]:
    """Yield a problem for each file that looks like an entry, but is misplaced or misnamed."""
    for origin in (PROJECT, GLOBAL):
        root = folder_of(workspace, origin)
        yield from _misplaced(workspace, root)
        for name, _ in walk(root, _KIND_FOLDERS):
            if name.endswith("/"):
                yield from _misnamed(workspace, root / name)


def _names(folder: Path) -> list[str]:
    with suppress(OSError):
        return sorted(name for name in os.listdir(folder) if not name.startswith("."))
    return []


def _contents(workspace: Workspace, path: Path) -> Iterator[Problem]:
    with suppress(OSError):  # the compiler reports what cannot be read
        if path.is_file() and len(data := read_file(path)) <= MAX_FILE_BYTES:
            yield from encoding_problems(data, workspace.shown(path))
            yield from text_problems(decode(data), workspace.shown(path))


def _misplaced(workspace: Workspace, root: Path) -> Iterator[Problem]:
    folders = f"Entries go in {', '.join(f'{folder}/' for folder in _KIND_FOLDERS)}."
    for name in _names(root):
        if name.lower() in (*_KIND_FOLDERS, *_OTHER_FOLDERS) or _CONFIG.fullmatch(name):
            continue
        if is_entry_file(name):
            advice = f"{closest(name, ['config.yaml'])} {folders}".lstrip()
            message = "ELF does not read this file: it is in the folder of no kind of entry."
            yield Problem(workspace.shown(root / name), 1, "unknown-folder", message, advice)
        for inside, _ in walk(root, [name.lower()]):
            if not inside.endswith("/"):
                message = f"ELF does not read this file: `{name}/` is not one of its folders."
                advice = closest(name, _KIND_FOLDERS) or folders
                yield Problem(workspace.shown(root / inside), 1, "unknown-folder", message, advice)


def _misnamed(workspace: Workspace, folder: Path) -> Iterator[Problem]:
    for name in _names(folder):
        is_readme = name.lower().startswith("readme")
        if _ALMOST_YAML.fullmatch(name) and not is_readme and (folder / name).is_file():
            message = "ELF does not read this file: its name does not end in .yaml or .yml."
            advice = "Rename it, or bring Markdown in with `elf import`."
            file = workspace.shown(folder / name)
            yield Problem(file, 1, "unknown-extension", message, advice, "warning")
