"""Remind the agent to draft a rule that the user has stated, and tell the person of new drafts."""

import time

from elf.compiler.catalog import Catalog
from elf.learning.capture.corrections import is_a_persons, states_a_rule
from elf.learning.capture.excerpts import without_own_blocks
from elf.model.entries import BUILTIN
from elf.model.events import Message
from elf.model.items import Item
from elf.runtime.notices import Notices
from elf.store.journal import Journal
from elf.store.learnings import Learnings
from elf.store.sessions import Sessions
from elf.store.upkeep import Upkeep

_REMINDER = Item(
    id=f"{BUILTIN}:draft-reminder",
    kind="heuristic",
    origin=BUILTIN,
    text="If the user means this to last, also offer it to the team: the `elf` tool, mode `draft`.",
    reason="the prompt states a lasting rule",
    repeats=True,
)
_ANNOUNCED = "drafts"  # stands for a session, since a draft is news only once in any


def reminder_for(message: Message) -> list[Item]:
    is_rule = is_a_persons(message) and states_a_rule(without_own_blocks(message.text))
    return [_REMINDER] if is_rule else []


def announce_drafts(catalog: Catalog, journal: Journal, notices: Notices) -> None:
    """Tell the person, once, of each draft that has come of what was learned."""
    key, upkeep, started = catalog.workspace.key, Upkeep(journal), time.time()
    mark = f"drafts announced {key}"
    # A mark in the future was set by a wrong clock.
    if not Learnings(journal, key).changed_since(at if (at := upkeep.mark(mark)) < started else 0):
        return
    from elf.review.accept import Review  # slow to import, and most turns teach nothing

    sessions = Sessions(journal, key)
    known = set(sessions.heard(_ANNOUNCED))
    waiting = Review(catalog.workspace, journal).drafts(catalog)
    news = [draft.id for draft in waiting if draft.learnings and draft.id not in known]
    with journal.transaction():
        sessions.mark_heard(_ANNOUNCED, news)
        upkeep.set_mark(mark, started)
    if news:
        notices.add(f"ELF drafted {', '.join(news)} from what it learned. See `elf review`.")
