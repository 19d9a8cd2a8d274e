"""The finish: judge a turn as the agent is about to stop, and send it back or tell the person."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from elf.model.actions import Action
from elf.model.decisions import Decision, Finding
from elf.model.events import Event, Message
from elf.model.items import Item
from elf.obligations.baseline import TurnRecord
from elf.obligations.needs import needs_base
from elf.runtime import enforcement
from elf.runtime.guarding import Guarding
from elf.runtime.notices import Notices
from elf.runtime.outcome import Effect, Outcome, Task, Write
from elf.runtime.recorder import Recorder
from elf.runtime.reminders import Reminders
from elf.runtime.rendering import Renderer
from elf.runtime.snapshot import Snapshot
from elf.runtime.states import States
from elf.runtime.turns import Turns
from elf.store.obligations import ObligationStore
from elf.workspace.project import Workspace

MAX_SEND_BACKS = 2  # in one turn
_ALLOW = {"decision": "allow"}
_SHOWN_TO_THE_PERSON = 5


class Finish:
    """Follows a turn from its prompt to its end. All that it knows is in the journal."""

    def __init__(
        self,
        workspace: Workspace,
        store: ObligationStore,
        turns: Turns,
        states: States,
        guarding: Guarding,
        reminders: Reminders,
        renderer: Renderer,
        recorder: Recorder,
        notices: Notices,
    ) -> None:
        self._workspace = workspace
        self._store = store
        self._turns = turns
        self._states = states
        self._guarding = guarding
        self._reminders = reminders
        self._renderer = renderer
        self._recorder = recorder
        self._notices = notices

    def prompt(self, message: Message, now: Snapshot) -> tuple[list[Item], list[Effect]]:
        """Return what the last turn left unmet, and the effect that takes this one's baseline."""
        if not self._follows(message) or not (now.policy.judges_finish or needs_base(now.rulebook)):
            return [], []
        last = self._turn(message)
        if last and not last.has_ended and message.source != "user":
            return [], []  # a send-back, which some hosts report as a prompt
        begin = partial(self._begin, message, now, last.number + 1 if last else 1)
        unheard = [Item(**fields) for fields in last.unheard] if last else []
        return unheard, [Task(begin, "cannot judge this turn when it ends")]

    def finish(self, event: Event, now: Snapshot) -> Outcome:
        """Send the agent back if a guard is unmet, unless that has been tried enough."""
        turn = self._turn_to_judge(event, now)
        return self._judge(event, turn, now) if turn else Outcome(_ALLOW)

    def idle(self, event: Event, now: Snapshot) -> Sequence[Effect]:
        """End a turn that no `finish` has ended, and return the effects."""
        turn = self._turn_to_judge(event, now)
        if turn is None or turn.has_ended:
            return []
        if "finish" not in now.client.capabilities:
            with self._notices.containing("let the agent stop unchecked"):
                return self._judge(event, turn, now).effects
            return []
        # It was interrupted, or the host exited before the agent could go back.
        unheard = [Item(**fields) for fields in turn.unheard]
        return self._end(event, turn, unheard, unheard)

    def _judge(self, event: Event, turn: TurnRecord, now: Snapshot) -> Outcome:
        unmet = self._unmet(event, turn, now)
        findings = list(unmet.values())
        can_continue = "finish" in now.client.capabilities
        stopping = {key for key, finding in unmet.items() if finding.action is not Action.WARN}
        if can_continue and turn.send_backs < MAX_SEND_BACKS and stopping - set(turn.raised):
            return self._send_back(event, turn, findings, stopping)
        # What the agent was sent back for, it has heard.
        unheard = [f for key, f in unmet.items() if key not in turn.raised]
        effects = self._end(event, turn, self._items(findings), self._items(unheard))
        return Outcome(_ALLOW, effects, decision=Decision(tuple(findings)))

    def _turn_to_judge(self, event: Event, now: Snapshot) -> TurnRecord | None:
        return self._turn(event) if self._follows(event) and now.policy.judges_finish else None

    def _follows(self, event: Event) -> bool:
        return bool(self._workspace.checkout) and self._turns.top_session(event) == event.session

    def _turn(self, event: Event) -> TurnRecord | None:
        text = self._recorder.read(self._store.turn, event.session)
        turn = TurnRecord.from_json(text) if text else None
        return turn if turn and turn.top == str(self._workspace.top) else None

    def _begin(self, message: Message, now: Snapshot, number: int) -> None:
        from elf.obligations.turns import take_baseline

        # If what follows fails, an older baseline must not stand in for this one.
        self._recorder.write(partial(self._store.set_turn, message.session, ""))
        judges = now.policy.judges_finish
        state = self._states.at(message, self._turns.start_status(message) if judges else None)
        head = state.facts.tree.head
        self._recorder.write(partial(self._store.begin_session, message.session, head))
        if judges:
            baseline = take_baseline(now.policy, state, message.agent)
            turn = TurnRecord(baseline, str(self._workspace.top), number)
            self._recorder.apply([self._storing(message, turn)])

    def _unmet(self, event: Event, turn: TurnRecord, now: Snapshot) -> dict[str, Finding]:
        """Return the findings, each by a hash of its guard and the content at fault."""
        from elf.obligations.turns import content_key, judge_turn

        state = self._states.at(event)
        decision, paths = judge_turn(turn.baseline, now.policy, state, event.agent, now.muted)
        if state.facts.faults:
            raise state.facts.faults[0]
        for notice in decision.notices:
            self._notices.add(notice)
        given = self._reminders.given(event.session, decision.findings)
        findings = self._guarding.unallowed(decision.findings)
        return {content_key(f, paths, state): f for f in findings if f.entry.id not in given}

    def _send_back(
        self, event: Event, turn: TurnRecord, findings: Sequence[Finding], keys: set[str]
    ) -> Outcome:
        reason = enforcement.finish_reason(self._renderer, findings)
        turn = replace(
            turn,
            has_ended=False,
            send_backs=turn.send_backs + 1,
            raised=sorted({*turn.raised, *keys}),
            unheard=list(map(vars, self._items(findings))),  # until the next finish
        )
        # Without a stored count, nothing would end the loop.
        store = partial(self._store.set_turn, event.session, turn.to_json())
        if not self._recorder.write(store):
            self._tell(turn, self._items(findings))
            return Outcome(_ALLOW)
        items = [{"id": id} for id in dict.fromkeys(finding.entry.id for finding in findings)]
        reply = {"decision": "block", "reason": reason, "items": items}
        effects = self._reminders.give(event.session, findings)
        return Outcome(reply, effects, decision=Decision(tuple(findings)))

    def _end(
        self, event: Event, turn: TurnRecord, unmet: Sequence[Item], unheard: Sequence[Item]
    ) -> list[Effect]:
        """Tell the person what is unmet, and keep what the agent has not heard for a prompt."""
        self._tell(turn, unmet)
        ended = replace(turn, has_ended=True, unheard=list(map(vars, unheard)))
        return [self._storing(event, ended)]

    def _tell(self, turn: TurnRecord, unmet: Sequence[Item]) -> None:
        if unmet:
            # A notice is given only once, so this one says which turn it is about.
            opening = f"ELF: turn {turn.number} ended at {time.strftime('%H:%M')} with rules unmet."
            lines = [item.reason for item in unmet[:_SHOWN_TO_THE_PERSON]]
            more = [f"And {count} more."] if (count := len(unmet) - len(lines)) else []
            self._notices.add("\n".join([opening, *lines, *more]))

    def _items(self, findings: Sequence[Finding]) -> list[Item]:
        return enforcement.unmet_notes(self._renderer, findings)

    def _storing(self, event: Event, turn: TurnRecord) -> Write:
        return Write(partial(self._store.set_turn, event.session, turn.to_json()))
