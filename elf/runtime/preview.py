"""Show what the agent would be told: the engine's own handlers, with their effects dropped."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from elf.model.decisions import Decision
from elf.model.events import Event, Message, ToolCall
from elf.model.hits import Hit
from elf.model.items import Item
from elf.model.progress import Progress
from elf.recall.models import model_status
from elf.runtime.events import answer
from elf.runtime.memories import SearchSource
from elf.runtime.outcome import Context, Outcome, Reply
from elf.runtime.parts import Parts
from elf.runtime.snapshot import Client, Snapshot
from elf.store.database import retried_after_damage
from elf.workspace.project import Workspace


@dataclass(frozen=True)
class PromptPreview:
    rules: Context  # in the system prompt, whatever the user says
    context: Context  # with this prompt
    passed_over: Sequence[Hit]
    threshold: float | None
    model: str  # a sentence on the embedding model that recall uses


@dataclass(frozen=True)
class CallPreview:
    decision: Decision
    reply: Reply  # as `before_tool` gives it
    context: Context  # added to the result


class Previewer:
    """Answers each question as the first event of a new session."""

    def __init__(self, workspace: Workspace) -> None:
        self._parts = Parts(workspace, None, resident=False)
        self._session = f"preview-{uuid.uuid4()}"
        self.catalog, self.journal = self._parts.catalog, self._parts.journal

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._parts.close()

    @retried_after_damage
    def prompt(self, text: str, host: str = "", progress: Progress | None = None) -> PromptPreview:
        now = self._prepared(Client(host), progress)
        told = self._answer(Message(event="prompt", text=text), now)
        return PromptPreview(
            rules=self._answer(Event(event="system"), now).context,
            context=told.context,
            passed_over=told.recalled.passed_over,
            threshold=told.recalled.threshold,
            model=model_status(self.catalog.workspace.home, now.settings).note,
        )

    @retried_after_damage
    def call(self, call: ToolCall, host: str = "") -> CallPreview:
        now = self._parts.snapshots.take(Client(host))
        denied = now.client.host.denied_commands(self.catalog.workspace.root)
        before = self._answer(replace(call, denied=tuple(denied)), now)
        if before.decision.blocked:
            return CallPreview(before.decision, before.reply, Context())
        ran = replace(call, event="after_tool", command=before.reply.get("command", call.command))
        return CallPreview(before.decision, before.reply, self._answer(ran, now).context)

    @retried_after_damage
    def search(
        self, query: str, limit: int, source: SearchSource, progress: Progress | None = None
    ) -> list[Item]:
        return self._parts.memories.search(query, limit, self._prepared(Client(), progress), source)

    def take_notices(self) -> list[str]:
        return self._parts.notices.take()

    def _answer(self, event: Event, now: Snapshot) -> Outcome:
        self._parts.delivery.reset(self._session)
        return answer(self._parts, replace(event, session=self._session), now)

    def _prepared(self, client: Client, progress: Progress | None) -> Snapshot:
        """Compile and embed everything first: a person would rather wait than see a part."""
        self.catalog.compile(progress)
        now = self._parts.snapshots.take(client)
        for _ in self._parts.indexes.prepare(now):
            pass
        return now
