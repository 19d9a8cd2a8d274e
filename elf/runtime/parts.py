"""Build and close the engine's long-lived parts.

Only the tables of events and tools see this class: they pass each handler the parts that it needs.
A part that a guard's answer does not need is imported and built on first use.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from elf.compiler.catalog import Catalog
from elf.learning.learner import Learner
from elf.runtime.block_review import BlockReview
from elf.runtime.call_notes import CallNotes
from elf.runtime.guarding import Guarding
from elf.runtime.notices import Notices
from elf.runtime.recorder import Recorder
from elf.runtime.reminders import Reminders
from elf.runtime.rendering import Renderer
from elf.runtime.snapshot import Snapshots
from elf.runtime.states import States
from elf.runtime.turns import Turns
from elf.store.obligations import ObligationStore
from elf.store.opening import journal_of
from elf.store.sessions import Sessions
from elf.workspace.project import Workspace

if TYPE_CHECKING:
    from elf.runtime.delivery import Delivery
    from elf.runtime.handlers.finish import Finish
    from elf.runtime.indexes import Indexes
    from elf.runtime.memories import Memories
    from elf.runtime.model_fetch import ModelFetch


class Parts:
    def __init__(
        self, workspace: Workspace, options: Mapping[str, Any] | None, *, resident: bool
    ) -> None:
        self.workspace = workspace
        self.catalog = Catalog(workspace, options, resident=resident)
        self.journal = journal_of(workspace)
        self.sessions = Sessions(self.journal, workspace.key)
        self.learner = Learner(workspace, self.journal)
        self.notices = Notices(workspace.home.log, (self.catalog.cache, self.journal))
        self.recorder = Recorder(self.journal, self.notices)
        self.renderer = Renderer(workspace, self.notices.add, self.catalog.cache)
        self.snapshots = Snapshots(self.catalog, self.sessions, self.recorder, self.notices)
        self.call_notes = CallNotes(self.sessions, self.recorder)
        self.turns = Turns(workspace, self.journal, self.recorder, self.notices)
        self.review = BlockReview(workspace, self.journal, self.turns, self.recorder, self.notices)
        self.obligations = ObligationStore(self.journal, workspace.key)
        self.reminders = Reminders(self.sessions, self.recorder)
        self.states = States(workspace, self.obligations, self.turns, self.recorder, self.notices)
        self.guarding = Guarding(self.obligations, self.reminders, self.recorder, self.notices)

    @cached_property
    def finish(self) -> "Finish":
        from elf.runtime.handlers.finish import Finish

        sources = self.workspace, self.obligations, self.turns, self.states, self.guarding
        return Finish(*sources, self.reminders, self.renderer, self.recorder, self.notices)

    @cached_property
    def indexes(self) -> "Indexes":
        from elf.runtime.indexes import Indexes

        return Indexes(self.catalog, self.learner, self.recorder)

    @cached_property
    def model_fetch(self) -> "ModelFetch":
        from elf.runtime.model_fetch import ModelFetch

        return ModelFetch(self.workspace.home, self.notices)

    @cached_property
    def memories(self) -> "Memories":
        from elf.runtime.memories import Memories

        return Memories(self.catalog, self.indexes, self.learner, self.recorder, self.notices)

    @cached_property
    def delivery(self) -> "Delivery":
        from elf.runtime.delivery import Delivery

        return Delivery(self.catalog, self.sessions, self.recorder, self.renderer, self.notices)

    def close(self) -> None:
        self.turns.close()
        self.recorder.write(self.learner.flush, urgent=True)
        self.recorder.close()
        self.renderer.close()
        self.catalog.close()
        self.journal.close()
