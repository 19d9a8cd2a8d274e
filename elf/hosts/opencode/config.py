"""ELF's place in an opencode.json: the entry in the list of plugins, and its options."""

import os
import re
from functools import partial
from typing import Any

from elf.model.errors import KeyPath
from elf.model.text import map_texts
from elf.syntax.jsonc import Jsonc
from elf.workspace.config_files import VARIABLE

_ELF_PLUGIN = re.compile(r"(?:^|[/\\])elf[/\\]plugin(?:[/\\](?:index\.js)?)?$")


def plugin_entries(config: Jsonc) -> dict[KeyPath, str]:
    """Where the file lists ELF, each place with the path that it gives for the shim."""
    found: dict[KeyPath, str] = {}
    for key in ("plugin", "plugins"):  # the second is OpenCode 2's own spelling
        listed = config.get(key)
        for index, entry in enumerate(listed if isinstance(listed, list) else ()):
            name = entry if isinstance(entry, str) else config.get(key, index, _parts(entry)[0])
            if isinstance(name, str) and _ELF_PLUGIN.search(name):
                found[key, index] = name
    return found


def options_path(config: Jsonc) -> KeyPath | None:
    """Where ELF's options are, if it is given any."""
    for place in reversed(plugin_entries(config)):
        entry = config.get(*place)
        path = (*place, _parts(entry)[1])
        if not isinstance(entry, str) and config.get(*path) is not None:
            return path
    return None


def with_variables(value: Any) -> Any:
    """Fill in `{env:NAME}`, as OpenCode does before the shim sees an option."""
    return map_texts(value, partial(VARIABLE.sub, lambda found: os.environ.get(found[1], "")))


def _parts(entry: object) -> KeyPath:
    """The keys of an entry's name and of its options."""
    return ("package", "options") if isinstance(entry, dict) else (0, 1)
