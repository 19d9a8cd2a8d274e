"""The results of a search."""

from elf.model.frozen import frozen
from elf.model.items import Match


@frozen()
class Hit:
    id: str
    score: float
    match: Match


@frozen()
class Recalled:
    """The hits that passed the threshold for a prompt, and those that did not, best first."""

    hits: tuple[Hit, ...] = ()
    passed_over: tuple[Hit, ...] = ()  # the nearest misses
    threshold: float | None = None  # what the best candidate needed; None when there was none
