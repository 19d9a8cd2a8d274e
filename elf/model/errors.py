"""Expected errors, which are shown as a message and never as a traceback."""

from typing import Literal, NamedTuple

from elf.model.frozen import frozen

Severity = Literal["error", "warning"]
KeyPath = tuple[str | int, ...]  # the way from the top of an entry or a file to one value


class ElfError(Exception):
    """Something that the person can put right. The message names the cause."""


class UsageError(ElfError):
    """The command or request itself is wrong."""


class Fault(NamedTuple):
    """Something wrong with a value of an entry. With its file and line, it becomes a Problem."""

    keys: KeyPath  # with an index after each list, even where one item stands for the list
    code: str
    message: str
    suggestion: str = ""
    severity: Severity = "error"


@frozen()
class Problem:
    """Something wrong at a line of a file. An error fails `elf check`; a warning does not."""

    file: str  # relative to the project root when it lies inside
    line: int  # from 1
    code: str  # stable, for programs: "unknown-key"
    message: str
    suggestion: str = ""
    severity: Severity = "error"

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message} {self.suggestion}".rstrip()
