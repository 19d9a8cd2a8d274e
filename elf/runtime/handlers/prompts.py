"""Handlers for a person's words: a prompt and a search."""

from functools import partial
from typing import TYPE_CHECKING

from elf.learning.learner import Learner
from elf.model.events import Message, Search
from elf.model.hits import Recalled
from elf.runtime.block_review import BlockReview
from elf.runtime.context import advice_items
from elf.runtime.notices import Notices
from elf.runtime.outcome import Outcome, Task, Write, described
from elf.runtime.recorder import Recorder
from elf.runtime.snapshot import Snapshot
from elf.runtime.states import States
from elf.store.database import retry_after_damage

if TYPE_CHECKING:
    from elf.runtime.delivery import Delivery
    from elf.runtime.handlers.finish import Finish
    from elf.runtime.memories import Memories
    from elf.runtime.model_fetch import ModelFetch

SEARCH_LIMIT = 10


def prompt(
    message: Message,
    now: Snapshot,
    memories: "Memories",
    model_fetch: "ModelFetch",
    delivery: "Delivery",
    states: States,
    finish: "Finish",
    review: BlockReview,
    learner: Learner,
    recorder: Recorder,
    notices: Notices,
) -> Outcome:
    """Add the prompt's heuristics, what was learned, and the memories it recalls."""
    from elf.runtime.drafts import reminder_for  # off a guard's path

    observe = partial(learner.observe, message, now.settings, now.client.name)
    unmet, effects = finish.prompt(message, now)
    effects.append(Write(observe))
    items, recalled = [], Recalled()
    if now.settings.recall:
        advice = now.policy.advice_for_prompt(message.text, states.at(message), agent=message.agent)
        items = advice_items(advice, now.muted)
        items += recorder.read(learner.for_prompt, message, now.settings) or []
        items += reminder_for(message)
        with notices.containing("recalled nothing"):
            found, recalled = retry_after_damage(partial(memories.for_prompt, message.text, now))
            items += found
        effects.append(Task(partial(model_fetch.ensure, now.settings), "fetched no model"))
    allowed, allowing = review.hear(message)
    context, marks = delivery.send(message, [*allowed, *unmet, *items], now)
    return Outcome(context.as_reply(), [*allowing, *effects, *marks], context, recalled=recalled)


def search(event: Search, now: Snapshot, memories: "Memories") -> Outcome:
    """Return the best matches for a query, however weak."""
    items = memories.search(event.query, SEARCH_LIMIT if event.limit is None else event.limit, now)
    return Outcome({"items": [{**described(item), "text": item.text} for item in items]})
