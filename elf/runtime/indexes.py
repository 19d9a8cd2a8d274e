"""Keep the search indexes of team and private memories loaded and up to date."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from elf.compiler.catalog import Catalog
from elf.learning.learner import Learner
from elf.recall.models import load_model, preload
from elf.recall.opening import open_recall
from elf.runtime.recorder import Recorder
from elf.runtime.rule_search import index_rules
from elf.runtime.snapshot import Snapshot
from elf.store.corpus import Corpus
from elf.store.database import StoreBusyError

if TYPE_CHECKING:
    from elf.recall.embedder import Embedder
    from elf.recall.ranking import Recall

_EMBED_STEP = 100


class Indexes:
    def __init__(self, catalog: Catalog, learner: Learner, recorder: Recorder) -> None:
        self._catalog = catalog
        self._learner = learner
        self._recorder = recorder
        self._embedder: Embedder | None = None
        self._team: Recall | None = None
        self._private: Recall | None = None
        self._failures: Recall | None = None

    def recall(self, now: Snapshot, *, failures: bool = False) -> "Recall":
        """Return a ranker over the team's index and, if the journal answers, the private one.

        Private `failures` and their fixes are for a search: at a prompt they are nearly all noise.
        """
        home, corpus = self._catalog.workspace.home, self._catalog.memories.corpus
        if self._team is None and corpus.partition("").size:
            preload(home, now.settings)
        embedder = load_model(home, now.settings)
        if self._team is None or embedder is not self._embedder:
            self._embedder, self._private, self._failures = embedder, None, None
            self._team = open_recall(corpus, embedder)
        private = self._recorder.read(self._fresh_private, failures)
        return self._team.including(private) if private else self._team

    def rules(self, now: Snapshot) -> "Recall":
        """Return a ranker over the entries in force that are not memories."""
        corpus = Corpus(self._catalog.cache, "rules")
        with suppress(StoreBusyError):  # what was indexed before still serves
            index_rules(corpus, now.rulebook)
        return open_recall(corpus, load_model(self._catalog.workspace.home, now.settings))

    def prepare(self, now: Snapshot) -> Iterator[None]:
        """Load, embed and calibrate in small steps, so that no prompt has to."""
        recall = self.recall(now, failures=True)
        yield
        if not self._catalog.memories.watch.behind:
            for index in recall.indexes:
                while index.catch_up(_EMBED_STEP):
                    yield
            recall.prepare()
            # Minutes of work in a large store, so only where there are quiet moments.
            for index in self.recall(now).indexes if now.client.resident else ():
                yield from index.embed_for_reranker()

    def _fresh_private(self, failures: bool) -> "Recall":
        self._private = self._private or self._learner.recall(self._embedder)
        self._failures = self._failures or self._learner.recall_failures(self._embedder)
        private = self._private.including(self._failures) if failures else self._private
        self._learner.refresh()
        for index in private.indexes:
            index.refresh()
        return private
