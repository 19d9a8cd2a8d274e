"""Send each item to a session once, until a compaction makes the language model forget it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from elf.compiler.catalog import Catalog
from elf.compiler.freshness import Freshness
from elf.hosts.instructions import LoadedInstructions
from elf.model.entries import PRIVATE, Entry, Heuristic, Memory
from elf.model.events import Event, ToolCall
from elf.model.items import Item
from elf.runtime.context import compose
from elf.runtime.golden_rules import GoldenRules
from elf.runtime.notices import Notices
from elf.runtime.outcome import Context, Effect, Write
from elf.runtime.path_advice import as_file_call, most_specific_first
from elf.runtime.recorder import Recorder
from elf.runtime.rendering import Renderer
from elf.runtime.snapshot import Snapshot
from elf.store.cache import digest
from elf.store.sessions import Sessions
from elf.workspace.paths import project_path

_Key = tuple[str, str]  # an item's id, and a digest of its text


class Delivery:
    def __init__(
        self,
        catalog: Catalog,
        sessions: Sessions,
        recorder: Recorder,
        renderer: Renderer,
        notices: Notices,
    ) -> None:
        self._catalog = catalog
        self._workspace = catalog.workspace
        self._sessions = sessions
        self._recorder = recorder
        self._renderer = renderer
        self._golden = GoldenRules(catalog.workspace, renderer, notices)
        self._freshness = Freshness(catalog.workspace)
        # Sent, but not yet in the journal: a lock or a full disk must not cause repeats.
        self._unrecorded: set[tuple[str, _Key]] = set()

    def rules(self, now: Snapshot) -> Context:
        """Render the golden rules. The text changes only when they do, so prompt caches hold."""
        return self._golden.split(now)[0]

    def send(
        self, event: Event, items: Sequence[Item], now: Snapshot
    ) -> tuple[Context, list[Effect]]:
        """Render the items that neither ELF nor the host has given the session yet.

        Golden rules that the host's first block had no room for come along.
        """
        first, later = self._golden.overflow(now)
        if not (items or later):
            return Context(), []
        loaded = LoadedInstructions(self._workspace, now.client.host, self._files_read(event))
        sent = set(self._sent(event.session))
        new = {key: item for item in items if (key := _key(item)) not in sent or item.repeats}
        given = [key for key, item in new.items() if loaded.contains(item.text, item.why)]
        wanted = self._prepared(event, [item for key, item in new.items() if key not in given], now)
        earlier = [item for item in items if _key(item) in sent]
        context = compose(self._renderer, "context", wanted, now.settings, earlier)
        if waiting := [rule for rule in later if _key(rule) not in sent]:
            context = self._golden.added_to(context, waiting, first, now)
        keys = [*given, *map(_key, context.items)]
        self._unrecorded |= {(event.session, key) for key in keys}
        return context, [Write(partial(self._record, event.session, keys))] if keys else []

    def on_files(self, call: ToolCall, now: Snapshot) -> ToolCall:
        """Return the call with the files that it touched, even if it did so through the shell."""
        return as_file_call(call, self._workspace.root, now.settings)

    def sent_ids(self, session: str) -> list[str]:
        """Return the ids sent since the last compaction, the latest first."""
        return list(dict.fromkeys(id for id, _ in reversed(self._sent(session))))

    def reset(self, session: str) -> Effect:
        """Forget what a session was sent. The effect does the same in the journal."""
        self._unrecorded -= {mark for mark in tuple(self._unrecorded) if mark[0] == session}
        return Write(partial(self._sessions.forget_sent, session))

    def _sent(self, session: str) -> list[_Key]:
        recorded = self._recorder.read(self._sessions.sent, session) or []
        return recorded + [key for whose, key in tuple(self._unrecorded) if whose == session]

    def _record(self, session: str, keys: Sequence[_Key]) -> None:
        self._sessions.mark_sent(session, keys)
        self._unrecorded -= {(session, key) for key in keys}

    def _files_read(self, event: Event) -> list[str]:
        """Return the files that the event read, since hosts then load the guides beside them."""
        if isinstance(event, ToolCall) and event.tool == "read":
            return [project_path(self._workspace.root, path, event.cwd) for path in event.paths]
        return []

    def _prepared(self, event: Event, items: list[Item], now: Snapshot) -> list[Item]:
        """Order the items, and mark those whose files were deleted or much changed."""
        if not (ids := {item.id for item in items if item.kind in ("memory", "heuristic")}):
            return items
        found: list[Entry[Heuristic | Memory]] = [*self._catalog.memories.entries(ids)]
        found += [entry for entry in now.rulebook.heuristics if entry.id in ids]
        if isinstance(event, ToolCall) and items[1:]:
            call, root = self.on_files(event, now), self._workspace.root
            paths = [project_path(root, path, call.cwd) for path in call.paths]
            entries = {entry.id: entry for entry in found}
            items = most_specific_first(items, entries, paths, now.settings.max_chars // 2 + 1)
        notes = {entry.id: self._freshness.note(entry) for entry in found}
        return [
            replace(item, note=", ".join(filter(None, (item.note, notes.get(item.id)))))
            for item in items
        ]


def _key(item: Item) -> _Key:
    # A learning's text shifts as its counts grow, which is no reason to send it again.
    return item.id, item.kind if item.origin == PRIVATE else digest(item.text)
