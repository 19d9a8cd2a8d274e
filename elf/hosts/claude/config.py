"""ELF's hooks in Claude Code's settings.json."""

import re
from collections.abc import Iterator
from typing import Any

from elf.model.errors import KeyPath
from elf.syntax.jsonc import Jsonc

_ELF_HOOK = re.compile(r"""\belf(?:\.exe)?["']? hook claude\b""")


def hooked_events(settings: Jsonc) -> set[str]:
    return {str(path[1]) for path in elf_hooks(settings)}


def elf_hooks(settings: Jsonc) -> Iterator[KeyPath]:
    for event in _keys(settings.get("hooks")):
        for group in _keys(settings.get("hooks", event)):
            hooks = ("hooks", event, group, "hooks")
            for index in _keys(settings.get(*hooks)):
                if _ELF_HOOK.search(str(settings.get(*hooks, index, "command"))):
                    yield (*hooks, index)


def _keys(value: object) -> list[Any]:
    if isinstance(value, list):
        return list(range(len(value)))
    return list(value) if isinstance(value, dict) else []
