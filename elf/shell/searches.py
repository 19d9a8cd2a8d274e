"""Predict the results of `find` and its like, as paths in which `FOUND` stands for any folders."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from elf.model.regex import lazy_regex
from elf.shell.commands import Command
from elf.shell.limits import check_size
from elf.shell.scope import FOUND

_EXECUTES = ("-exec", "-execdir", "-ok", "-okdir")
_VALUED = lazy_regex(
    r"-(?:i?(?:name|path|wholename|regex|lname)|x?type|m(?:ax|in)depth|[acm](?:time|min)|newer\w*"
    r"|size|user|group|perm|printf|regextype)"
)
_MAX_ALTERNATIVES = 64
_CHARS_PER_PATH = 20  # what judging one costs, however short it is


class FindAction(NamedTuple):
    name: str  # "-delete", "-exec" or "-print"
    paths: list[str]
    argv: Sequence[str] = ()


class _Filter(NamedTuple):
    """What is known of the files that get this far in the expression."""

    path: str = ""
    name: str = ""
    is_empty: bool = False


def find_actions(command: Command) -> list[FindAction]:
    return _Expression(command.args).actions()


def named_like(pattern: str) -> list[str]:
    """Return paths that stand for the files a regex selects, as in `grep -E 'a|\\.b$'`."""
    names = [re.sub(r"^\^?\.\*|[\\^$()]", "", choice).strip("/") for choice in pattern.split("|")]
    return [f"{FOUND}/{'*' if name[:1] in ('', '.') else ''}{name}" for name in names]


class _Expression:
    def __init__(self, args: Sequence[str]) -> None:
        self._args = args
        self._at = len(list(takewhile(lambda arg: re.fullmatch("-[HLPEXdsx]", arg), args)))
        roots = list(takewhile(lambda arg: arg[:1] not in "-(!", args[self._at :]))
        self._at += len(roots)
        self._roots = roots or ["."]
        self._actions: list[FindAction] = []
        self._size = 0

    def actions(self) -> list[FindAction]:
        passed = self._any([_Filter()])
        return self._actions or [FindAction("-print", self._paths(passed))]

    def _next(self) -> str:
        self._at += 1
        return self._args[self._at - 1] if self._at <= len(self._args) else ""

    def _any(self, given: list[_Filter]) -> list[_Filter]:
        """Parse up to a closing parenthesis, and return the filters under which that holds."""
        passed: list[_Filter] = []
        current = given
        while self._at < len(self._args) and (token := self._next()) != ")":
            if token in ("-o", "-or", ","):
                passed, current = passed + current, given
            else:
                current = self._test(token, current)
        passed += current
        return passed if len(passed) <= _MAX_ALTERNATIVES else given

    def _test(self, token: str, given: list[_Filter]) -> list[_Filter]:
        if token == "(":
            return self._any(given)
        if token in ("!", "-not"):
            self._test(self._next(), given)
            return given
        if token in _EXECUTES:
            argv = list(takewhile(lambda word: word not in (";", "+"), self._args[self._at :]))
            self._at += len(argv) + 1
            self._actions.append(FindAction("-exec", self._paths(given), argv))
        elif token == "-delete":
            self._actions.append(FindAction("-delete", self._paths(given)))
        elif token.startswith("-print"):
            self._actions.append(FindAction("-print", self._paths(given)))
        value = self._next() if _VALUED.fullmatch(token) else ""
        if token in ("-regex", "-iregex"):
            paths = named_like(value)
            if len(paths) * len(given) <= _MAX_ALTERNATIVES:
                return [known._replace(path=path) for known in given for path in paths]
        return [_narrowed(known, token, value) for known in given]

    def _paths(self, filters: list[_Filter]) -> list[str]:
        longest = max(map(len, self._roots)) + max(len(f.path + f.name) for f in filters)
        self._size += len(self._roots) * len(filters) * (longest + _CHARS_PER_PATH)
        check_size(self._size)
        return [
            "/".join(filter(None, (root, FOUND, known.path, known.name)))
            for root in self._roots
            for known in filters
            if not known.is_empty  # nothing is lost with an empty file or folder
        ]


def _narrowed(known: _Filter, test: str, value: str) -> _Filter:
    value = value.lower() if test in ("-iname", "-ipath") and value.isupper() else value
    if test in ("-name", "-iname"):
        return known._replace(name=known.name or value)
    if test in ("-path", "-ipath", "-wholename"):
        return known._replace(path=value)
    return known._replace(is_empty=True) if test == "-empty" else known
