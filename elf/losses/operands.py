"""Turn a command's words into the paths on disk that the shell would give it."""

import os
import posixpath
import re

from elf.losses.stakes import CannotTellError, CommandInLine
from elf.shell.commands import Argument, Command
from elf.shell.scope import FOUND
from elf.shell.syntax import Text

_PATTERN = re.compile(r"[*?\[(]|\{.*\.\..*\}")
_UNREAD = re.compile(r"^~[^/]|\$'[^']*\\")  # as in ~user and $'\x41', which the parser leaves


def is_written_out(word: str) -> bool:
    """Return whether a word's value stands in the line, with no variable or substitution."""
    return isinstance(word, Argument) and all(isinstance(part, Text) for part in word.word.parts)


def is_pattern(word: str) -> bool:
    """Return whether the shell may expand the word into file names."""
    if isinstance(word, Argument) and is_written_out(word):
        parts = (part for part in word.word.parts if isinstance(part, Text) and not part.quoted)
        return bool(_PATTERN.search("".join(part.value for part in parts)))
    return bool(_PATTERN.search(word))


def require_known(word: str, command: Command) -> None:
    """Raise unless the word will have this very value when the command runs."""
    written = word.word.source if isinstance(word, Argument) else word
    is_guess = "$" in word or FOUND in word or command.follows_guess
    if (is_guess and not is_written_out(word)) or _UNREAD.search(written):
        raise CannotTellError(f"what {written} stands for cannot be seen: spell it out")


def working_folder(command: Command) -> str:
    spelled = command.directory
    folder = posixpath.normpath(spelled)
    if not os.path.isdir(folder):
        if _PATTERN.search(spelled) or "$" in spelled or FOUND in spelled:
            raise CannotTellError("the folder in which it runs cannot be seen: spell it out")
    elif os.path.realpath(spelled) != os.path.realpath(folder):
        raise CannotTellError("the way to its folder leads back out of a link")
    return folder


def expanded(word: str, step: CommandInLine) -> list[str]:
    """Return the arguments that a word becomes, still relative to the shell's folder."""
    require_known(word, step.command)
    if not is_pattern(word):
        return [word]
    if "**" in word and (word.startswith("/") or ".." in word):
        raise CannotTellError(f"{word} reaches too far")
    from wcmatch import glob

    flags = glob.GLOBSTAR | glob.BRACE | glob.EXTGLOB
    # Quotes may have covered some of the word, such as the brackets of app/[id].
    spellings = [word, re.sub(r"[\[\]()\\]", r"\\\g<0>", word)]
    found = []
    for name in glob.iglob(spellings, root_dir=posixpath.normpath(step.command.cwd), flags=flags):
        step.deadline.check()
        found.append(name)
    # A value may have been quoted where it was set, and then it stands for itself.
    return found if found and is_written_out(word) else [*found, word]


def resolved(folder: str, name: str) -> str:
    """Return the path that a delete acts on: a link itself, unless a slash follows its name."""
    parent, last = os.path.split(os.path.join(folder, name))
    if last in ("", ".", ".."):
        return os.path.realpath(os.path.join(parent, last)).replace(os.sep, "/")
    return os.path.join(os.path.realpath(parent), last).replace(os.sep, "/")
