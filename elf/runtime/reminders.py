"""Give each `remind` guard's text to a session once, until a compaction makes it forget."""

from collections.abc import Collection, Iterable
from functools import partial

from elf.model.actions import Action
from elf.model.decisions import Finding
from elf.runtime.outcome import Effect, Write
from elf.runtime.recorder import Recorder
from elf.store.cache import digest
from elf.store.sessions import Sessions

_Key = tuple[str, str]  # as for any item that a session is sent


class Reminders:
    def __init__(self, sessions: Sessions, recorder: Recorder) -> None:
        self._sessions = sessions
        self._recorder = recorder
        # Given, but not yet in the journal: a lock or a full disk must not stop every retry.
        self._unrecorded: set[tuple[str, _Key]] = set()

    def given(self, session: str, findings: Iterable[Finding]) -> set[str]:
        """Return the ids of those reminders among the findings that the session has had."""
        if not (keys := _keys(findings)):
            return set()
        sent = self._recorder.read(self._sessions.sent, session) or ()
        return {id for key, id in keys.items() if key in sent or (session, key) in self._unrecorded}

    def give(self, session: str, findings: Iterable[Finding]) -> list[Effect]:
        keys = _keys(findings).keys()
        self._unrecorded |= {(session, key) for key in keys}
        return [Write(partial(self._record, session, keys))] if keys else []

    def _record(self, session: str, keys: Collection[_Key]) -> None:
        self._sessions.mark_sent(session, keys)
        self._unrecorded -= {(session, key) for key in keys}


def _keys(findings: Iterable[Finding]) -> dict[_Key, str]:
    guards = (finding.entry for finding in findings if finding.action is Action.REMIND)
    return {(f"reminder {guard.id}", digest(guard.body.text)): guard.id for guard in guards}
