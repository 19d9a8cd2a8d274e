"""Find the edits that a patch or a shell command is sure to make."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from elf.model.events import FileEdit
from elf.model.regex import lazy_regex
from elf.shell.commands import Command
from elf.shell.scope import UNKNOWN

_PATCHERS = ("apply_patch", "applypatch")
WRITING_PROGRAMS = ("cat", "tee", "echo", "printf", *_PATCHERS)
_FILE_HEADER = lazy_regex(r"^[ \t]*\*\*\* (Add|Delete|Update) File:(.*)$", re.MULTILINE)
_MOVE = lazy_regex(r"^[ \t]*\*\*\* Move to:(.*)$", re.MULTILINE)
_HUNK_HEADER = lazy_regex(r"^@@.*$", re.MULTILINE)


class FileWrite(NamedTuple):
    edit: FileEdit
    moved_from: str = ""


def edit_of(path: str, old: str, new: str) -> FileEdit:
    """Return the edit that a person means by two texts. With no `old`, `new` is the whole file."""
    return FileEdit(path, None, old, new) if old else FileEdit(path, content=new)


def patch_writes(patch: str) -> Iterator[FileWrite]:
    """Parse the text of an apply_patch call."""
    parts = iter(_FILE_HEADER.split(patch.replace("\r\n", "\n"))[1:])
    for verb, name, body in zip(parts, parts, parts, strict=True):
        path = name.strip()
        if verb != "Update":
            yield FileWrite(FileEdit(path, content=_side(body, "+")))
            continue
        move = _MOVE.search(body)
        for hunk in _HUNK_HEADER.split(body):
            edit = FileEdit(move[1].strip() if move else path, None, *_sides(hunk))
            yield FileWrite(edit, path if move else "")


def command_writes(command: Command) -> Iterator[FileWrite]:
    """Yield what the command writes from text that stands in the command line."""
    if command.remote:
        return
    sent = command.redirected
    if command.program in _PATCHERS:
        yield from patch_writes(next(iter(command.args), command.stdin or ""))
    elif command.program == "tee" and command.stdin and UNKNOWN not in command.stdin:
        for path in command.operands():
            yield _write(path, command.stdin, appends=command.has("-a", "--append"))
    elif sent and command.innermost.program in WRITING_PROGRAMS and UNKNOWN not in sent.text:
        yield _write(sent.path, sent.text, appends=sent.appends)


def _write(path: str, text: str, *, appends: bool) -> FileWrite:
    return FileWrite(FileEdit(path, new=text) if appends else FileEdit(path, content=text))


def _sides(hunk: str) -> tuple[str, str]:
    old, new = _side(hunk, " -"), _side(hunk, " +")
    # The file may lack its last newline.
    return (old[:-1], new[:-1]) if old.strip() and new else (old, new)


def _side(hunk: str, marks: str) -> str:
    """Return the lines that have one of these marks. An empty line is an unmarked context line."""
    lines = hunk.strip("\n").split("\n") if hunk.strip("\n") else []
    return "".join(f"{line[1:]}\n" for line in lines if (line or " ")[0] in marks)
