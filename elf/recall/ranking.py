"""Search several indexes at once, and choose the hits that are worth injecting."""

import unicodedata
from collections.abc import Sequence, Set

from elf.model.hits import Hit, Recalled
from elf.model.settings import Settings
from elf.recall import gate
from elf.recall.embedder import Embedder
from elf.recall.index import Index
from elf.recall.query import Query, read_query
from elf.recall.scoring import score

SHORTLIST = 20
NEAR_THE_BEST = 0.8  # a runner-up needs this share of the best score
_NEAR_MISSES = 5


class Recall:
    """A search over indexes, which hold all of the state. `hidden` ids count as absent."""

    def __init__(self, indexes: Sequence[Index], embedder: Embedder | None) -> None:
        self.indexes = indexes
        self._embedder = embedder

    def including(self, other: "Recall") -> "Recall":
        """Return a search over the indexes of both, which must share an embedder."""
        return Recall([*self.indexes, *other.indexes], self._embedder)

    def search(
        self, text: str, limit: int, hidden: Set[str] = frozenset(), *, related: bool = False
    ) -> list[Hit]:
        """Return the best matches: however weak, or else only those that seem `related`."""
        query = self._read(text)
        hits = list(self._rank(query, limit, hidden))[: max(limit, 0)]
        needed = gate.relatedness(query)
        return [hit for hit in hits if hit.score >= needed or not related]

    def recall(self, prompt: str, settings: Settings, hidden: Set[str] = frozenset()) -> Recalled:
        """Return the matches that are good enough to inject unasked."""
        if _is_shorter(prompt, settings.min_query_chars):
            return Recalled()
        fixed = settings.threshold  # a score of the first stage
        query = self._read(prompt, rerank=settings.rerank and fixed is None)
        ranked = self._rank(query, settings.limit, hidden)
        if not ranked:
            return Recalled()
        # Each index has its own threshold, so many private learnings never silence the team's.
        needed = {
            index: gate.threshold(index, query) if fixed is None else fixed
            for index in query.postings
        }
        passed = [hit for hit, index in ranked.items() if hit.score >= needed[index]]
        hits = [hit for hit in passed if hit.score >= NEAR_THE_BEST * passed[0].score]
        hits = hits[: max(settings.limit, 0)]
        misses = [hit for hit in ranked if hit not in hits][:_NEAR_MISSES]
        return Recalled(tuple(hits), tuple(misses), needed[ranked[(hits or misses)[0]]])

    def prepare(self) -> None:
        """Embed, load and calibrate ahead of time, so that no prompt has to."""
        for index in self.indexes:
            index.catch_up()
            index.refresh()
            gate.prepare(index)

    def _read(self, text: str, *, rerank: bool = True) -> Query:
        for index in self.indexes:
            index.refresh()
        filled = [index for index in self.indexes if index.partition.size]
        return read_query(text, filled, self._embedder, rerank=rerank)

    def _rank(self, query: Query, limit: int, hidden: Set[str]) -> dict[Hit, Index]:
        """Return the hits, best first. In a tie the project's, whose ids have no prefix, win."""
        indexes, count = query.postings, max(limit, SHORTLIST)
        found = {hit: index for index in indexes for hit in score(index, query, count, hidden)}
        ranked = sorted(found, key=lambda hit: (-hit.score, ":" in hit.id))
        return {hit: found[hit] for hit in ranked}


def _is_shorter(prompt: str, length: int) -> bool:
    """Compare a prompt's length, counting a Chinese, Japanese or Korean character as three."""
    start = prompt.strip()[:length]
    return sum(3 if unicodedata.east_asian_width(each) == "W" else 1 for each in start) < length
