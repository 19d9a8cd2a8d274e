"""Checks for one item of a value: a regex, a flag, a command, a glob or a folder."""

import math
import re
import shlex
from collections.abc import Callable, Iterator
from typing import Any

from elf.model.errors import Fault, KeyPath
from elf.policy import globs, regexes
from elf.workspace.paths import is_absolute

MAX_STARS = 6  # in one name of a glob, or `**` in all of it; matching is polynomial in them

Check = Callable[[str, KeyPath], Iterator[Fault]]


def item_faults(value: Any, at: KeyPath, *checks: Check) -> Iterator[Fault]:
    """Run `checks` on each text of a list, which may be nested."""
    if isinstance(value, tuple):
        for index, item in enumerate(value):
            yield from item_faults(item, (*at, index), *checks)
    else:
        for check in checks:
            yield from check(value, at)


def empty(text: str, at: KeyPath) -> Iterator[Fault]:
    if not text.strip():
        yield Fault(at, "empty-value", f"`{_key(at)}` has an empty item.")


def bad_regex(regex: str, at: KeyPath) -> Iterator[Fault]:
    if error := regexes.error_in(regex):
        suggestion = "The syntax is RE2's, which has no look-around and no back-references."
        yield Fault(at, "bad-regex", f"`{_key(at)}` is not a valid regex: {error}.", suggestion)


def bad_flag(flag: str, at: KeyPath) -> Iterator[Fault]:
    if not re.fullmatch(r"--|--?[^\s-]\S*", flag):
        suggestion = "Write one flag per item, with its dashes, such as --force."
        yield Fault(at, "bad-flag", f"{flag!r} is no flag.", suggestion)


def bad_command(text: str, at: KeyPath) -> Iterator[Fault]:
    if not is_one_command(text):
        message = f"{text!r} is not the first words of one command."
        suggestion = "Write plain words, such as `git push`, with no pipe, chain or open quote."
        yield Fault(at, "bad-command", message, suggestion)


def bad_glob(glob: str, at: KeyPath) -> Iterator[Fault]:
    if not glob.strip("/ ") or ".." in glob.split("/"):
        yield Fault(
            at, "bad-glob", f"{glob!r} matches no file.", "Globs start at the project root."
        )
    elif glob.startswith("!"):
        message = f"{glob!r} leaves nothing out: ELF's globs have no negation."
        yield Fault(at, "bad-glob", message, "List the paths that are meant, or use `unless`.")
    elif _is_too_complex(glob):
        message = f"{glob!r} has too many wildcards or alternatives."
        yield Fault(at, "bad-glob", message, "Split it into several globs.")


def bad_name(glob: str, at: KeyPath) -> Iterator[Fault]:
    yield from empty(glob, at)
    if glob.startswith("!") or "{" in glob:
        message = f"{glob!r} matches no name: `{_key(at)}` has `*` and `?`, but no `!` or braces."
        yield Fault(at, "bad-glob", message, "Write a list, and put exceptions under `unless`.")


def bad_directory(folder: str, at: KeyPath) -> Iterator[Fault]:
    if not folder.strip() or ".." in folder.split("/") or is_absolute(folder.lstrip("/")):
        message = f"{folder!r} is not a folder of the project."
        yield Fault(at, "bad-directory", message, "Name it from the project root.")


def is_one_command(text: str) -> bool:
    try:
        words = shlex.split(text)
    except ValueError:
        return False
    return bool(words) and words[0][:1] not in "-" and {"|", "||", "&&", ";"}.isdisjoint(words)


def _is_too_complex(glob: str) -> bool:
    stars = max(glob.count("**"), *(name.count("*") for name in glob.split("/")))
    choices = math.prod(group.count(",") + 1 for group in glob.split("{")[1:])
    for first, last in re.findall(r"\{(-?\d{1,99})\.\.(-?\d{1,99})", glob):
        choices *= abs(int(last) - int(first)) + 1
    choices *= 52 ** len(re.findall(r"\{[A-Za-z]\.\.", glob))
    return stars > MAX_STARS or choices > globs.MAX_ALTERNATIVES


def _key(at: KeyPath) -> str:
    return next(step for step in reversed(at) if isinstance(step, str))
