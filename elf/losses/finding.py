"""Work out which files `find` acts on, without running it.

A test that is not followed here, such as `-mtime`, may go either way, so the result can hold more
than `find` would take and never less.
"""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from elf.git.status import stamp
from elf.losses.operands import expanded, is_pattern, require_known, resolved
from elf.losses.stakes import CannotTellError, CommandInLine

_UNFOLLOWED_WITH_VALUE = re.compile(
    r"-(?:i?regex|regextype|i?lname|xtype|[acm](?:time|min)|[ac]?newer\w*|size|user|group|perm)"
)
_UNFOLLOWED = ("-readable", "-writable", "-executable", "-nouser", "-nogroup")
_ALWAYS_TRUE = ("-depth", "-xdev", "-mount", "-true", "-daystart", "-noleaf")
_ACTIONS = ("-delete", "-print", "-print0")


@dataclass
class _File:
    shown: str  # as `find` spells it
    path: str
    is_taken: bool = False  # an action may run on it
    is_pruned: bool = False

    @property
    def type(self) -> str:
        return "l" if os.path.islink(self.path) else "d" if os.path.isdir(self.path) else "f"


# Given a file and whether the test is sure to be reached, gives None if it may go either way.
_Test = Callable[[_File, bool], bool | None]


def found_by(
    step: CommandInLine, folder: str, skips: Callable[[str], bool]
) -> Iterator[tuple[str, str]]:
    """Yield each path as printed, and in full. It does not look in folders that it `skips`."""
    args = step.command.args[1:] if step.command.args[:1] == ["-P"] else step.command.args
    roots = list(takewhile(lambda word: word[:1] not in "-(!", args))
    for word in args[len(roots) :]:
        require_known(word, step.command)
        if word not in "()" and is_pattern(word) and expanded(word, step) != [word]:
            raise CannotTellError(f"the shell would expand {word} before find saw it: quote it")
    expression = _FindTests(args[len(roots) :])
    names = [name for root in roots for name in expanded(root, step)] or ["."]
    waiting = [(_File(name, resolved(folder, name)), 0) for name in names]
    while waiting:
        step.deadline.check()
        file, depth = waiting.pop()
        if stamp(file.path) is None:
            continue
        if depth >= expression.least_depth:
            expression.test(file, True)
        if file.is_taken:
            yield file.shown, file.path
        is_entered = file.type == "d" and depth < expression.most_depth and not file.is_pruned
        if is_entered and not (depth and skips(file.path)):
            for name in os.listdir(file.path):
                inner = _File(f"{file.shown.rstrip('/')}/{name}", f"{file.path}/{name}")
                waiting.append((inner, depth + 1))


class _FindTests:
    def __init__(self, words: Sequence[str]) -> None:
        self.least_depth, self.most_depth = 0, 4096
        self._words = list(reversed(words))
        self._can_prune = {"-delete", "-depth"}.isdisjoint(words)
        self._has_action = False
        test = self._any()
        self.test = test if self._has_action else _both(test, _take)

    def _next(self) -> str:
        return self._words.pop() if self._words else ""

    def _any(self) -> _Test:
        test: _Test = _true
        while (word := self._next()) not in ("", ")"):
            if word in ("-o", "-or"):
                return _negated(_both(_negated(test), _negated(self._any())))
            if word not in ("-a", "-and"):
                test = _both(test, self._primary(word))
        return test

    def _primary(self, word: str) -> _Test:
        match word:
            case "(":
                return self._any()
            case "!" | "-not":
                return _negated(self._primary(self._next()))
            case "-name" | "-iname" | "-path" | "-ipath" | "-wholename":
                return _named(word, self._next())
            case "-type":
                types = self._next().split(",")
                return lambda file, _: file.type in types if set(types) <= set("fdl") else None
            case "-empty":
                return lambda file, _: not os.lstat(file.path).st_size if file.type == "f" else None
            case _ if _UNFOLLOWED_WITH_VALUE.fullmatch(word):
                self._next()
                return _either
        return _either if word in _UNFOLLOWED else self._action_or_option(word)

    def _action_or_option(self, word: str) -> _Test:
        self._has_action |= word in (*_ACTIONS, "-exec")
        match word:
            case "-exec":
                while self._next() not in (";", "+", ""):
                    pass
                return _both(_take, _either)
            case "-prune":
                return _prune if self._can_prune else _true
            case "-mindepth":
                self.least_depth = int(self._next())
            case "-maxdepth":
                self.most_depth = int(self._next())
            case _ if word not in (*_ACTIONS, *_ALWAYS_TRUE):
                raise CannotTellError(f"ELF does not follow find's {word}")
        return _take if word in _ACTIONS else _true


def _named(word: str, pattern: str) -> _Test:
    from wcmatch import fnmatch

    case = fnmatch.IGNORECASE if word.startswith("-i") else fnmatch.CASE
    matches = fnmatch.compile(pattern, flags=case | fnmatch.DOTMATCH | fnmatch.FORCEUNIX).match
    if word in ("-name", "-iname"):
        return lambda file, _: matches(os.path.basename(file.shown.rstrip("/")))
    return lambda file, _: matches(file.shown)


def _both(left: _Test, right: _Test) -> _Test:
    def test(file: _File, is_sure: bool) -> bool | None:
        if (first := left(file, is_sure)) is False:
            return False
        second = right(file, is_sure and first is True)
        return second if first or second is False else None

    return test


def _negated(inner: _Test) -> _Test:
    return lambda file, is_sure: None if (holds := inner(file, is_sure)) is None else not holds


def _true(_file: _File, _is_sure: bool) -> bool:
    return True


def _either(_file: _File, _is_sure: bool) -> None:
    return None


def _take(file: _File, _is_sure: bool) -> bool:
    file.is_taken = True
    return True


def _prune(file: _File, is_sure: bool) -> bool:
    file.is_pruned |= is_sure
    return True
