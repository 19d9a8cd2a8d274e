"""The results of a search."""

from dataclasses import dataclass

from elf.model.items import Match


@dataclass(frozen=True)
class Hit:
    id: str
    score: float
    match: Match


@dataclass(frozen=True)
class Recalled:
    """The hits that passed the threshold for a prompt, and those that did not, best first."""

    hits: tuple[Hit, ...] = ()
    passed_over: tuple[Hit, ...] = ()  # the nearest misses
    threshold: float | None = None  # what the best candidate needed; None when there was none
