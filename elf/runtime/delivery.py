"""What a session is told: each item once, until a compaction makes the model forget it."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from elf.hosts.instructions import HostFiles
from elf.model.entries import PRIVATE
from elf.model.events import ToolCall
from elf.model.items import Item
from elf.policy.budget import fit_rules
from elf.privacy.redaction import redact
from elf.runtime.blocks import Block, compose, item_of
from elf.runtime.recorder import GUARD_WAIT
from elf.runtime.services import Moment, Services
from elf.store.cache import digest

_REMEMBERED_CALLS = 200


class Delivery:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._notes: dict[tuple[str, str], Sequence[Item]] = {}
        self._unrecorded: set[tuple[str, tuple[str, str]]] = set()  # sent, by session and key

    def rules(self, now: Moment, host: str) -> Block:
        """The golden rules. The text changes only when they do, which keeps the prompt cached."""
        if not now.settings.system:
            return Block()
        loaded = HostFiles(self._services.workspace, host)
        rules = [
            rule
            for rule in now.rulebook.rules
            if rule.id not in now.muted and not loaded.hold(rule.body.text, rule.body.why)
        ]
        kept, left_out = fit_rules(rules, now.settings.max_chars)
        if left_out:
            self._services.notices.add(
                f"ELF left out golden rules that do not fit in {now.settings.max_chars} "
                f"characters (max_chars): {', '.join(rule.id for rule in left_out)}."
            )
        if not kept:
            return Block()
        items = tuple(map(item_of, kept))
        self._mention_drift(loaded, items)
        return Block(self._services.renderer.render("rules", rules=list(map(vars, items))), items)

    def send(
        self, session: str, items: Sequence[Item], now: Moment, host: str, read: Sequence[str] = ()
    ) -> Block:
        """A block of those of `items` that neither ELF nor the host has given the model yet."""
        if not items:
            return Block()
        services = self._services
        loaded = HostFiles(services.workspace, host, read)
        sent = set(services.recorder.read(partial(services.sessions.sent, session)) or ())
        sent.update(key for whose, key in tuple(self._unrecorded) if whose == session)
        new = {key: item for item in items if (key := _key(item)) not in sent or _always(item)}
        given = [key for key, item in new.items() if loaded.hold(item.text, item.why)]
        wanted = [item for key, item in new.items() if key not in given]
        block = self.compose(wanted, now)
        self._mention_drift(loaded, block.items)
        if keys := [*given, *map(_key, block.items)]:
            self._mark_sent(session, keys)
        return block

    def _mark_sent(self, session: str, keys: Sequence[tuple[str, str]]) -> None:
        """A locked journal or a full disk is no reason to send them with every event."""
        marks = {(session, key) for key in keys}
        self._unrecorded |= marks

        def record() -> None:
            self._services.sessions.mark_sent(session, keys)
            self._unrecorded -= marks

        self._services.recorder.write(record)

    def _mention_drift(self, loaded: HostFiles, items: Sequence[Item]) -> None:
        if notice := loaded.drift([item.id for item in items]):
            self._services.notices.add(notice)

    def compose(self, items: Sequence[Item], now: Moment) -> Block:
        if not items:
            return Block()
        items = self._services.advisor.dated(items, now)
        return compose(self._services.renderer, "context", items, now.settings)

    def recap(self, session: str, now: Moment) -> Block:
        """Everything surfaced so far, the latest first, for whoever writes the summary."""
        if not now.settings.compaction:
            return Block()
        services = self._services
        sent = services.recorder.read(partial(services.sessions.sent, session)) or []
        items = services.advisor.by_id(list(dict.fromkeys(id for id, _ in reversed(sent))), now)
        return compose(services.renderer, "compaction", items, now.settings)

    def reset(self, session: str) -> None:
        self._unrecorded -= {mark for mark in tuple(self._unrecorded) if mark[0] == session}
        self._services.recorder.write(partial(self._services.sessions.forget_sent, session))

    def unheard(self, session: str, notices: Sequence[str]) -> list[str]:
        """Those of `notices` that the person has not had in this session."""
        recorder, sessions = self._services.recorder, self._services.sessions
        channel = f"{session} notices"
        heard = recorder.read(partial(sessions.sent, channel)) or []
        new = {key: text for text in notices if (key := ("notice", digest(text))) not in heard}
        recorder.write(partial(sessions.mark_sent, channel, list(new)), wait=GUARD_WAIT)
        return list(new.values())

    def leave_notes(self, call: ToolCall, notes: Sequence[Item]) -> None:
        """Keep notes for the call's result, which another process may be the one to see."""
        if len(self._notes) > _REMEMBERED_CALLS:  # calls that were refused never come back
            self._notes = dict(list(self._notes.items())[_REMEMBERED_CALLS // 2 :])
        self._notes[call.session, call.call] = notes
        stored = json.dumps([vars(replace(note, text=redact(note.text))) for note in notes])
        leave = partial(self._services.sessions.leave_note, call.session, call.call, stored)
        self._services.recorder.write(leave, wait=GUARD_WAIT)

    def take_notes(self, call: ToolCall) -> Sequence[Item]:
        recorder, sessions = self._services.recorder, self._services.sessions
        notes = self._notes.pop((call.session, call.call), None)
        if notes is None:
            stored = recorder.read(partial(sessions.note, call.session, call.call))
            notes = [Item(**fields) for fields in json.loads(stored or "[]")]
        if notes:
            recorder.write(partial(sessions.drop_note, call.session, call.call))
        return () if call.outcome == "denied" else notes


def _key(item: Item) -> tuple[str, str]:
    # A learning's text shifts as its counts grow, which is no reason to send it again.
    return item.id, item.kind if item.origin == PRIVATE else digest(item.text)


def _always(item: Item) -> bool:
    """The model must hear each time that something other than its command ran."""
    return item.kind == "rewrite" and item.reason == "apply"
