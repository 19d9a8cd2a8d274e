"""Read a tool's arguments, which arrive unchecked from a language model."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from elf.model.errors import UsageError

T = TypeVar("T", bound=str)

HIGHEST_LIMIT = 200


class ToolArguments(dict[str, Any]):
    """An empty text or list counts as absent. A bad value raises UsageError."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        super().__init__((name, value) for name, value in given.items() if value not in ("", []))

    def pick(self, *names: str) -> dict[str, Any]:
        return {name: self.get(name) for name in names}

    def text(self, name: str) -> str:
        value = self.get(name)
        if not isinstance(value, str | int | float) or not str(value).strip():
            raise UsageError(f"`{name}` is needed, as text.")
        return str(value)

    def texts(self, name: str) -> list[str]:
        """Return a list, which may have been given as one comma-separated text."""
        value = self.get(name, "")
        parts = value if isinstance(value, list) else str(value).split(",")
        return [text for part in parts if (text := str(part).strip())]

    def choice(self, name: str, choices: Iterable[T], default: T) -> T:
        return one_of(self.get(name, default), choices, f"`{name}`")

    def limit(self, default: int) -> int:
        try:
            return max(1, min(int(self.get("limit", default)), HIGHEST_LIMIT))
        except (TypeError, ValueError, OverflowError):
            raise UsageError("`limit` must be a number.") from None


def one_of(value: object, choices: Iterable[T], what: str) -> T:
    """Return the choice that `value` spells, ignoring case and `_` for `-`."""
    by_spelling = {choice.replace("_", "-"): choice for choice in choices}
    if found := by_spelling.get(str(value).strip().lower().replace("_", "-")):
        return found
    raise UsageError(f"{what} must be one of {', '.join(by_spelling.values())}.")
