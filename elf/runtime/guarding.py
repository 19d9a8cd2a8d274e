"""Judge a call with what the session knows: the work tree, past reminders and allowed lines."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

from elf.model.actions import Action
from elf.model.decisions import Decision, Finding
from elf.model.entries import BUILTIN, Entry, Guard
from elf.model.events import ToolCall
from elf.obligations.marks import allowance_marks, without_allowed
from elf.obligations.state import WorkTreeState
from elf.runtime.enforcement import MAX_FINDINGS
from elf.runtime.notices import Notices
from elf.runtime.outcome import Effect, Write
from elf.runtime.recorder import Recorder
from elf.runtime.reminders import Reminders
from elf.runtime.snapshot import Snapshot
from elf.store.cache import digest
from elf.store.obligations import ObligationStore

# In no file, so that nothing can switch it off: it stands in for the guards that got no answer.
UNREAD = Entry(
    name="guards/unread-repository",
    origin=BUILTIN,
    body=Guard(text="A guard on this call needs git's state, which could not be read.", when=()),
)


class Guarding:
    def __init__(
        self, store: ObligationStore, reminders: Reminders, recorder: Recorder, notices: Notices
    ) -> None:
        self._store = store
        self._reminders = reminders
        self._recorder = recorder
        self._notices = notices

    def decide(
        self, call: ToolCall, state: WorkTreeState, now: Snapshot, muted: Collection[str]
    ) -> Decision:
        """Apply the guards and rewrites, leaving out the reminders that were given already."""
        decision = self._decide(call, state, now, muted)
        if given := self._reminders.given(call.session, decision.findings):
            return self._decide(call, state, now, {*muted, *given})
        return decision

    def record(self, call: ToolCall, answer: str, findings: Sequence[Finding]) -> list[Effect]:
        """Return the effects of an answer: reminders that it gave, or lines that it let through."""
        if answer == "block":
            return self._reminders.give(call.session, findings[:MAX_FINDINGS])
        marks = [mark for finding in findings for mark in allowance_marks(finding)]
        awaited = _call_key(call) if answer == "ask" else ""
        return [Write(partial(self._store.allow, marks, awaited))] if marks else []

    def settle(self, call: ToolCall, now: Snapshot) -> list[Effect]:
        """Return the effect of the person's answer in the host's dialog, now that it is known."""
        if not now.policy.judges_changes:
            return []
        key = _call_key(call)
        waiting = self._recorder.read(self._store.allowed_marks, key)
        settle = partial(self._store.settle, key, is_approved=call.outcome is None)
        return [Write(settle)] if waiting else []

    def unallowed(self, findings: Sequence[Finding]) -> list[Finding]:
        """Return the findings without the lines that were let through before."""
        has_lines = any(finding.lines for finding in findings)
        allowed = self._recorder.read(self._store.allowed_marks) if has_lines else None
        return without_allowed(findings, allowed or ())

    def _decide(
        self, call: ToolCall, state: WorkTreeState, now: Snapshot, muted: Collection[str]
    ) -> Decision:
        decision = now.policy.decide(
            call,
            state,
            muted=muted,
            denied=now.client.denied if call.denied is None else call.denied,
            block_denied=now.client.host.blocks_restricted_rewrites,
        )
        if "commit" in call.command and state.facts.checkout and now.policy.judges_changes:
            from elf.obligations.commits import judge_commit

            with state.facts.asking():
                found = judge_commit(call, now.policy, state, muted)
                decision = _joined(decision, self.unallowed(found.findings), found.notices)
        if state.facts.faults:
            decision = _joined(decision, self._unread(call, state.facts.faults[0]))
        return decision

    def _unread(self, call: ToolCall, fault: Exception) -> list[Finding]:
        """Report a fault, and block the call, unless this repository can never be read."""
        from elf.git.repository import UnsupportedRepositoryError

        if isinstance(fault, UnsupportedRepositoryError):
            self._notices.add_fault("does not judge `changed`, `passed` or commits here", fault)
            return []
        self._notices.add_fault("could not read the repository for a guard", fault)
        return [Finding(UNREAD, call.command or call.tool)]


def _joined(decision: Decision, more: Sequence[Finding], notices: Sequence[str] = ()) -> Decision:
    known = {(finding.entry.id, finding.path) for finding in decision.findings}
    new = [finding for finding in more if (finding.entry.id, finding.path) not in known]
    findings = sorted([*decision.findings, *new], key=lambda finding: -finding.action.strictness)
    is_blocked = any(finding.action is Action.BLOCK for finding in new)
    return replace(
        decision,
        findings=tuple(findings),
        rewritten=None if is_blocked else decision.rewritten,
        notices=(*decision.notices, *notices),
    )


def _call_key(call: ToolCall) -> str:
    return digest(call.session, call.call)
