"""Parse the values of an option that takes NAME=VALUE."""

from collections.abc import Iterable

from elf.model.errors import UsageError


def named_values(items: Iterable[str], option: str) -> dict[str, str]:
    pairs = [item.partition("=") for item in items]
    for name, equals, _ in pairs:
        if not (name and equals):
            raise UsageError(f"{option} takes a name, `=` and a value, such as query=DELETE.")
    return {name: value for name, _, value in pairs}
