"""What a reader makes of one file: pieces for YAML entries, and records for the journal."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from elf.exchange.formats.activation import Activation
from elf.exchange.formats.table import Place
from elf.exchange.report import FileReport
from elf.model.entries import PROJECT, Body, Memory
from elf.model.learnings import Observation


@dataclass(frozen=True, kw_only=True)
class Source:
    path: Path
    name: str  # as reports and comments give it, and so never with the home folder's path
    identity: str  # its name in the ledger
    place: Place | None  # None until its content has told
    boundary: Path  # links and includes may not lead out of this
    origin: str = PROJECT  # whose it is: the team's, or GLOBAL or PRIVATE
    named: bool = False  # by the person, and not just found
    inherited: Activation | None = None  # from the file that includes it
    including: tuple[Path, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Piece:
    """One entry, or several if it is too long for one."""

    key: str  # stays the same when the text is edited in the source: a heading, or a row's id
    title: str
    text: str
    activation: Activation
    lines: Sequence[int]
    inherited: Sequence[int] = ()  # lines that it repeats, such as the headings above it


@dataclass(frozen=True, kw_only=True)
class Failure:
    command: str
    error: str
    exit_code: int | None
    fix: str
    at: float | None


@dataclass(frozen=True, kw_only=True)
class Lesson:
    """A failure or a success that is known only as text."""

    kind: Literal["failure", "success"]
    text: str
    at: float | None


@dataclass(frozen=True, kw_only=True)
class Correction:
    original: str
    corrected: str
    type: str
    context: str
    at: float | None


@dataclass(frozen=True)
class Offer:
    """A draft, out of force until the person accepts it."""

    body: Body


class Record(NamedTuple):
    lines: Sequence[int]
    value: Failure | Lesson | Correction | Observation | Offer | Memory


@dataclass
class Reading:
    source: Source
    report: FileReport
    pieces: list[Piece] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    backed_up: list[tuple[int, dict[str, Any]]] = field(default_factory=list)  # by line
    included: list[tuple[Path, Activation]] = field(default_factory=list)
    is_loaded: bool = False  # by OpenCode itself

    @property
    def all_lines(self) -> range:
        return range(1, self.report.total + 1)
