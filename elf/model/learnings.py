"""The data model of the journal. All of it is private, and redacted before it gets here."""

from collections.abc import Mapping
from dataclasses import field
from enum import Enum, auto
from typing import Any, Literal, get_args

from elf.model.frozen import frozen

LearningKind = Literal["failure", "success", "correction", "memory"]
KINDS: tuple[LearningKind, ...] = get_args(LearningKind)

# A key of a success's `details`: the output leaves open whether its masked steps succeeded too.
UNPROVEN = "unproven"


class Proof(Enum):
    """What a call's result shows of one of its steps."""

    NONE = auto()
    OTHER_ERROR = auto()
    SILENT = auto()  # a pipe hid its exit code, and would have let an error through, but none came
    STARTED = auto()  # it reported findings, or its exit code was hidden and its output is clean
    PASSED = auto()


@frozen(kw_only=True)
class Observation:
    session: str
    at: float
    # user_message, tool_call_start, tool_call_end, block, rewrite, compaction or session_end
    type: str
    host: str = ""
    agent: str = ""
    parent: str = ""
    tool: str = ""
    call: str = ""
    text: str = ""  # the start of a message, or a command
    cwd: str = ""  # from the project root
    paths: tuple[str, ...] = ()
    success: bool | None = None  # None when the host did not say, or the call was cut short
    exit_code: int | None = None
    duration_ms: float | None = None
    error: str = ""
    details: Mapping[str, Any] = field(default_factory=dict)
    learning: str = ""  # what was learned from it: forgetting that erases this too


@frozen(kw_only=True)
class Learning:
    """A failure, a success (the fix for one), a correction or a private memory."""

    id: str
    kind: LearningKind
    key: str
    text: str  # as the agent is told it
    source: str = ""  # a host, "user", "agent", "consolidation", or what it was imported from
    count: int = 1  # times met; for a success, times that the fix worked
    first_at: float
    last_at: float
    entry: str = ""  # the YAML entry that a person has made of it

    # Failures and successes
    tool: str = ""
    command: str = ""
    cwd: str = ""
    exit_code: int | None = None
    error: str = ""
    command_key: str = ""
    error_key: str = ""  # equal for two failures that one fix should mend
    signature: str | None = None  # the error's words; "" if too plain, None if not yet worked out

    # Successes
    failure: str = ""
    fix: str = ""
    failed: int = 0

    # Corrections, and a success in general terms
    original: str = ""
    corrected: str = ""

    # Memories, and the type of a correction or of a success (instead, name or first)
    type: str = ""
    tags: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    cues: tuple[str, ...] = ()

    @property
    def confidence(self) -> float:
        """A score from 0 to 1: a half at first, more with each sighting, less with each failure."""
        return round(self.count / (self.count + self.failed + 1), 3)

    @property
    def is_discredited(self) -> bool:
        return self.failed > self.count


@frozen(kw_only=True)
class Attempt:
    """A failure in one session that still waits for its fix."""

    session: str
    failure: str
    at: float
    cwd: str = "."
    steps: int = 0  # commands since
    edited: bool = False  # whether a file has been changed since
    remedies: tuple[str, ...] = ()  # those of them that could have removed the cause
    credited: str = ""  # always empty, but the released table requires it
