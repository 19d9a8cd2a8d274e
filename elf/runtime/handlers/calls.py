"""Handlers for a tool call: the decision before it, and the advice with its result."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from elf.learning.learner import Learner
from elf.model.events import ToolCall
from elf.runtime import enforcement
from elf.runtime.block_review import BlockReview, Judge
from elf.runtime.call_notes import CallNotes
from elf.runtime.context import advice_items
from elf.runtime.guarding import Guarding
from elf.runtime.notices import Notices
from elf.runtime.outcome import Effect, Outcome, Write
from elf.runtime.recorder import Recorder
from elf.runtime.rendering import Renderer
from elf.runtime.snapshot import Snapshot
from elf.runtime.states import States
from elf.store.database import retry_after_damage

if TYPE_CHECKING:
    from elf.runtime.delivery import Delivery
    from elf.runtime.memories import Memories


def before_tool(
    call: ToolCall,
    now: Snapshot,
    renderer: Renderer,
    call_notes: CallNotes,
    states: States,
    guarding: Guarding,
    review: BlockReview,
    learner: Learner,
    notices: Notices,
) -> Outcome:
    """Decide whether the call runs, is rewritten, waits for the person or is blocked."""
    state = states.at(call)
    judge = Judge(
        decide=partial(guarding.decide, call, state, now),
        refuses=lambda each: enforcement.answer_to(each.action, now.client) == "block",
    )
    reviewed = review.decide(call, judge, now)
    decision = reviewed.decision
    for notice in decision.notices:
        notices.add(notice)
    reply = enforcement.verdict(decision, now.client)
    effects: list[Effect] = [*reviewed.effects, *states.record_start(call, state)]
    effects += guarding.record(call, reply["decision"], [*decision.findings, *reviewed.allowed])
    with notices.containing("could not explain a decision"):
        reply, notes = enforcement.explained(reply, decision, renderer, reviewed.notes)
        effects += call_notes.leave(call, notes)
    record = partial(learner.observe_decision, call, decision, now.settings, now.client.name)
    if decision.findings or decision.rewritten:
        return Outcome(reply, [*effects, Write(record)], decision=decision)
    return Outcome(reply, effects, decision=decision, records=[Write(record)])


def after_tool(
    call: ToolCall,
    now: Snapshot,
    call_notes: CallNotes,
    states: States,
    guarding: Guarding,
    memories: Callable[[], "Memories"],  # slow to import, and most results need none
    delivery: "Delivery",
    learner: Learner,
    recorder: Recorder,
    notices: Notices,
) -> Outcome:
    """Add the call's notes, a known fix, heuristics and memories of its files to the result."""
    items, effects = call_notes.take(call)
    state = states.at(call)
    effects += [*states.record_runs(call, state, now), *guarding.settle(call, now)]
    result = learner.read_result(call, now.settings, now.client.name)
    repeat = recorder.read(learner.repeat_of, result) if result else None
    items += repeat.hints if repeat else ()
    items += advice_items(now.policy.advice_for_tool(call, state), now.muted)
    if result.failure if result else call.exit or call.error:
        with notices.containing("recalled nothing for an error"):
            items += retry_after_damage(partial(memories().for_error, call, now))
    with notices.containing("gave no path entries"):
        if (on_files := delivery.on_files(call, now)).paths:
            items += retry_after_damage(partial(memories().for_paths, on_files, now))
    context, marks = delivery.send(call, items, now)
    if result:
        record = partial(learner.observe_result, result, repeat, context.items, now.settings)
        effects.append(Write(record))
    return Outcome(context.as_reply(), [*effects, *marks], context)
