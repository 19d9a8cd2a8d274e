"""What the agent would be told, with no session and nothing recorded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from elf.hosts.instructions import HostFiles
from elf.model.decisions import Decision
from elf.model.events import ToolCall
from elf.model.hits import Hit
from elf.model.items import Item
from elf.model.progress import Progress
from elf.recall.models import model_status
from elf.runtime import enforcement
from elf.runtime.advisor import SearchSource
from elf.runtime.blocks import Block
from elf.runtime.delivery import Delivery
from elf.runtime.services import Moment, Services
from elf.store.database import retried_after_damage


@dataclass(frozen=True)
class PromptPreview:
    rules: Block  # in the system prompt, whatever the user says
    block: Block  # with this prompt
    passed_over: Sequence[Hit]
    threshold: float | None
    model: str  # a sentence on what recall runs on


@dataclass(frozen=True)
class CallPreview:
    decision: Decision
    reply: dict[str, Any]  # as `before_tool` gives it
    block: Block  # added to the result


@retried_after_damage
def preview_prompt(
    services: Services, text: str, progress: Progress | None = None
) -> PromptPreview:
    now, delivery, advisor = _ready(services, progress), Delivery(services), services.advisor
    advice = advisor.advice(now.policy.advice_for_prompt(text), now) if now.settings.recall else []
    recalled = advisor.for_prompt(text, now)
    loaded = HostFiles(services.workspace, host="")
    items = [item for item in (*advice, *recalled.items) if not loaded.hold(item.text, item.why)]
    return PromptPreview(
        rules=delivery.rules(now, host=""),
        block=delivery.compose(items, now),
        passed_over=recalled.passed_over,
        threshold=recalled.threshold,
        model=model_status(services.workspace.home, now.settings).note,
    )


@retried_after_damage
def preview_call(services: Services, call: ToolCall) -> CallPreview:
    now, advisor = services.now(), services.advisor
    decision = now.policy.decide(call, muted=now.muted)
    reply, notes = enforcement.explained(services.renderer, decision)
    if decision.blocked:
        return CallPreview(decision, reply, Block())
    ran = replace(call, event="after_tool", command=reply.get("command", call.command))
    items = [*notes, *advisor.advice(now.policy.advice_for_tool(ran), now)]
    items += advisor.for_paths(ran, now)
    return CallPreview(decision, reply, Delivery(services).compose(items, now))


@retried_after_damage
def search(
    services: Services,
    query: str,
    limit: int,
    source: SearchSource = "ltm",
    progress: Progress | None = None,
) -> list[Item]:
    return services.advisor.search(query, limit, _ready(services, progress), source)


def _ready(services: Services, progress: Progress | None) -> Moment:
    """A person at a terminal would rather wait than see a part."""
    services.catalog.compile(progress)
    now = services.now()
    for _ in services.advisor.prepare(now):
        pass
    return now
