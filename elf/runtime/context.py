"""Turn entries into items, and render items as text that keeps within `max_chars`."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from elf.model.entries import Entry, Heuristic, Memory, Rule
from elf.model.items import Item
from elf.model.settings import Settings
from elf.runtime.outcome import Context
from elf.runtime.rendering import Renderer
from elf.syntax.headings import as_documents

_ADVICE = {"rule", "heuristic", "guard", "rewrite"}  # the rest is data
_CUT = " [… cut short]"
_LEAST_USEFUL = 40  # characters of an item


def item_of(entry: Entry[Rule | Heuristic | Memory], *, reason: str = "") -> Item:
    body = entry.body
    lines, note = [body.text.strip()], ""
    if isinstance(body, Memory):
        details = {"Hypothesis": body.hypothesis, "Outcome": body.outcome}
        lines += [f"{name}: {value.strip()}" for name, value in details.items() if value]
        if body.status not in (None, "accepted"):
            note = f"a {body.status} decision"
    return Item(
        id=entry.id,
        kind=entry.kind.value,
        origin=entry.origin,
        text="\n".join(lines),
        why=body.why.strip(),
        note=note,
        reason=reason,
        document=entry.imported_from and f"{entry.origin}:{entry.imported_from}",
    )


def advice_items(entries: Sequence[Entry[Heuristic]], muted: Collection[str]) -> list[Item]:
    """Return the items for heuristics whose triggers hold."""
    return [
        item_of(entry, reason="its trigger holds") for entry in entries if entry.id not in muted
    ]


def compose(
    renderer: Renderer,
    template: str,
    items: Sequence[Item],
    settings: Settings,
    earlier: Sequence[Item] = (),
) -> Context:
    """Render as many of `items` as fit in `max_chars`. The last are the first to be left out."""
    room = settings.max_item_chars
    sizes = accumulate(min(len(item.text), room) + len(item.id) for item in items)
    count = max(1, sum(size <= settings.max_chars for size in sizes))
    fitting = list(items[:count])
    while fitting:
        text = _render(renderer, template, fitting, room, earlier)
        excess = len(text) - settings.max_chars
        if excess <= 0:
            return Context(text, tuple(fitting) if text else ())
        if len(fitting) > 1:
            del fitting[-max(1, len(fitting) * excess // len(text) // 2) :]
            continue
        room = min(room, len(fitting[0].text) + len(fitting[0].why)) - excess
        if room < _LEAST_USEFUL:
            break
    return Context()


def _render(
    renderer: Renderer, template: str, items: Sequence[Item], room: int, earlier: Sequence[Item]
) -> str:
    values: dict[str, list[dict[str, Any]]] = {"advice": [], "claims": []}
    for item in read_as_one([_within(item, room) for item in items], earlier):
        values["advice" if item.kind in _ADVICE else "claims"].append(vars(item))
    return renderer.render(template, **values)


def read_as_one(items: Sequence[Item], earlier: Sequence[Item] = ()) -> list[Item]:
    """Drop the headings that pieces of one document repeat, here or from `earlier` items."""
    texts = as_documents(
        *([(each.document, each.text) for each in part] for part in (items, earlier))
    )
    return [replace(item, text=text) for item, text in zip(items, texts, strict=True)]


def shortened(text: str, room: int) -> str:
    return text if len(text) <= room else text[: max(0, room - len(_CUT))].rstrip() + _CUT


def _within(item: Item, room: int) -> Item:
    left = room - len(item.text)
    why = shortened(item.why, left) if left >= min(len(item.why), _LEAST_USEFUL) else ""
    return replace(item, text=shortened(item.text, room), why=why)
