"""Handlers for the course of a session: its system prompt, compactions and quiet moments."""

from functools import partial
from typing import TYPE_CHECKING

from elf.compiler.catalog import Catalog
from elf.learning.learner import Learner
from elf.model.events import Event, Message
from elf.runtime.context import compose
from elf.runtime.notices import Notices
from elf.runtime.outcome import Context, Outcome, Task, Write
from elf.runtime.recorder import Recorder
from elf.runtime.rendering import Renderer
from elf.runtime.snapshot import Snapshot
from elf.store.journal import Journal

if TYPE_CHECKING:
    from elf.runtime.delivery import Delivery
    from elf.runtime.handlers.finish import Finish
    from elf.runtime.memories import Memories


def system(now: Snapshot, delivery: "Delivery", learner: Learner) -> Outcome:
    """Return the golden rules."""
    context = delivery.rules(now)
    # A hook process gets no quiet moments, and this event comes once in a session.
    chores = [] if now.client.resident else [Write(partial(learner.chores, now.settings))]
    return Outcome(context.as_reply(), chores, context)


def compacting(
    event: Event,
    now: Snapshot,
    memories: "Memories",
    delivery: "Delivery",
    renderer: Renderer,
    learner: Learner,
    recorder: Recorder,
) -> Outcome:
    """Remind the summariser of what was delivered, and offer it the consolidation job."""
    recap = Context()
    if now.settings.compaction:
        items = memories.by_id(delivery.sent_ids(event.session), now)
        recap = compose(renderer, "compaction", items, now.settings)
    reply = recap.as_reply()
    # Only a resident engine is still there when the answer comes. The job is claimed as it is
    # read, so this write cannot wait until after the reply.
    claim = partial(learner.consolidation_job, event.session, now.settings)
    if now.client.resident and now.settings.consolidate and (values := recorder.write(claim)):
        reply["job"] = renderer.render("consolidation", **values)
    observe = Write(partial(learner.observe, event, now.settings, now.client.name))
    return Outcome(reply, [observe], Context(recap.text))  # a recap is no new use of its items


def consolidated(answer: Message, now: Snapshot, learner: Learner) -> Outcome:
    """Keep the memories in the language model's answer to the consolidation job."""
    keep = partial(learner.consolidated, answer.session, answer.text, now.settings)
    return Outcome({}, [Write(keep)])


def compacted(event: Event, delivery: "Delivery") -> Outcome:
    """Forget what the session was sent, since the language model has forgotten it too."""
    return Outcome({}, [delivery.reset(event.session)])


def idle(
    event: Event,
    now: Snapshot,
    finish: "Finish",
    memories: "Memories",
    learner: Learner,
    catalog: Catalog,
    journal: Journal,
    notices: Notices,
) -> Outcome:
    """Record the end of a turn, announce new drafts, and look for edited memory files."""
    from elf.runtime.drafts import announce_drafts  # off a guard's path

    announce = Write(partial(announce_drafts, catalog, journal, notices))
    observe = Write(partial(learner.observe, event, now.settings, now.client.name))
    rescan = Task(lambda: list(memories.rescan(now)), "could not look for edited memories")
    return Outcome({}, [*finish.idle(event, now), observe, announce, rescan])
