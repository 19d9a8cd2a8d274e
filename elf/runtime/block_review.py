"""Take a second look at a blocked call: at what it would destroy, and for the person's yes."""

import time
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from elf.losses import allowing
from elf.losses.guards import PERSON_ONLY, STASH_DROP, judged_by_state
from elf.model.actions import Action
from elf.model.decisions import Decision, Finding
from elf.model.entries import BUILTIN
from elf.model.events import Message, ToolCall
from elf.model.items import Item
from elf.privacy.redaction import redact
from elf.runtime.context import shortened
from elf.runtime.notices import Notices
from elf.runtime.outcome import Effect, Write
from elf.runtime.recorder import Recorder
from elf.runtime.snapshot import Snapshot
from elf.runtime.turns import Turns
from elf.store.blocks import Blocks
from elf.store.journal import Journal
from elf.workspace.project import Workspace

if TYPE_CHECKING:
    from elf.losses.inquiry import Inquiry

_SUBJECT_CHARS = 1000


class Judge(NamedTuple):
    """Decides a call by the rules alone. Neither function may have effects."""

    decide: Callable[[Collection[str]], Decision]  # with these ids left out
    refuses: Callable[[Decision], bool]  # whether the host stops the call, and asks nobody


class Reviewed(NamedTuple):
    decision: Decision
    notes: Sequence[Item] = ()  # for the call's result
    effects: Sequence[Effect] = ()
    allowed: Sequence[Finding] = ()  # those that the person's `elf allow` has lifted


class BlockReview:
    """A copy must exist before the reply, and an allowance be spent, so these are no effects.

    A preview causes neither: its session has had no prompt and no block.
    """

    def __init__(
        self,
        workspace: Workspace,
        journal: Journal,
        turns: Turns,
        recorder: Recorder,
        notices: Notices,
    ) -> None:
        self._workspace = workspace
        self._blocks = Blocks(journal, workspace.key)
        self._turns = turns
        self._recorder = recorder
        self._notices = notices
        self._spent: set[tuple[int, str]] = set()  # in case the journal is locked

    def decide(self, call: ToolCall, judge: Judge, now: Snapshot) -> Reviewed:
        """Decide a call. If the second look fails, the first answer stands."""
        decision = judge.decide(now.muted)
        if decision.blocked:
            with self._notices.containing("judged a call by its text alone"):
                return self._review(call, decision, judge, now)
        return Reviewed(decision)

    def hear(self, message: Message) -> tuple[list[Item], list[Effect]]:
        """Return what to tell the agent and to store, if the message is the person's yes."""
        if not allowing.is_allow(message) or self._turns.top_session(message) != message.session:
            return [], []
        block = self._recorder.read(allowing.last_block, self._blocks, message.session)
        if block is None:
            self._notices.add("ELF has no blocked call to allow in this session.")
            return [], []
        text = (
            f"The person lets the blocked call run once. Send it again, unchanged: {block.subject}"
        )
        return [_note(block.entries[0], text)], [Write(partial(self._blocks.allow, block.id))]

    def _review(self, call: ToolCall, first: Decision, judge: Judge, now: Snapshot) -> Reviewed:
        decision, by_state = first, judged_by_state(first)
        inquiry = self._inquiry(call, now) if _destroys_local_work(first) else None
        ownership = self._turns.ownership(call) if by_state else None
        at_stake = ""
        if inquiry and ownership and now.settings.own_work == "save":
            rest = judge.decide({*now.muted, *(finding.entry.id for finding in by_state)})
            objection = inquiry.objection(by_state, rest, ownership)
            if objection is None and not judge.refuses(rest):
                note, objection = inquiry.save_own_work()
                if objection is None:
                    return Reviewed(rest, [_note(by_state[0].entry.id, note)] if note else [])
            decision = objection.applied_to(first) if objection else rest
            at_stake = objection.detail if objection else ""
        if not judge.refuses(decision) or decision.action is Action.REMIND:
            return Reviewed(decision)
        session = self._turns.top_session(call)
        fingerprint = allowing.fingerprint(call, self._workspace.root)
        if self._spend_allowance(session, fingerprint):
            text = f"The person allowed this call once. {inquiry.save_all() if inquiry else ''}"
            lifted = Decision(decision.warnings, notices=decision.notices)
            return Reviewed(lifted, [_note(_ids(decision)[0], text.strip())], (), decision.blocks)
        if any(f.entry.id == PERSON_ONLY and "allow" in f.subject for f in decision.blocks):
            return Reviewed(decision)  # the block before it is the one that the person will mean
        subject = shortened(redact(_subject(call)), _SUBJECT_CHARS)
        block = (session, fingerprint, subject, _ids(decision), redact(at_stake))
        return Reviewed(decision, effects=[Write(partial(self._blocks.add, *block))])

    def _inquiry(self, call: ToolCall, now: Snapshot) -> "Inquiry":
        from elf.losses.inquiry import Inquiry

        return Inquiry(call, self._workspace, now.settings)

    def _spend_allowance(self, session: str, fingerprint: str) -> bool:
        since = time.time() - allowing.ALLOWED_SECONDS
        id = self._recorder.read(self._blocks.allowed, session, fingerprint, since)
        if id is None or (id, fingerprint) in self._spent:
            return False
        self._spent.add((id, fingerprint))
        return self._recorder.write(partial(self._blocks.use, id), urgent=True) is not False


def _destroys_local_work(decision: Decision) -> bool:
    return bool(judged_by_state(decision)) or STASH_DROP in _ids(decision)


def _ids(decision: Decision) -> list[str]:
    rewrites = decision.rewritten.entries if decision.rewritten else ()
    return [finding.entry.id for finding in decision.blocks] or [entry.id for entry in rewrites]


def _subject(call: ToolCall) -> str:
    from elf.learning.capture.excerpts import command_excerpt  # it drops what a heredoc writes

    paths = dict.fromkeys([*call.paths, *(edit.path for edit in call.edits)])
    return command_excerpt(call.command) or " ".join([call.tool, *paths])


def _note(id: str, text: str) -> Item:
    return Item(id=id, kind="guard", origin=BUILTIN, text=text, repeats=True)
