"""Parse structured values that arrive as one text: an option's, or an argument of a tool."""

from collections.abc import Iterable
from typing import Any

from elf.model.errors import UsageError
from elf.syntax.validate import plain_data
from elf.syntax.yaml.document import is_fatal
from elf.syntax.yaml.reader import read_yaml


def inline_yaml(text: str, name: str) -> Any:
    """Parse YAML into plain data. `name` is for messages."""
    document = read_yaml(text.encode(errors="replace"), name)
    if problem := next(filter(is_fatal, document.problems), None):
        raise UsageError(f"{name}: {problem.message} {problem.suggestion}".rstrip())
    return plain_data(document)


def inline_triggers(given: Iterable[object], name: str) -> list[Any]:
    """Return the items of an `unless`, each given as data, or as YAML for one or for a list."""
    parsed = (inline_yaml(each, name) if isinstance(each, str) else each for each in given)
    return [item for each in parsed for item in (each if isinstance(each, list) else [each])]


def named_values(items: Iterable[str], name: str) -> dict[str, str]:
    """Parse items of the form NAME=VALUE."""
    pairs = [item.partition("=") for item in items]
    if not all(key and equals for key, equals, _ in pairs):
        raise UsageError(f"{name} takes a name, `=` and a value, such as query=DELETE.")
    return {key: value for key, _, value in pairs}
