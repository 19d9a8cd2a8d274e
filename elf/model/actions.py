"""What a guard does to a call when its trigger holds."""

from collections.abc import Iterable
from enum import StrEnum


class Action(StrEnum):
    """The members are in order, from mild to strict."""

    WARN = "warn"
    BLOCK = "block"

    @property
    def strictness(self) -> int:
        return list(Action).index(self)


def strictest(actions: Iterable[Action]) -> Action | None:
    """Return the strictest of `actions`, or None if there is none."""
    return max(actions, key=lambda action: action.strictness, default=None)
