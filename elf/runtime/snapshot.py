"""Take a snapshot of what is in force, so that one event sees one set of rules."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from elf.compiler.catalog import Catalog
from elf.compiler.sources import SMALL_KINDS, Compiled
from elf.hosts.base import Host
from elf.hosts.table import host_named
from elf.model.entries import Kind
from elf.model.rulebook import Rulebook
from elf.model.settings import Settings
from elf.policy.policy import Policy
from elf.runtime.imports import Imports
from elf.runtime.notices import Notices
from elf.runtime.recorder import Recorder
from elf.store.sessions import Sessions


class Client(NamedTuple):
    """The program that sends the events."""

    name: str = ""
    denied: Sequence[str] = ()  # from `hello`, for calls that bring no deny patterns of their own
    capabilities: Sequence[str] = ()
    resident: bool = False  # whether the engine lives on between its events
    max_chars: int | None = None

    @property
    def host(self) -> Host:
        return host_named(self.name)


class Snapshot(NamedTuple):
    """What is in force for one client as one event is answered."""

    client: Client
    compiled: Compiled
    settings: Settings
    policy: Policy
    muted: frozenset[str] = frozenset()

    @property
    def rulebook(self) -> Rulebook:
        return self.compiled.rulebook


class Snapshots:
    def __init__(
        self, catalog: Catalog, sessions: Sessions, recorder: Recorder, notices: Notices
    ) -> None:
        self._catalog = catalog
        self._sessions = sessions
        self._recorder = recorder
        self._notices = notices
        self._latest: tuple[Compiled, Policy] | None = None
        self._imports = Imports(catalog, notices)

    def take(self, client: Client, kinds: Iterable[Kind] = SMALL_KINDS) -> Snapshot:
        """Return what is in force now. Only the files of `kinds` are checked for changes."""
        compiled, policy = self._compile(kinds)
        settings = compiled.rulebook.settings
        cap = client.max_chars or client.host.max_chars
        if cap and settings.max_chars > cap:
            settings = replace(settings, max_chars=cap)
        self._recorder.follow_journal()
        muted = self._recorder.read(self._sessions.mutes) or ()
        return Snapshot(client, compiled, settings, policy, self._imports.memories.union(muted))

    def _compile(self, kinds: Iterable[Kind]) -> tuple[Compiled, Policy]:
        latest = self._latest
        try:
            compiled = self._catalog.compiled(kinds)
        except Exception as error:
            if latest is None:
                raise
            self._notices.add_fault("keeps to the rules and guards that it last read", error)
            return latest
        compiled = self._imports.applied_to(compiled, look=Kind.HEURISTIC in kinds)
        if latest is None or latest[0] is not compiled:
            self._notices.add_problems("rulebook", compiled.rulebook.problems)
            policy = Policy(compiled.rulebook, self._catalog.workspace.root)
            latest = self._latest = compiled, policy
        return latest
