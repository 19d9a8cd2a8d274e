"""The table of the protocol's events. Everything that differs between them is in their row."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from elf.compiler.sources import SMALL_KINDS
from elf.model.entries import Kind
from elf.model.events import AgentTool, Event, Hello, Message, Search, ToolCall
from elf.runtime.handlers import calls, prompts, sessions
from elf.runtime.outcome import Context, Outcome
from elf.runtime.parts import Parts
from elf.runtime.snapshot import Snapshot


class EventKind(NamedTuple):
    type: type[Event]
    # Calls the handler with the parts that it needs. Only `hello` has none: it changes the client.
    handle: Callable[[Parts, Any, Snapshot], Outcome] | None
    after_fault: Mapping[str, Any] = {}  # the reply if the handler raises
    consequence: str = ""  # completes "ELF ..." in the notice of such a fault
    repeats_last_reply: bool = False  # after a fault, in preference to `after_fault`
    urgent: bool = False  # answered at once, even while another thread answers other events
    starts_chores: bool = False
    counts_as_injection: bool = True  # whether the metrics count its text
    kinds: Sequence[Kind] = SMALL_KINDS  # whose files are checked for changes first


def _run_tool(parts: Parts, event: AgentTool, now: Snapshot) -> Outcome:
    from elf.runtime.tools.table import run_tool  # no hook needs it

    return Outcome({"text": run_tool(parts, event, now)})


_NO_CONTEXT = Context().as_reply()

EVENTS: dict[str, EventKind] = {
    "hello": EventKind(Hello, None, urgent=True),
    "system": EventKind(
        Event,
        lambda p, event, now: sessions.system(now, p.delivery, p.learner),
        after_fault=_NO_CONTEXT,
        repeats_last_reply=True,  # old rules are better than none, and keep the prompt cached
        urgent=True,
        counts_as_injection=False,  # it is sent with every request, but is in the context once
    ),
    "prompt": EventKind(
        Message,
        lambda p, event, now: prompts.prompt(
            event,
            now,
            p.memories,
            p.model_fetch,
            p.delivery,
            p.states,
            p.finish,
            p.review,
            p.learner,
            p.recorder,
            p.notices,
        ),
        after_fault=_NO_CONTEXT,
        starts_chores=True,
    ),
    "before_tool": EventKind(
        ToolCall,
        lambda p, event, now: calls.before_tool(
            event,
            now,
            p.renderer,
            p.call_notes,
            p.states,
            p.guarding,
            p.review,
            p.learner,
            p.notices,
        ),
        after_fault={"decision": "allow"},
        consequence="let a call through unchecked",
        urgent=True,
        kinds=(Kind.GUARD, Kind.REWRITE),
    ),
    "after_tool": EventKind(
        ToolCall,
        lambda p, event, now: calls.after_tool(
            event,
            now,
            p.call_notes,
            p.states,
            p.guarding,
            lambda: p.memories,
            p.delivery,
            p.learner,
            p.recorder,
            p.notices,
        ),
        after_fault=_NO_CONTEXT,
        kinds=(Kind.HEURISTIC,),
    ),
    "compacting": EventKind(
        Event,
        lambda p, event, now: sessions.compacting(
            event, now, p.memories, p.delivery, p.renderer, p.learner, p.recorder
        ),
        after_fault=_NO_CONTEXT,
    ),
    "consolidated": EventKind(
        Message, lambda p, event, now: sessions.consolidated(event, now, p.learner)
    ),
    "compacted": EventKind(Event, lambda p, event, now: sessions.compacted(event, p.delivery)),
    "finish": EventKind(
        Event,
        lambda p, event, now: p.finish.finish(event, now),
        after_fault={"decision": "allow"},
        consequence="let the agent stop unchecked",
        kinds=(Kind.GUARD,),
    ),
    "idle": EventKind(
        Event,
        lambda p, event, now: sessions.idle(
            event, now, p.finish, p.memories, p.learner, p.catalog, p.journal, p.notices
        ),
        starts_chores=True,
    ),
    "search": EventKind(
        Search,
        lambda p, event, now: prompts.search(event, now, p.memories),
        after_fault={"items": []},
        counts_as_injection=False,
    ),
    "agent_tool": EventKind(
        AgentTool,
        _run_tool,
        after_fault={"text": "ELF could not do that. The user has been told why."},
        counts_as_injection=False,
    ),
}


def kind_of(request: object) -> EventKind | None:
    """Return the row of a request's event, or None if it names no known event."""
    name = request.get("event") if isinstance(request, Mapping) else None
    return EVENTS.get(name) if isinstance(name, str) else None


def answer(parts: Parts, event: Event, now: Snapshot) -> Outcome:
    """Run the event's handler. Its effects are left to the caller."""
    handle = EVENTS[event.event].handle
    return handle(parts, event, now) if handle else Outcome({})
