"""The contract of a trigger key, and the subject on which a key is judged."""

import posixpath
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from enum import IntEnum, auto
from typing import Any, NamedTuple

from elf.model.decisions import Line
from elf.model.entries import Example, When
from elf.model.errors import Fault, KeyPath
from elf.policy.parsed_call import ParsedCall
from elf.policy.patterns import pattern
from elf.policy.values import Check, bad_regex, empty, item_faults
from elf.shell.commands import Command

Texts = tuple[str | bytes, ...]


class Aspect(IntEnum):
    """What a key looks at. A `when` is judged on each subject of its keys' lowest aspect."""

    MESSAGE = auto()
    COMMAND = auto()  # each command of a command line
    FILE = auto()  # each file that the call, or the command, touches
    RESULT = auto()
    CALL = auto()  # the call as a whole
    SESSION = auto()  # the agent and its machine
    REPOSITORY = auto()  # asked for last, as it takes time
    FINISH = auto()  # no key's own: `changed` with no key on a call

    @property
    def is_for_guards(self) -> bool:
        """Return whether it is known before a tool runs, which is when a guard decides."""
        return self not in (Aspect.MESSAGE, Aspect.RESULT)


class Subject(NamedTuple):
    """A message or a call, perhaps narrowed to one command and one file."""

    call: ParsedCall
    search: Callable[["RegexCondition", Texts], set[str]]  # the key's regexes in texts
    path_tools: Collection[str] = ()  # whose files count for a `when` that names no tool
    message: str = ""
    command: Command | None = None
    path: str = ""
    is_read: bool = False  # the command only reads `path`
    is_finish: bool = False  # the call's `changes` are those of the turn that is ending
    held: When | None = None  # while an `unless` is judged, the `when` that held

    @property
    def directory(self) -> str:
        """The folder in which the command runs, the file lies, or else the call is made."""
        if self.command:
            return self.call.directory(self.command)
        return posixpath.dirname(self.path) or "." if self.path else self.call.folder

    def commands(self) -> list["Subject"]:
        """Narrow it to each command that does work of its own."""
        working = (c for c in self.call.commands if c.wraps_from is None and c.program != "cd")
        return [self._replace(command=command) for command in working]

    def wrappers(self) -> list["Subject"]:
        """Widen it to each command through which its command runs."""
        inner = self.command and self.command.innermost
        outer = (c for c in self.call.commands_before(self.command) if c.innermost is inner)
        return [self._replace(command=command) for command in outer]

    def files(self, words: Sequence[str] = ()) -> list["Subject"]:
        """Narrow it to each file that the command, or else the call, names."""
        if self.command is None:
            return [self._replace(path=path) for path in self.call.files]
        # The `add` of `git add` is one of the words of `command`, and no file.
        ends = (pattern(text).end_in(self.command) for text in words)
        named = self.call.named_by(self.command, min(filter(None, ends), default=0))
        return [self._replace(path=path, is_read=is_read) for path, is_read in named]


class Evidence(NamedTuple):
    """Why a key holds."""

    detail: str = ""
    lines: tuple[Line, ...] = ()
    files: tuple[str, ...] = ()

    def joined(self, other: "Evidence") -> "Evidence":
        detail = " ".join(filter(None, (self.detail, other.detail)))
        return Evidence(detail, self.lines + other.lines, self.files + other.files)


class Condition(ABC):
    """One key of `When`. Its methods get the whole `when`, since a key may qualify another."""

    key: str  # the field, which has the key's description and its `Syntax`
    looks_at: Aspect
    checks: tuple[Check, ...] = ()  # for each item of the value
    option: str = ""  # a name for `elf add`, besides the key's own
    is_split_in_diff = False  # whether a different guard may cover each item

    def value(self, when: When) -> Any:
        return getattr(when, self.key)

    @abstractmethod
    def holds(self, when: When, subject: Subject) -> bool | Evidence:
        """Return whether the key holds. Evidence may stand for True."""

    def why_not(self, when: When, subject: Subject) -> str:
        """Return a sentence on what an `unless` lacks, if the agent cannot see it for itself."""
        return ""

    def covers(self, new: When, old: When) -> bool:
        """Return whether `new`'s value is sure to hold wherever `old`'s does. Both have one."""
        return bool(self.value(new) == self.value(old))

    def faults(self, when: When, at: KeyPath) -> Iterator[Fault]:
        """Yield what is wrong with the value, which lies at `at` in the entry."""
        return item_faults(self.value(when), at, *self.checks)

    def conflict(self, when: When, given: Sequence["Condition"]) -> tuple[str, str] | None:
        """Return a reason and a suggestion if the key can never hold with the `given` ones."""
        return None

    def index_keys(self, when: When) -> Collection[Hashable]:
        """Return keys of which `lookup_keys` has one wherever this holds, or none if unindexed."""
        return ()

    def lookup_keys(self, subject: Subject) -> Iterable[Hashable]:
        return ()

    def samples(self, when: When, so_far: list[Example]) -> list[Example]:
        """Extend the calls that `elf diff` makes up for a guard that has no examples."""
        return so_far


class AnyOf(Condition):
    """A list that holds if any item does, so that more items cover fewer."""

    def covers(self, new: When, old: When) -> bool:
        return set(self.value(new)) >= set(self.value(old))


class RegexCondition(AnyOf):
    """A list of regexes. Those of all entries are searched for in one pass."""

    checks: tuple[Check, ...] = (bad_regex, empty)
    ignore_case = True

    def patterns(self, when: When) -> Sequence[str]:
        """Return the regexes as they are searched for."""
        return list(self.value(when))

    @abstractmethod
    def texts(self, subject: Subject) -> Texts:
        """Return the texts in which to search."""

    def holds(self, when: When, subject: Subject) -> bool | Evidence:
        return not subject.search(self, self.texts(subject)).isdisjoint(self.value(when))
