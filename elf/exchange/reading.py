"""The contract of an import format: its row, its input, and what its reader produces."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from elf.exchange.report import FileReport
from elf.model.entries import PROJECT, Body, Memory, When
from elf.model.learnings import Observation

Reader = Callable[["Reading", Sequence[str]], None]


@dataclass(frozen=True, eq=False)
class Format:
    """A kind of file that can be imported. Its patterns are regexes that ignore case."""

    name: str  # in reports
    title: str  # in help and messages
    read: Reader  # fills in the reading from the file's lines, or raises ElfError
    locations: Mapping[str, str] = field(default_factory=dict)  # by tool's folder: paths below it
    file_name: str = ""  # identifies a file outside those locations
    recognises: Callable[[Path, Sequence[str]], bool] | None = None  # by content, failing that
    content: Literal["text", "log", "database"] = "text"  # a database is given no lines
    suffix: str = ""  # of the files to try in a named folder that is no tool's
    marker: bytes = b""  # what a file must contain to be discovered
    is_capitalised: bool = False  # docs/agents.md is a page about agents, and no tool reads it
    is_generator_source: bool = False  # its tool writes copies of it for other tools
    is_store: bool = False  # goes to the journal or was never in git, so gitignore says nothing


class Place(NamedTuple):
    format: Format
    folder: str = ""  # the folder that the file governs, unless that is the whole project


@dataclass(frozen=True, kw_only=True)
class Activation:
    """When a rule applies: always, on a trigger, or with neither, by relevance."""

    always: bool = False
    when: tuple[When, ...] = ()
    implied: bool = False  # always, but only because a glob matches every file
    condition: str = ""  # what no trigger can say, and so the text must
    description: str = ""


ALWAYS = Activation(always=True)


@dataclass(frozen=True, kw_only=True)
class InputFile:
    path: Path
    name: str  # as reports and comments give it, and so never with the home folder's path
    identity: str  # its name in the ledger
    place: Place | None  # None until its content has told
    boundary: Path  # links and includes may not lead out of this
    origin: str = PROJECT  # whose it is: the team's, or GLOBAL or PRIVATE
    named: bool = False  # by the person, and not just found
    inherited: Activation | None = None  # from the file that includes it
    including: tuple[Path, ...] = ()
    via: str = ""  # the identity of the first file in `including`
    with_managed: bool = False  # also read the blocks that other tools manage

    @property
    def folder(self) -> str:
        return self.place.folder if self.place else ""


@dataclass(frozen=True)
class Passage:
    """Text that becomes one entry, or several if it is too long for one."""

    key: str  # stays the same when the text is edited in the source: a heading, or a row's id
    title: str
    text: str
    lines: Sequence[int]
    inherited: Sequence[int] = ()  # lines that it repeats: "Never" must stay with what it forbids
    activation: Activation = Activation()


@dataclass(frozen=True, kw_only=True)
class ImportedFailure:
    command: str
    error: str
    exit_code: int | None
    fix: str
    at: float | None


@dataclass(frozen=True, kw_only=True)
class ImportedLesson:
    """A failure or a success that is known only as text."""

    kind: Literal["failure", "success"]
    text: str
    at: float | None


@dataclass(frozen=True, kw_only=True)
class ImportedCorrection:
    original: str
    corrected: str
    type: str
    context: str
    at: float | None


@dataclass(frozen=True)
class ImportedDraft:
    """A draft, out of force until the person accepts it."""

    body: Body


class Record(NamedTuple):
    lines: Sequence[int]
    value: (
        ImportedFailure | ImportedLesson | ImportedCorrection | Observation | ImportedDraft | Memory
    )


@dataclass
class Reading:
    """One file's import in progress: passages for entries, and records for the journal."""

    source: InputFile
    report: FileReport
    passages: list[Passage] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    backed_up: list[tuple[int, dict[str, Any]]] = field(default_factory=list)  # by line
    included: list[tuple[Path, Activation]] = field(default_factory=list)
    is_whole: bool = True  # false if it could not be read, or was left alone

    @property
    def all_lines(self) -> range:
        return range(1, self.report.total + 1)
