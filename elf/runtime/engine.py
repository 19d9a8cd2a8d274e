"""The engine: parse a request, run its handler, apply the effects and return the reply."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Self

from elf.model.errors import UsageError
from elf.model.events import Event, Hello
from elf.model.version import PROTOCOL, VERSION
from elf.runtime.events import EVENTS, answer
from elf.runtime.outcome import Context, Reply, Write
from elf.runtime.parts import Parts
from elf.runtime.requests import parse_event
from elf.runtime.snapshot import Client, Snapshot
from elf.store.cache import digest
from elf.store.database import StoreDamagedError, retry_after_damage
from elf.workspace.project import Workspace

_HEARTBEAT_SECONDS = 5
_LOST_TURN = "lost track of this turn"
_Record = Callable[[Sequence[Write]], None]  # stores the writes, now or after the reply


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
        shows_notices: bool = True,
    ) -> None:
        """A `resident` engine lives on between events, and its owner runs its `chores`.

        Unless the host `shows_notices`, they do not count as heard, so a later hook gives them.
        """
        self._shows_notices = shows_notices
        self._parts = Parts(workspace, options, resident=resident)
        self._client = Client(host, resident=resident, max_chars=max_chars_cap)
        self._last_replies: dict[str, Reply] = {}
        self._last_beat = float("-inf")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def announce(self, request: Mapping[str, Any]) -> None:
        """Note a request that must wait its turn. Pass it to `handle` later as `is_announced`."""
        with suppress(UsageError):
            self._arrive(parse_event(request))

    def handle(self, request: object, *, is_announced: bool = False) -> Reply:
        """Return the reply to a request. Never raises: a fault gives an empty one and a notice."""
        return self._handle(request, self._record, is_announced=is_announced)

    def respond(self, request: object, send: Callable[[Reply], None]) -> None:
        """Like `handle`, but `send` the reply before an allowed call is recorded."""
        records: list[Write] = []
        send(self._handle(request, records.extend, is_announced=False))
        self._record(records)

    def chores(self) -> Iterator[None]:
        """Do the housekeeping in short steps. Run it on the thread of the events not urgent."""
        parts = self._parts
        # A damaged database has been set aside by now, and the next event starts a new one.
        with (
            parts.notices.containing("could not finish its housekeeping"),
            suppress(StoreDamagedError),
        ):
            now = parts.snapshots.take(self._client)
            parts.recorder.write(parts.learner.flush)
            yield from parts.memories.rescan(now)
            if now.settings.recall:
                yield from parts.indexes.prepare(now)
            parts.renderer.warm_up()
            yield
            parts.recorder.write(partial(parts.learner.chores, now.settings))

    def close(self) -> None:
        """Store whatever is still held in memory, and close the databases."""
        self._parts.close()

    def _handle(self, request: object, record: _Record, *, is_announced: bool) -> Reply:
        if not isinstance(request, Mapping):
            return {"id": None, "error": "A request must be a JSON object."}
        try:
            event = parse_event(request)
        except UsageError as error:
            return {"id": request.get("id"), "error": str(error)}
        if isinstance(event, Hello):
            self._client = self._client._replace(
                name=event.host or self._client.name,
                denied=event.denied,
                capabilities=event.capabilities,
            )
            return {"id": request.get("id"), "protocol": PROTOCOL, "version": VERSION}
        if not is_announced:
            self._arrive(event)
        reply = {"id": request.get("id"), **self._reply(event, record)}
        with self._parts.notices.containing(_LOST_TURN):
            self._parts.turns.conclude(event)
        notices = self._take_notices(event.session)
        return {**reply, "notices": notices} if notices else reply

    def _arrive(self, event: Event) -> None:
        with self._parts.notices.containing(_LOST_TURN):
            self._parts.turns.arrive(event)

    def _reply(self, event: Event, record: _Record) -> Mapping[str, Any]:
        kind = EVENTS[event.event]
        with self._parts.notices.containing(kind.consequence or f"skipped `{event.event}`"):
            reply = retry_after_damage(partial(self._answer, event, record))
            if kind.repeats_last_reply:
                self._last_replies[event.event] = reply
            return reply
        return self._last_replies.get(event.event, kind.after_fault)

    def _answer(self, event: Event, record: _Record) -> Reply:
        parts, kind, started = self._parts, EVENTS[event.event], time.perf_counter()
        now = parts.snapshots.take(self._client, kind.kinds)
        outcome = answer(parts, event, now)
        parts.recorder.apply(outcome.effects, urgent=kind.urgent)
        milliseconds = (time.perf_counter() - started) * 1000
        injected = outcome.context if kind.counts_as_injection else Context()
        count = Write(partial(self._count, event, now, injected, milliseconds))
        (record if outcome.records else self._record)([*outcome.records, count])
        return outcome.reply

    def _record(self, writes: Sequence[Write]) -> None:
        self._parts.recorder.apply(writes, urgent=True)

    def _count(self, event: Event, now: Snapshot, injected: Context, milliseconds: float) -> None:
        """Record the heartbeat that `elf doctor` reads, and the counts of `elf metrics`."""
        if time.monotonic() - self._last_beat > _HEARTBEAT_SECONDS:
            self._parts.sessions.beat(now.client.name or "serve", event.event)
            self._last_beat = time.monotonic()
        self._parts.learner.observe_reply(
            event, injected.items, len(injected.text), milliseconds, now.settings
        )

    def _take_notices(self, session: str) -> list[str]:
        """Return the waiting notices, less any that another hook process gave this session."""
        parts = self._parts
        notices = {digest(text): text for text in parts.notices.take()}
        if notices and self._shows_notices and not self._client.resident:
            for heard in parts.recorder.read(parts.sessions.heard, session) or ():
                notices.pop(heard, None)
            parts.recorder.write(partial(parts.sessions.mark_heard, session, notices), urgent=True)
        return list(notices.values())
