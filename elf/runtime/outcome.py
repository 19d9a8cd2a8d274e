"""What a handler returns: a reply, and the effects that go with it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from elf.model.decisions import Decision
from elf.model.hits import Recalled
from elf.model.items import Item

Reply = dict[str, Any]


class Write(NamedTuple):
    """A change to the journal. If `run` raises it has stored nothing, and may be run again."""

    run: Callable[[], object]


class Task(NamedTuple):
    """An effect outside the journal. `failure` completes "ELF ..." in the notice if it raises."""

    run: Callable[[], object]
    failure: str


Effect = Write | Task


class Context(NamedTuple):
    """Text for the language model, and the items that it was rendered from."""

    text: str = ""
    items: tuple[Item, ...] = ()  # whole, even where the text cuts one short

    def as_reply(self) -> Reply:
        return {"context": self.text, "items": list(map(described, self.items))}


class Outcome(NamedTuple):
    reply: Reply
    effects: Sequence[Effect] = ()
    context: Context = Context()  # what the metrics count as delivered
    # How the reply was reached, for a preview to show.
    decision: Decision = Decision()
    recalled: Recalled = Recalled()
    records: Sequence[Write] = ()  # writes that decide nothing later, and so may follow the reply


def described(item: Item) -> Reply:
    """Return an item as replies list it."""
    ranked = {"score": round(item.score, 4), "match": item.match} if item.score is not None else {}
    return {"id": item.id, "kind": item.kind, "origin": item.origin, **ranked}
