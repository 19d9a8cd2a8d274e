"""Find what `rm`, `find -delete` and their like would destroy."""

import re
from collections.abc import Sequence
from pathlib import Path

from elf.losses.certainty import require_no_moves, separately
from elf.losses.finding import found_by
from elf.losses.operands import expanded, is_pattern, resolved, working_folder
from elf.losses.removal import Removal
from elf.losses.stakes import CannotTellError, CommandInLine, Stake
from elf.model.text import name_set
from elf.policy.disposable import classify
from elf.shell.commands import Argument, Command
from elf.shell.scope import FOUND
from elf.shell.searches import find_actions

_REMOVERS = name_set("rm rimraf unlink shred")
_AS_ANOTHER_USER = name_set("sudo doas")
_FEEDERS = name_set("xargs parallel")
_PASSING_ON = _REMOVERS | name_set("xargs sort uniq head tail")  # some of what they are given


def targets(step: CommandInLine) -> list[str]:
    """Return the words for what the command deletes, less those that may go by their name."""
    command, call = step.command, step.call
    words: Sequence[str] = ()
    if command.program == "find":
        words = [p for each in find_actions(command) if each.name == "-delete" for p in each.paths]
    elif command.program in _REMOVERS and not command.has("--help"):
        words = command.operands()
    return [
        word
        for word in words
        if word and not classify(word, command, call.root, call.disposable).is_disposable
    ]


def assess(step: CommandInLine, stake: Stake) -> None:
    command, words = step.command, targets(step)
    folder, removal = working_folder(command), Removal(step, stake)
    recursive = command.program == "rimraf" or (
        command.program == "rm" and command.has("-r", "-R", "--recursive")
    )
    if found := [word for word in words if FOUND in word]:
        removal.add_matches(_found(found, step, removal), recursive=recursive)
    for word in (word for word in words if FOUND not in word):
        if not isinstance(word, Argument):
            _require_plain_feed(step)
        # rimraf expands globs itself, so quotes do not stop it.
        if command.program == "rimraf" and "{" in word:
            raise CannotTellError("rimraf may expand the braces: spell the paths out")
        pattern = str(word) if command.program == "rimraf" and is_pattern(str(word)) else word
        paths = [resolved(folder, name) for name in expanded(pattern, step)]
        if is_pattern(pattern):
            removal.add_matches(paths, recursive=recursive)
        else:
            removal.add(paths[0], recursive=recursive)
    named = words if command.program == "find" else command.operands()
    places = [resolved(folder, word) for word in named if word]
    is_inside = all(Path(place).is_relative_to(step.call.root) for place in places)
    if not (is_inside or _AS_ANOTHER_USER.isdisjoint(each.program for each in step.before)):
        raise CannotTellError("it runs as another user, who may see other files")
    require_no_moves(step, places)
    for earlier in step.before:
        if earlier.program == "git" and any(earlier.after(["stash", w]) for w in ("pop", "apply")):
            raise separately(earlier)


def _found(words: Sequence[str], step: CommandInLine, removal: Removal) -> list[str]:
    """Return the files that `find` gives the command, which may be that `find` itself."""
    line = [*step.before, step.command]
    at = max((at for at, each in enumerate(line) if each.program == "find"), default=None)
    is_direct = at is not None and all(each.program in _PASSING_ON for each in line[at + 1 :])
    if at is None or not is_direct or not _predicted(line[at]).issuperset(words):
        raise CannotTellError("the files come from a search that ELF does not follow")
    folder = working_folder(line[at])
    found = dict(found_by(step._replace(command=line[at]), folder, removal.is_regenerable))
    keeps_names_whole = (
        at == len(line) - 1 or "find" in step.command.wrappers or "-print0" in line[at].args
    )
    if not keeps_names_whole and any(re.search(r"""[\s'"\\*?\[]""", name) for name in found):
        raise CannotTellError("a file's name would be split into several: use -print0")
    if folder != working_folder(step.command):
        raise CannotTellError("the search and the delete run in different folders")
    return list(found.values())


def _predicted(find: Command) -> set[str]:
    return {path for action in find_actions(find) for path in action.paths}


def _require_plain_feed(step: CommandInLine) -> None:
    """Raise unless what xargs passes on was written out for `echo` or `printf`."""
    others = [each for each in step.before if each.program not in _FEEDERS | _REMOVERS]
    if not others or others[-1].program not in ("echo", "printf"):
        raise CannotTellError("the files come from another command's output")
