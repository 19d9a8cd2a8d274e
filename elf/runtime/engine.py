"""Event in, reply out."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self, TypeVar

from elf.compiler.sources import SMALL_KINDS
from elf.model.entries import Kind
from elf.model.errors import UsageError
from elf.model.events import AgentTool, Event, Hello, Message, Search, ToolCall
from elf.model.items import Item
from elf.model.version import PROTOCOL, VERSION
from elf.runtime import enforcement
from elf.runtime.blocks import Block
from elf.runtime.recorder import GUARD_WAIT
from elf.runtime.requests import parse_event
from elf.runtime.services import Moment, Services
from elf.store.database import StoreDamagedError, retry_after_damage
from elf.workspace.paths import project_path
from elf.workspace.project import Workspace

if TYPE_CHECKING:
    from elf.runtime.delivery import Delivery

Reply = dict[str, Any]
T = TypeVar("T")

# These may be answered on one thread while all other events are answered, in order, on another.
URGENT = ("hello", "system", "before_tool")
SEARCH_LIMIT = 10

_AFTER_A_FAULT: dict[str, Reply] = {
    "system": {"context": "", "items": []},
    "prompt": {"context": "", "items": []},
    "before_tool": {"decision": "allow"},
    "after_tool": {"context": "", "items": []},
    "compacting": {"context": "", "items": []},
    "search": {"items": []},
    "agent_tool": {"text": "ELF could not do that. The user has been told why."},
}
_KINDS_NEEDED = {"before_tool": (Kind.GUARD, Kind.REWRITE), "after_tool": (Kind.HEURISTIC,)}
_HEARTBEAT_SECONDS = 5


class Engine:
    """Answers the events of the engine protocol for one project."""

    def __init__(
        self,
        workspace: Workspace,
        options: Mapping[str, Any] | None = None,
        host: str = "",
        *,
        resident: bool = False,
        max_chars_cap: int | None = None,
    ) -> None:
        """A `resident` engine lives on between events, and its owner runs its `chores`."""
        self._services = Services(
            workspace, options, resident=resident, max_chars_cap=max_chars_cap
        )
        self._host = host
        self._resident = resident
        self._denied: Sequence[str] = ()
        self._after_a_fault = dict(_AFTER_A_FAULT)
        self._last_beat = float("-inf")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def handle(self, request: object) -> Reply:
        """Never raises: a fault means no memory for this event, and a notice."""
        if not isinstance(request, Mapping):
            return {"id": None, "error": "A request must be a JSON object."}
        try:
            event = parse_event(request)
        except UsageError as error:
            return {"id": request.get("id"), "error": str(error)}
        if isinstance(event, Hello):
            self._host, self._denied = event.host or self._host, event.denied
            return {"id": request.get("id"), "protocol": PROTOCOL, "version": VERSION}
        unchecked = event.event == "before_tool"
        failure = "let a call through unchecked" if unchecked else f"skipped `{event.event}`"
        reply = self._safely(failure, partial(self._answer, event))
        if reply is None:
            reply = self._after_a_fault.get(event.event, {})
        elif event.event == "system":  # the last rules are better than none, and keep the cache
            self._after_a_fault["system"] = reply
        notices = self._notices_for(event.session)
        return {"id": request.get("id"), **reply, **({"notices": notices} if notices else {})}

    def chores(self) -> Iterator[None]:
        """Work for quiet moments, in short steps. Run it on the thread of the other events."""
        services = self._services
        try:
            now = services.now()
            services.recorder.write(services.learner.flush)
            yield from services.advisor.rescan(now)
            if now.settings.recall:
                yield from services.advisor.prepare(now)
            services.renderer.warm_up()
            yield
            services.recorder.write(partial(services.learner.chores, now.settings))
        except StoreDamagedError:
            pass  # it has been put out of the way, and the next event starts afresh
        except Exception as error:
            services.notices.add_fault("could not finish its housekeeping", error)

    def close(self) -> None:
        self._services.close()

    @cached_property
    def _delivery(self) -> "Delivery":
        from elf.runtime.delivery import Delivery  # most guard answers need none of it

        return Delivery(self._services)

    def _answer(self, event: Event) -> Reply:
        started, services = time.perf_counter(), self._services
        now = services.now(_KINDS_NEEDED.get(event.event, SMALL_KINDS))
        reply, block = getattr(self, f"_on_{event.event}")(event, now)
        milliseconds = (time.perf_counter() - started) * 1000

        def account() -> None:
            if time.monotonic() - self._last_beat > _HEARTBEAT_SECONDS:
                services.sessions.beat(self._host or "serve", event.event)
                self._last_beat = time.monotonic()
            sent = block.items, len(block.text)
            services.learner.observe_reply(event, *sent, milliseconds, now.settings)

        services.recorder.write(account, wait=GUARD_WAIT)
        return dict(reply)

    def _on_system(self, event: Event, now: Moment) -> tuple[Reply, Block]:
        if not self._resident:  # it gets no quiet moments, and this event comes once a session
            self._services.recorder.write(partial(self._services.learner.chores, now.settings))
        return _with_context(self._delivery.rules(now, self._host))

    def _on_prompt(self, event: Message, now: Moment) -> tuple[Reply, Block]:
        advisor, items = self._services.advisor, []
        if now.settings.recall:
            items = advisor.advice(now.policy.advice_for_prompt(event.text), now)
            recalled = self._safely(
                "recalled nothing", partial(advisor.for_prompt, event.text, now)
            )
            items += recalled.items if recalled else ()
            advisor.fetch_model(now)
        self._observe(event, now)  # after recall, or a correction would recall itself
        return _with_context(self._delivery.send(event.session, items, now, self._host))

    def _on_before_tool(self, call: ToolCall, now: Moment) -> tuple[Reply, Block]:
        services = self._services
        decision = now.policy.decide(call, muted=now.muted, denied=self._denied)
        reply = enforcement.verdict(decision)
        with self._contained("could not explain a decision"):
            reply, notes = enforcement.explained(services.renderer, decision)
            if notes:
                self._delivery.leave_notes(call, notes)
        record = partial(
            services.learner.observe_decision, call, decision, now.settings, self._host
        )
        services.recorder.write(record, wait=GUARD_WAIT)
        return reply, Block()

    def _on_after_tool(self, call: ToolCall, now: Moment) -> tuple[Reply, Block]:
        advisor = self._services.advisor
        items = [*self._delivery.take_notes(call), *self._observe(call, now)]
        items += advisor.advice(now.policy.advice_for_tool(call), now)
        items += self._safely("gave no path entries", partial(advisor.for_paths, call, now)) or ()
        root, paths = self._services.workspace.root, call.paths if call.tool == "read" else ()
        read = [project_path(root, path, call.cwd) for path in paths]
        return _with_context(self._delivery.send(call.session, items, now, self._host, read))

    def _on_compacting(self, event: Event, now: Moment) -> tuple[Reply, Block]:
        services = self._services
        self._observe(event, now)
        reply, block = _with_context(self._delivery.recap(event.session, now))
        job = partial(services.learner.consolidation_job, event.session, now.settings)
        # Only a resident engine is still there when the model's answer comes.
        if self._resident and now.settings.consolidate and (values := services.recorder.write(job)):
            reply["job"] = services.renderer.render("consolidation", **values)
        return reply, replace(block, items=())  # a recap is no new use of them

    def _on_consolidated(self, event: Message, now: Moment) -> tuple[Reply, Block]:
        learner = self._services.learner
        self._services.recorder.write(
            partial(learner.consolidated, event.session, event.text, now.settings)
        )
        return {}, Block()

    def _on_compacted(self, event: Event, now: Moment) -> tuple[Reply, Block]:
        self._delivery.reset(event.session)
        return {}, Block()

    def _on_idle(self, event: Event, now: Moment) -> tuple[Reply, Block]:
        self._observe(event, now)
        for _ in self._services.advisor.rescan(now):
            pass
        return {}, Block()

    def _on_search(self, event: Search, now: Moment) -> tuple[Reply, Block]:
        limit = SEARCH_LIMIT if event.limit is None else event.limit
        items = self._services.advisor.search(event.query, limit, now)
        return {"items": [{**described(item), "text": item.text} for item in items]}, Block()

    def _on_agent_tool(self, event: AgentTool, now: Moment) -> tuple[Reply, Block]:
        from elf.runtime.agent_tools import run_tool

        return {"text": run_tool(self._services, now, event.name, event.args)}, Block()

    def _observe(self, event: Event, now: Moment) -> list[Item]:
        observe = partial(self._services.learner.observe, event, now.settings, self._host)
        return self._services.recorder.write(observe) or []

    def _notices_for(self, session: str) -> list[str]:
        notices = self._services.take_notices()
        if notices and not self._resident:  # each hook is a new process, and would say it again
            with suppress(Exception):  # saying it twice is better than losing the reply
                return self._delivery.unheard(session, notices)
        return notices

    def _safely(self, consequence: str, work: Callable[[], T]) -> T | None:
        with self._contained(consequence):
            return retry_after_damage(work)
        return None

    @contextmanager
    def _contained(self, consequence: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._services.notices.add_fault(consequence, error)


def described(item: Item) -> Reply:
    """An item as replies list it."""
    ranked = {"score": round(item.score, 4), "match": item.match} if item.score is not None else {}
    return {"id": item.id, "kind": item.kind, "origin": item.origin, **ranked}


def _with_context(block: Block) -> tuple[Reply, Block]:
    return {"context": block.text, "items": list(map(described, block.items))}, block
