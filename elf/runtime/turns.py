"""Follow each session's turns, and survey the person's work as each one begins.

The survey runs on a thread of its own from the moment that a prompt arrives. A tool call waits for
it, so nothing that the agent writes can be taken for the person's.
"""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

from elf.losses.clock import TICK_NS, file_time_ns
from elf.model.events import Event, ToolCall
from elf.runtime.notices import Notices
from elf.runtime.recorder import Recorder
from elf.store.journal import Journal
from elf.store.turns import Turn, TurnStore
from elf.workspace.project import Workspace

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

    from elf.git.status import Status
    from elf.losses.ownership import Ownership
    from elf.losses.survey import Survey

_ENDINGS = ("idle", "finish")
_REMEMBERED_SESSIONS = 200
_DEEPEST_SUBAGENT = 16
_CALL_WAITS, _PROMPT_WAITS = 2.5, 0.25  # seconds, at most, for a survey
_SMALL_INDEX_BYTES = 200_000  # about 2,000 files, whose survey takes a few milliseconds
_FEW_CLAIMS = 500


@dataclass
class _Session:
    """What this process knows of a session's turn."""

    turn: Turn
    is_stored: bool = True
    survey: "Future[Survey | None] | None" = None  # the latest that this process began
    storing: "Future[None] | None" = None

    def wait_for_survey(self, seconds: float) -> "Survey | None":
        try:
            return self.survey.result(seconds) if self.survey else None
        except TimeoutError:
            return None


def _top_of(event: Event, find: Callable[[str], _Session | None]) -> str:
    name = event.parent or event.session
    for _ in range(_DEEPEST_SUBAGENT):
        if not ((session := find(name)) and session.turn.parent):
            break
        name = session.turn.parent
    return name


class Turns:
    def __init__(
        self, workspace: Workspace, journal: Journal, recorder: Recorder, notices: Notices
    ) -> None:
        self._workspace = workspace
        self._store = TurnStore(journal, workspace.key)
        self._recorder = recorder
        self._notices = notices
        self._sessions: dict[str, _Session] = {}
        self._was_quick = True

    def arrive(self, event: Event) -> None:
        """Note an event the moment that it comes in. Only a tool call may have to wait here."""
        if event.parent and self._session(event.session) is None:
            self._remember(event.session, _Session(Turn(parent=event.parent), is_stored=False))
        self._note(event, name := self.top_session(event))
        if event.event == "before_tool" and (session := self._sessions.get(name)):
            session.wait_for_survey(_CALL_WAITS)

    def conclude(self, event: Event) -> None:
        """Store what an event has changed, once it has been answered."""
        for name in {event.session, _top_of(event, self._sessions.get)}:  # all read on arrival
            if (session := self._sessions.get(name)) and not session.is_stored:
                session.is_stored = True
                self._recorder.write(partial(self._store_turn, name, session), urgent=True)
        session = self._sessions.get(event.session)
        if session and event.event in _ENDINGS:
            # Only now is a file that the person saves sure to be stamped later than the end.
            time.sleep(
                min(max(0, session.turn.active_ns + TICK_NS - time.time_ns()), TICK_NS) / 1e9
            )
        elif session and session.storing and event.event == "prompt" and self._is_quick():
            with suppress(TimeoutError):  # so that even a write that no event announces comes later
                session.storing.result(_PROMPT_WAITS)

    def top_session(self, event: Event) -> str:
        """Return the session in which the person speaks: a subagent shares that one's turns."""
        return _top_of(event, self._session)

    def ownership(self, event: Event) -> "Ownership | None":
        """Return what was the person's when the turn began, or None if no prompt has been seen."""
        name = self.top_session(event)
        session = self._sessions.get(name)
        return self._ownership(name, session) if session else None

    def start_status(self, event: Event) -> "Status | None":
        """Return the project's status as this turn began, if this process took it. It may wait."""
        session = self._sessions.get(self.top_session(event))
        found = session.wait_for_survey(_CALL_WAITS) if session else None
        return found.status if found else None

    def close(self) -> None:
        if "_thread" in vars(self):
            self._thread.shutdown()
            del self._thread

    @cached_property
    def _thread(self) -> "ThreadPoolExecutor":
        from concurrent.futures import ThreadPoolExecutor

        return ThreadPoolExecutor(1, "survey")

    def _note(self, event: Event, name: str) -> None:
        session, is_top = self._sessions.get(name), name == event.session
        if event.event == "prompt" and is_top:
            self._begin(name)
        elif session is None:
            return
        elif session.turn.has_ended:
            if event.event == "before_tool":  # the agent has gone on, and no prompt said so
                self._begin(name)
        elif isinstance(event, ToolCall):
            session.turn = Turn(active_ns=file_time_ns(self._workspace.home.data))
            session.is_stored &= event.event == "before_tool"
        elif event.event in _ENDINGS and is_top:
            session.turn, session.is_stored = Turn(active_ns=time.time_ns(), has_ended=True), False

    def _session(self, name: str) -> _Session | None:
        if session := self._sessions.get(name):
            return session
        turn = self._recorder.read(self._store.turn, name)
        return self._remember(name, _Session(turn)) if turn else None

    def _remember(self, name: str, session: _Session) -> _Session:
        self._sessions.pop(name, None)
        for oldest in list(self._sessions)[:-_REMEMBERED_SESSIONS]:
            self._sessions.pop(oldest, None)
        return self._sessions.setdefault(name, session)

    def _begin(self, name: str) -> None:
        now = file_time_ns(self._workspace.home.data)
        last, session = self._session(name), _Session(Turn(active_ns=now))
        session.survey = self._thread.submit(self._survey, name, now, last)
        session.storing = self._thread.submit(self._store_survey, name, session)
        self._thread.submit(self._sweep_copies)
        self._remember(name, session)

    def _survey(self, name: str, now: int, last: _Session | None) -> "Survey | None":
        with self._notices.containing("cannot tell the session's work from yours in this turn"):
            from elf.losses.survey import survey

            earlier = self._ownership(name, last) if last else None
            found = survey(self._workspace, now, earlier, last.turn.active_ns if last else now)
            is_small = len(found.ownership.claims) < _FEW_CLAIMS
            self._was_quick = is_small and not found.ownership.unlisted
            return found
        return None

    def _store_survey(self, name: str, session: _Session) -> None:
        ownership = self._ownership(name, session)
        text = ownership.to_json() if ownership else None
        self._recorder.write(partial(self._store.set_ownership, name, text))
        self._recorder.write(partial(self._store_turn, name, session))

    def _sweep_copies(self) -> None:
        with self._notices.containing("could not delete its old copies"):
            if os.path.isdir(self._workspace.home.copies):
                from elf.losses.copies import sweep

                sweep(self._workspace.home)

    def _store_turn(self, name: str, session: _Session) -> None:
        self._store.set_turn(name, session.turn)

    def _ownership(self, name: str, session: _Session) -> "Ownership | None":
        if session.survey:
            found = session.wait_for_survey(0)
            return found.ownership if found else None
        from elf.losses.ownership import Ownership

        text = self._recorder.read(self._store.ownership, name)
        return Ownership.from_json(text) if text else None

    def _is_quick(self) -> bool:
        checkout = self._workspace.checkout
        with suppress(OSError):
            if checkout and os.stat(checkout.git_dir / "index").st_size > _SMALL_INDEX_BYTES:
                return False
        return self._was_quick
