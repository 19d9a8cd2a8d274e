"""What one command would destroy."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from elf.model.errors import ElfError
from elf.policy.parsed_call import ParsedCall
from elf.shell.commands import Command

MOST_COMMITS = 100  # that are counted


class CannotTellError(ElfError):
    """What a command would destroy is not known. The message completes "because ..."."""


class Staged(NamedTuple):
    """A version of a file that only the index has."""

    top: str
    path: str  # from `top`
    mode: str
    blob: str


class Commits(NamedTuple):
    """Commits that only one ref holds."""

    top: str
    ref: str
    tip: str
    number: int


@dataclass
class Stake:
    """Paths are absolute, with the links among their folders resolved."""

    source: str  # the command, as written
    files: list[str] = field(default_factory=list)  # uncommitted content, or deletions
    staged: list[Staged] = field(default_factory=list)
    commits: list[Commits] = field(default_factory=list)
    committed_folders: list[str] = field(default_factory=list)
    unwatched: list[str] = field(default_factory=list)  # edits that git was told to overlook
    # These are no loss, but go into a copy so that it brings a folder back whole.
    recoverable: list[str] = field(default_factory=list)  # folders, and committed files
    regenerable: list[str] = field(default_factory=list)
    changes_ignore_rules: bool = False
    doubt: str = ""  # why the lists may be wrong, as the message of a CannotTellError


class Deadline:
    """Limits the time spent on one call: a host that waits too long lets the call run."""

    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    @property
    def has_passed(self) -> bool:
        return time.monotonic() >= self._end

    def check(self) -> float:
        """Return the seconds that are left. Raise if there are none."""
        if (left := self._end - time.monotonic()) <= 0:
            raise CannotTellError("there is too much to look through")
        return left


class CommandInLine(NamedTuple):
    """A command, in the line that it is part of."""

    command: Command
    before: Sequence[Command]
    earlier_stakes: Sequence[Stake]
    call: ParsedCall
    deadline: Deadline
