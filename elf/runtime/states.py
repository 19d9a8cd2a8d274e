"""Give each event the work tree's state, and record the runs that `passed` asks about."""

from functools import partial
from typing import TYPE_CHECKING

from elf.model.events import Event, ToolCall
from elf.obligations.state import Facts, WorkTreeState
from elf.runtime.notices import Notices
from elf.runtime.outcome import Effect, Write
from elf.runtime.recorder import Recorder
from elf.runtime.snapshot import Snapshot
from elf.runtime.turns import Turns
from elf.store.obligations import ObligationStore
from elf.workspace.project import Workspace

if TYPE_CHECKING:
    from elf.git.status import Status


class States:
    def __init__(
        self,
        workspace: Workspace,
        store: ObligationStore,
        turns: Turns,
        recorder: Recorder,
        notices: Notices,
    ) -> None:
        self._workspace = workspace
        self._store = store
        self._turns = turns
        self._recorder = recorder
        self._notices = notices

    def at(self, event: Event, status: "Status | None" = None) -> WorkTreeState:
        """Return the state for one event. It costs nothing until a condition asks for it."""

        def first_head() -> str | None:
            return self._recorder.read(self._store.first_head, self._turns.top_session(event))

        def runs(check: str) -> dict[str, tuple[str, str]] | None:
            return self._recorder.read(self._store.runs, check)

        facts = Facts(self._workspace.checkout, runs, first_head, status)
        return WorkTreeState(facts, self._workspace.root)

    def record_runs(self, call: ToolCall, state: WorkTreeState, now: Snapshot) -> list[Effect]:
        """Return the effects that store how a finished call's checks ended, and on what content."""
        facts, effects = state.facts, list[Effect]()
        if facts.checkout and call.command and call.outcome != "denied":
            with self._notices.containing("could not note that a check has run"):
                for check, run in now.policy.runs(call).items():
                    key = facts.check_id(check), facts.content(check, may_move_anchor=True)
                    effects.append(Write(partial(self._store.record_run, *key, *run)))
        return effects

    def record_start(self, event: Event, state: WorkTreeState) -> list[Effect]:
        """Return the effect that keeps HEAD as the session's first, if no prompt has done so."""
        if (head := state.facts.assumed_first_head) is None:
            return []
        return [Write(partial(self._store.begin_session, self._turns.top_session(event), head))]
