"""Carry warnings and rewrite notes from the decision on a call to its result."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from elf.model.events import ToolCall
from elf.model.items import Item
from elf.privacy.redaction import redact
from elf.runtime.outcome import Effect, Write
from elf.runtime.recorder import Recorder
from elf.store.sessions import Sessions

_REMEMBERED_CALLS = 200


class CallNotes:
    """Keeps notes in memory, and in the journal for when another process sees the result."""

    def __init__(self, sessions: Sessions, recorder: Recorder) -> None:
        self._sessions = sessions
        self._recorder = recorder
        self._notes: dict[tuple[str, str], Sequence[Item]] = {}

    def leave(self, call: ToolCall, notes: Sequence[Item]) -> list[Effect]:
        if not notes:
            return []
        if len(self._notes) > _REMEMBERED_CALLS:  # calls that the host refused never come back
            self._notes = dict(list(self._notes.items())[_REMEMBERED_CALLS // 2 :])
        self._notes[call.session, call.call] = notes
        stored = json.dumps([vars(replace(note, text=redact(note.text))) for note in notes])
        return [Write(partial(self._sessions.leave_note, call.session, call.call, stored))]

    def take(self, call: ToolCall) -> tuple[list[Item], list[Effect]]:
        """Return the notes for a call's result, and the effects that discard them."""
        notes = self._notes.pop((call.session, call.call), None)
        if notes is None:
            stored = self._recorder.read(self._sessions.note, call.session, call.call)
            notes = [Item(**fields) for fields in json.loads(stored or "[]")]
        drop = Write(partial(self._sessions.drop_note, call.session, call.call))
        return [] if call.outcome == "denied" else list(notes), [drop] if notes else []
