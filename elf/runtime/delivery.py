"""Send each item to a session once, until a compaction makes the language model forget it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from elf.compiler.catalog import Catalog
from elf.compiler.freshness import Freshness
from elf.exchange.imported import LEDGER, entry_sources
from elf.hosts.instructions import LoadedInstructions
from elf.model.entries import PRIVATE, Entry, Heuristic, Memory
from elf.model.events import Event, ToolCall
from elf.model.items import Item
from elf.policy.budget import fit_rules
from elf.runtime.context import compose, item_of
from elf.runtime.notices import Notices
from elf.runtime.outcome import Context, Effect, Write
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
        self._notices = notices
        self._freshness = Freshness(catalog.workspace)
        # Sent, but not yet in the journal: a lock or a full disk must not cause repeats.
        self._unrecorded: set[tuple[str, _Key]] = set()

    def rules(self, now: Snapshot) -> Context:
        """Render the golden rules. The text changes only when they do, so prompt caches hold."""
        if not now.settings.system:
            return Context()
        loaded = LoadedInstructions(self._workspace, now.client.host)
        rules = [
            rule
            for rule in now.rulebook.rules
            if rule.id not in now.muted and not loaded.contains(rule.body.text, rule.body.why)
        ]
        kept, left_out = fit_rules(rules, now.settings.max_chars)
        if left_out:
            self._notices.add(
                f"ELF left out golden rules that do not fit in {now.settings.max_chars} "
                f"characters (max_chars): {', '.join(rule.id for rule in left_out)}."
            )
        if not kept:
            return Context()
        items = tuple(map(item_of, kept))
        self._mention_drift(loaded, items)
        return Context(self._renderer.render("rules", rules=list(map(vars, items))), items)

    def send(
        self, event: Event, items: Sequence[Item], now: Snapshot
    ) -> tuple[Context, list[Effect]]:
        """Render the items that neither ELF nor the host has given the session yet."""
        if not items:
            return Context(), []
        loaded = LoadedInstructions(self._workspace, now.client.host, self._files_read(event))
        sent = set(self._sent(event.session))
        new = {key: item for item in items if (key := _key(item)) not in sent or item.repeats}
        given = [key for key, item in new.items() if loaded.contains(item.text, item.why)]
        wanted = self._marked_if_stale([item for key, item in new.items() if key not in given], now)
        context = compose(self._renderer, "context", wanted, now.settings)
        self._mention_drift(loaded, context.items)
        keys = [*given, *map(_key, context.items)]
        self._unrecorded |= {(event.session, key) for key in keys}
        return context, [Write(partial(self._record, event.session, keys))] if keys else []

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

    def _marked_if_stale(self, items: list[Item], now: Snapshot) -> list[Item]:
        """Mark the items whose files were deleted or much changed."""
        if not (ids := {item.id for item in items if item.kind in ("memory", "heuristic")}):
            return items
        entries: list[Entry[Heuristic | Memory]] = [*self._catalog.memories.entries(ids)]
        entries += [entry for entry in now.rulebook.heuristics if entry.id in ids]
        notes = {entry.id: self._freshness.note(entry) for entry in entries}
        return [
            replace(item, note=", ".join(filter(None, (item.note, notes.get(item.id)))))
            for item in items
        ]

    def _mention_drift(self, loaded: LoadedInstructions, items: Sequence[Item]) -> None:
        """Tell the person of items that were imported from a loaded file that now differs."""
        sources = entry_sources(self._workspace.entries / LEDGER) if items else {}
        drifted = {
            item.id: sources[item.id]
            for item in items
            if item.id in sources and self._workspace.root / sources[item.id] in loaded.paths
        }
        if drifted:
            self._notices.add(
                f"ELF now delivers {', '.join(drifted)}: the text is no longer the same in "
                f"{', '.join(sorted(set(drifted.values())))}. "
                "If the file was reworded, `elf import` brings the entries up to date."
            )


def _key(item: Item) -> _Key:
    # A learning's text shifts as its counts grow, which is no reason to send it again.
    return item.id, item.kind if item.origin == PRIVATE else digest(item.text)
