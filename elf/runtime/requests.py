"""Check a request and turn it into an event. Unknown fields are ignored."""

from collections.abc import Callable, Mapping
from dataclasses import MISSING, Field, fields
from functools import cache
from typing import Any

from elf.hosts.shells import default_shell, shell_named
from elf.model.errors import UsageError
from elf.model.events import Event, FileEdit, ToolCall
from elf.model.text import encodable
from elf.runtime.events import EVENTS, kind_of


def parse_event(request: Mapping[str, Any]) -> Event:
    name = request.get("event")
    if (kind := kind_of(request)) is None:
        raise UsageError(f"Unknown event {name!r:.80}. The events are {', '.join(EVENTS)}.")
    values: dict[str, Any] = {"shell": default_shell()} if kind.type is ToolCall else {}
    for field in _fields_of(str(name)):
        if (value := request.get(field.name)) is not None:
            expected, convert = _FIELDS.get(field.name, ("text", _text))
            try:
                values[field.name] = convert(value)
            except (TypeError, ValueError, OverflowError, RecursionError):
                raise UsageError(f"In {name}, `{field.name}` must be {expected}.") from None
        elif field.default is MISSING and field.default_factory is MISSING:
            raise UsageError(f"The event {name} needs `{field.name}`.")
    return kind.type(**values)


@cache
def _fields_of(name: str) -> tuple[Field[Any], ...]:
    return fields(EVENTS[name].type)


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError
    # JSON can carry half a surrogate pair, on which RE2, SQLite and the tokenizer all raise.
    return encodable(value)


def _name(value: object) -> str:
    """Return a session's or a call's id as text, since some hosts number them."""
    return str(value) if isinstance(value, int) else _text(value)


def _texts(value: object) -> tuple[str, ...]:
    return tuple(map(_text, value if isinstance(value, list | tuple) else [value]))


def _number(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 2**53:
        raise TypeError
    return value


def _arguments(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise TypeError
    return {key: _cleaned(item) for key, item in value.items() if item is not None}


def _edits(value: object) -> tuple[FileEdit, ...]:
    return tuple(map(_edit, value if isinstance(value, list) else [value]))


def _edit(value: object) -> FileEdit:
    given = _arguments(value)
    texts = {name: _text(given[name]) for name in ("content", "old", "new") if name in given}
    return FileEdit(_text(given.get("path")), **texts, all=bool(given.get("all")))


def _cleaned(value: object) -> object:
    if isinstance(value, list):
        return list(map(_cleaned, value))
    if isinstance(value, dict):
        return _arguments(value)
    return _text(value) if isinstance(value, str) else value


_FIELDS: dict[str, tuple[str, Callable[[Any], object]]] = {
    "session": ("text", _name),
    "call": ("text", _name),
    "shell": ("text", lambda value: shell_named(_text(value))),
    "paths": ("a list of texts", _texts),
    "denied": ("a list of texts", _texts),
    "exit": ("a number", lambda value: int(_number(value))),
    "limit": ("a number", lambda value: int(_number(value))),
    "duration_ms": ("a number", _number),
    "outcome": ("text", lambda value: value if value in ("interrupted", "denied") else None),
    "capabilities": ("a list of texts", _texts),
    # A source that ELF does not know is not the person.
    "source": ("text", lambda value: "user" if value == "user" else "system"),
    "edits": ("a list of objects, each with a `path` and texts", _edits),
    # Some tools take bare text, which is no reason to leave the call unguarded.
    "input": ("an object", lambda value: _arguments(value) if isinstance(value, dict) else {}),
    "args": ("an object", _arguments),
}
