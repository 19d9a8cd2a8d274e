"""The actions of guards, and their order of strictness."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any


class Action(StrEnum):
    """What a guard does. The members are in order, from mild to strict."""

    WARN = "warn"
    REMIND = "remind"
    ASK = "ask"
    BLOCK = "block"

    @property
    def strictness(self) -> int:
        return list(Action).index(self)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        """Validate it as a choice of words, so that a JSON Schema lists them in place."""
        from pydantic_core import core_schema

        words = core_schema.literal_schema([action.value for action in reversed(cls)])
        return core_schema.no_info_after_validator_function(cls, words)


def strictest(actions: Iterable[Action]) -> Action | None:
    """Return the strictest of `actions`, or None if there is none."""
    return max(actions, key=lambda action: action.strictness, default=None)
