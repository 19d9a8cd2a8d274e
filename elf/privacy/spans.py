"""The span that every secret finder returns."""

from typing import NamedTuple


class Secret(NamedTuple):
    kind: str  # for a message: "GitHub token"
    start: int
    end: int
