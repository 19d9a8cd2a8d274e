"""What is kept of a turn between its events. It holds names and hashes, and no file's text."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Self


@dataclass(frozen=True)
class Baseline:
    """A work tree as a turn began. Paths are from its top."""

    head: str
    log_position: int
    ids: dict[str, str]  # of the uncommitted files
    stamps: dict[str, str]  # of further uncommitted files, too many to read
    lines: dict[str, dict[str, list[str]]]  # by file and place, the marks of matching lines


@dataclass(frozen=True)
class TurnRecord:
    baseline: Baseline
    top: str  # of the work tree, since a session may move to another
    number: int = 1
    has_ended: bool = False
    send_backs: int = 0
    raised: list[str] = field(default_factory=list)  # the content keys that were sent back
    unheard: list[dict[str, Any]] = field(default_factory=list)  # items for the next prompt

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        values = json.loads(text)
        return cls(**{**values, "baseline": Baseline(**values["baseline"])})
