"""Keep the search index of the journal up to date, and look things up in it.

Tool events only append rows. They are indexed here, between turns or just before a search.
"""

from collections.abc import Iterable, Sequence
from itertools import count, islice
from typing import TYPE_CHECKING

from elf.model.hits import Hit
from elf.model.learnings import Learning, LearningKind, Observation
from elf.policy import globs
from elf.recall.opening import open_recall
from elf.store import observations
from elf.store.corpus import Corpus, IndexedText
from elf.store.journal import Journal
from elf.store.learnings import LEARNED_CORPUS, Learnings
from elf.store.terms import terms
from elf.store.upkeep import INDEXED_THROUGH, Upkeep

if TYPE_CHECKING:
    from elf.recall.embedder import Embedder
    from elf.recall.ranking import Recall

_BATCH = 250  # in one transaction, which other writers must wait for
_MAX_SCANS = 4


def learned_corpus(journal: Journal) -> Corpus:
    return Corpus(journal, LEARNED_CORPUS)


def observed_corpus(journal: Journal) -> Corpus:
    return Corpus(journal, "observed")


def open_memories(learnings: Learnings, embedder: "Embedder | None") -> "Recall":
    return open_recall(learned_corpus(learnings.journal), embedder, _partition(learnings, "memory"))


def open_failures(learnings: Learnings, embedder: "Embedder | None") -> "Recall":
    return open_recall(
        learned_corpus(learnings.journal), embedder, _partition(learnings, "failure")
    )


def _partition(learnings: Learnings, kind: LearningKind) -> str:
    """Keep failures and fixes apart, since a prompt's ranking must not see them."""
    return f"{learnings.project} failures" if kind in ("failure", "success") else learnings.project


def index_learnings(learnings: Learnings, batches: int | None = None) -> None:
    for _ in islice(count(), batches):
        if not learnings.unindexed(1):
            return
        with learnings.journal.transaction():
            _index(learnings, learnings.unindexed(_BATCH))


def _index(learnings: Learnings, changed: Sequence[Learning]) -> None:
    failures = {each.failure or each.id for each in changed if each.command}
    fixed = {fix.failure for fix in learnings.fixes_of([*failures]) if not fix.is_discredited}
    # A fix quotes its failure, and YAML speaks for what a person has accepted.
    related = {**learnings.get(failures), **{each.id: each for each in changed}}.values()
    spoken_for = {e.id for e in related if e.id in fixed or e.is_discredited or e.entry}
    recalled = [each for each in related if each.id not in spoken_for]
    corpus = learned_corpus(learnings.journal)
    corpus.remove(spoken_for)
    corpus.put(
        IndexedText(
            each.id,
            "\n".join((each.text, *each.cues, *each.tags)),
            _partition(learnings, each.kind),
        )
        for each in recalled
    )
    learnings.mark_indexed(
        [each.id for each in changed],
        [(each.id, glob, globs.anchor(glob)) for each in recalled for glob in each.paths],
    )


def index_observations(journal: Journal, batches: int | None = None) -> None:
    upkeep = Upkeep(journal)
    for _ in islice(count(), batches):
        if not observations.searchable_after(journal, upkeep.mark(INDEXED_THROUGH), 1):
            return
        with journal.transaction():
            rows = observations.searchable_after(journal, upkeep.mark(INDEXED_THROUGH), _BATCH)
            _put_observations(journal, rows)
            if rows:
                upkeep.set_mark(INDEXED_THROUGH, rows[-1][0])


def _put_observations(journal: Journal, rows: Iterable[tuple[int, str, str]]) -> None:
    observed_corpus(journal).put(
        IndexedText(str(number), words, project) for number, words, project in rows if words
    )


def _index_for(journal: Journal, project: str, query: str) -> None:
    """Index the rows that a query may find. After a large import, the index is far behind."""
    index_observations(journal, batches=2)
    done = Upkeep(journal).mark(INDEXED_THROUGH)
    if observations.searchable_after(journal, done, 1):
        for word in sorted({term.word for term in terms(query)}, key=len)[-_MAX_SCANS:]:
            rows = observations.searchable_with(journal, project, done, word, _BATCH // 2)
            _put_observations(journal, rows)


def search_learnings(
    learnings: Learnings, query: str, limit: int, embedder: "Embedder | None" = None
) -> list[tuple[Learning, Hit]]:
    index_learnings(learnings)
    both = open_memories(learnings, embedder).including(open_failures(learnings, embedder))
    hits = both.search(query, limit, related=True)
    found = learnings.get(hit.id for hit in hits)
    return [(found[hit.id], hit) for hit in hits if hit.id in found]


def search_observations(
    journal: Journal, project: str, query: str, limit: int
) -> list[tuple[Observation, Hit]]:
    """Search observations by keyword, and return one of each set of duplicates."""
    _index_for(journal, project, query)
    hits = open_recall(observed_corpus(journal), None, project).search(query, limit * 10)
    found = observations.Observations(journal, project).by_number(int(hit.id) for hit in hits)
    distinct: dict[object, tuple[Observation, Hit]] = {}
    for hit in hits:
        if seen := found.get(int(hit.id)):
            distinct.setdefault((seen.text, seen.error, seen.paths), (seen, hit))
    return list(distinct.values())[:limit]
