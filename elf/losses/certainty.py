"""Check that a command will run where, and on what, the disk now suggests.

The parser takes every command to succeed, and knows nothing of what one does to files. That errs
on the safe side for a pattern, but `cd missing; rm -rf src` must not pass because there is no
`missing/src`.
"""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import takewhile

from elf.losses.operands import is_pattern, is_written_out, require_known, resolved, working_folder
from elf.losses.stakes import CannotTellError, CommandInLine
from elf.model.text import name_set
from elf.shell.commands import Command
from elf.shell.outputs import NEW_TEMP
from elf.shell.scope import FOUND, join
from elf.shell.skeleton import DECLARATIONS
from elf.shell.wrappers import SHELLS, launches

# They run a command once, in their own folder and with its words as given.
_PLAIN_WRAPPERS = SHELLS | name_set(
    "eval env command builtin exec time timeout nice nohup sudo doas rtk xargs find npx bunx"
)
_RELOCATING_OPTIONS = ("-i", "--login", "-w", "--workspace", "--workspaces", "--prefix")
_CHANGED_MEANING = re.compile(
    r"\b(?:GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|CONFIG\w*|\w+_PATHSPECS)|CDPATH"
    r"|GLOBIGNORE|IFS(?!=\S* read\b))=|\b(?:shopt -s|setopt|set -f|bash -O)\b"
)
_MOVES = ("cd", "pushd", "popd")
_BRANCHES = frozenset(["||", "!", "if", "case", "loop", "trap"])


def separately(command: Command) -> CannotTellError:
    return CannotTellError(f"`{command.source}` comes first on the line: run that on its own")


def require_certain(step: CommandInLine) -> None:
    """Raise unless the command's folder and values are sure to be the ones that were parsed."""
    command = step.command
    if command.remote:
        raise CannotTellError("it runs on another machine or in a container")
    if command.is_doubtful:
        raise CannotTellError("the line has a syntax error")
    if found := _CHANGED_MEANING.search(step.call.raw.command):
        raise CannotTellError(f"{found[0].rstrip('=')} changes what its words mean")
    for earlier in step.before:
        is_around = command.is_nested or earlier.program in command.wrappers
        if is_around and next(launches(earlier), None) and not _is_plain_wrapper(earlier):
            raise CannotTellError(f"{earlier.program} may run it in other folders")
    moves = [each for each in step.before if each.program in _MOVES]
    words = [word for each in (*moves, command) for word in each.args]
    if command.shell != "bash":
        _require_plain_names([word for each in (*moves, command) for word in each.operands()])
    _require_certain_folder(step)
    if not all(map(is_written_out, words)):
        _require_certain_variables(step)


def leads_to_step(at: int, step: CommandInLine) -> bool:
    """Return whether the step runs only if the earlier command at this place has succeeded."""
    joins = step.before[at].joins
    branches = joins.masked_by & _BRANCHES
    return (
        joins.after == "&&"
        and joins.before != "||"
        and "!" not in branches
        and branches <= step.command.joins.masked_by
        and all(each.joins.after in ("&&", "|") for each in step.before[at:])
    )


def require_no_moves(step: CommandInLine, targets: Sequence[str]) -> None:
    """Raise if the line first moves or links something to where the step destroys."""
    for earlier in step.before:
        if not earlier.remote and any(
            "$" in destination or _overlap(destination, target)
            for destination in _destinations(earlier)
            for target in targets
        ):
            raise separately(earlier)


def _require_certain_folder(step: CommandInLine) -> None:
    moves = {at: each for at, each in enumerate(step.before) if each.program in _MOVES}
    for at, move in moves.items():
        for word in move.operands():
            require_known(word, move)
        _require_effect(at, step)
        if move.cwd != step.command.cwd:
            _require_same_job(at, step)
    programs = [move.program for move in moves.values()]
    if programs.count("popd") > programs.count("pushd"):
        raise CannotTellError("popd returns to a folder that cannot be seen")
    if "loop" in step.command.joins.masked_by and not moves:
        for later in step.call.commands[len(step.before) :]:
            if later.program in _MOVES and "loop" in later.joins.masked_by:
                raise CannotTellError(f"the loop runs it again after `{later.source}`")


def _require_certain_variables(step: CommandInLine) -> None:
    is_any_set = False
    for at, earlier in enumerate(step.before):
        if earlier.assignments and (not earlier.argv or earlier.program in DECLARATIONS):
            _require_effect(at, step)
            _require_same_job(at, step)
            is_any_set = True
        elif is_any_set and earlier.program in ("source", "."):
            raise CannotTellError(f"`{earlier.source}` may change the line's variables")


def _require_effect(at: int, step: CommandInLine) -> None:
    if not (leads_to_step(at, step) or _cannot_fail(at, step)):
        source = step.before[at].source
        raise CannotTellError(f"`{source}` may not take effect: join the two with &&")


def _require_same_job(at: int, step: CommandInLine) -> None:
    earlier = step.before[at]
    if "&" in earlier.joins.masked_by and any(c.joins.after == "&" for c in step.before[at:]):
        raise CannotTellError(f"`{earlier.source}` runs in the background, in its own shell")


def _require_plain_names(words: Sequence[str]) -> None:
    """Raise for a word that PowerShell or cmd, or git on Windows, reads by rules of its own."""
    for word in words:
        if not is_written_out(word) or is_pattern(str(word)) or FOUND in word or "\\" in word:
            raise CannotTellError(
                "PowerShell and cmd need each path spelt out, with forward slashes"
            )


def _is_plain_wrapper(command: Command) -> bool:
    if command.program in ("sudo", "npx"):
        own = (o for o in command.parsed.options if o.position < (command.wraps_from or 0))
        return not any(option.name in _RELOCATING_OPTIONS for option in own)
    return command.program in _PLAIN_WRAPPERS or command.program.startswith("$")


def _cannot_fail(at: int, step: CommandInLine) -> bool:
    """Return whether an earlier `cd` or assignment is sure to run, and to succeed."""
    command, before = step.before[at], step.before[:at]
    is_branch = command.joins.before == "||" or command.joins.masked_by & (_BRANCHES - {"||"})
    conditions = takewhile(lambda each: each.joins.after == "&&", reversed(before))
    if is_branch or not all(map(_is_preparation, conditions)):
        return False
    if re.search(r"(?:&&|\|\|)\s*\{(?![^}]*\bexit\b)", step.call.raw.command):
        return False  # the commands in a group do not show that the whole may be skipped
    operands = command.operands() if command.program in ("cd", "pushd") else []
    if operands in ([], ["-"]):
        return True
    folder = posixpath.normpath(join(command.cwd, operands[0]))
    made = (f"{path}/" for each in before for path in _folders_made(each))
    is_removed = any(folder in stake.recoverable for stake in step.earlier_stakes)
    return (os.path.isdir(folder) and not is_removed) or any(
        path.startswith(f"{folder}/") for path in made
    )


def _is_preparation(command: Command) -> bool:
    is_init = command.program == "git" and command.after(["init"]) is not None
    return is_init or command.program in ("", "mkdir", "mktemp", "cd", "rm", "export")


def _folders_made(command: Command) -> list[str]:
    if command.program == "mktemp":
        return [NEW_TEMP]
    is_init = command.program == "git" and command.after(["init"]) is not None
    names = command.operands() if is_init or command.program == "mkdir" else []
    return [posixpath.normpath(join(command.directory, name)) for name in names]


def _destinations(command: Command) -> Iterator[str]:
    operands = command.operands()
    if command.program == "git":
        start = command.after(["mv"]) or command.after(["worktree", "move"])
        operands = command.operands(start) if start else []
    elif command.program not in ("mv", "ln") and not command.has("--remove-source-files"):
        return
    *sources, target = [*operands, *command.values("-t", "--target-directory")] or [""]
    if not target:
        return
    if not sources:  # as in `ln -s PATH`
        sources, target = [target], "."
    require_known(target, command)
    folder = working_folder(command)
    if os.path.isdir(os.path.join(folder, target)) and not command.has("-T"):
        for source in sources:
            name = posixpath.basename(source.rstrip("/"))
            is_unsure = command.program == "rsync" or "$" in name or name in (".", "..")
            yield resolved(folder, f"{target}/{'*' if is_unsure else name}")
    else:
        yield resolved(folder, target)


def _overlap(one: str, other: str) -> bool:
    """Return whether one path, or glob, may be the other or lie in it."""
    for left, right in zip(one.split("/"), other.split("/"), strict=False):
        if {left, right} & {FOUND, "**"}:
            return True
        is_unsure = is_pattern(left) and is_pattern(right)
        if not (left == right or is_unsure or fnmatchcase(left, right) or fnmatchcase(right, left)):
            return False
    return True
