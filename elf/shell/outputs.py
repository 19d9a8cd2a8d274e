"""Predict a command's output, where that is possible without running it."""

import re

from elf.model.regex import lazy_regex
from elf.model.text import name_set
from elf.shell.commands import Command
from elf.shell.limits import check_size
from elf.shell.quoting import unescape
from elf.shell.scope import FOUND, TEMP, UNKNOWN, Scope, join
from elf.shell.searches import find_actions, named_like
from elf.shell.touched import file_key

NEW_TEMP = f"{TEMP}/tmp.XXXXXXXXXX"  # what mktemp makes: wherever it is, it is new
# They print some of their input, so what holds for all of it holds for their output.
_FILTERS = name_set("tee sort uniq head tail tac tr envsubst pv")
_SILENT = name_set("set true : mkdir test [ [[ sleep exit return")
_FORMAT = lazy_regex(r"%[-\d.]*[sbqd]")


def output_of(command: Command, scope: Scope) -> str:
    program = command.program
    if program in _SILENT or not program:
        return ""
    if program in _FILTERS and (program in ("tee", "tr") or not command.operands()):
        return UNKNOWN if command.stdin is None else command.stdin
    match program:
        case "echo":
            return _echo(command)
        case "printf":
            return _printf(command)
        case "cat":
            contents = [_content(name, command, scope) for name in command.operands() or ["-"]]
            check_size(sum(map(len, contents)))
            # A lone here-document is passed on as it is, and so still knows its place in the line.
            return contents[0] if len(contents) == 1 else "\n".join(contents)
        case "grep" | "egrep" if FOUND in (command.stdin or ""):
            return _narrowed(command)
    return "".join(f"{line}\n" for line in _paths(command, scope)) or UNKNOWN


def is_predicted_exactly(command: Command) -> bool:
    """Return whether `output_of` names the very paths that the command prints, or new ones."""
    return command.program in ("pwd", "mktemp", "find")


def _content(name: str, command: Command, scope: Scope) -> str:
    if name == "-":
        return command.stdin or ""
    return scope.files.get(file_key(command.cwd, name), UNKNOWN)


def _paths(command: Command, scope: Scope) -> list[str]:
    match command.program:
        case "mktemp":
            return [NEW_TEMP]
        case "pwd":
            return [command.cwd]
        case "realpath" | "readlink" if command.program == "realpath" or command.has("-f"):
            check_size(len(command.cwd) * len(command.args))
            return [join(command.cwd, operand) for operand in command.operands()]
        case "which" | "command":
            return command.operands()
        case "find":
            printed = [action for action in find_actions(command) if action.name == "-print"]
            return [path for action in printed for path in action.paths] or [f"{TEMP}/{FOUND}"]
        case "ls" if command.has("-d") or all("*" in name for name in command.operands()):
            return command.operands()
        case "git" if "--show-toplevel" in command.args:
            return [scope.root]
        case "git" if command.after(["ls-files"]) or command.has("--name-only"):
            return [f"./{FOUND}"]
    return []


def _echo(command: Command) -> str:
    words = list(command.args)
    while words and re.fullmatch("-[neE]+", words[0]):
        del words[0]
    return unescape(" ".join(words)) + "\n"  # as sh and zsh do even without -e


def _printf(command: Command) -> str:
    template, *values = [arg for arg in command.args if arg != "--"] or [""]
    template = unescape(template)
    slots = len(_FORMAT.findall(template))
    remaining = iter(values)
    rounds = max(1, (len(values) + slots - 1) // slots) if slots else 1
    check_size(len(template) * rounds)
    return _FORMAT.sub(lambda _: next(remaining, ""), template * rounds)


def _narrowed(command: Command) -> str:
    """Return what `grep` would keep of a list of found files."""
    patterns = command.values("-e") or command.operands()[:1]
    if command.has("-v", "--invert-match") or (command.stdin or "").count("\n") > 1:
        return command.stdin or ""
    listed = (command.stdin or "").strip()
    paths = named_like("|".join(patterns))
    check_size(len(paths) * len(listed))
    return "".join(f"{listed}/{path}\n" for path in paths)
