"""Read an opencode.json: ELF's plugin entry, its options, and the restricted commands."""

import os
import re
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from elf.model.errors import KeyPath
from elf.model.text import map_texts
from elf.syntax.jsonc import Jsonc, JsonError
from elf.workspace.config_files import PROJECT_OPENCODE_CONFIGS, VARIABLE, global_opencode_configs

PLUGIN_OPTIONS = ("command", "directory", "timeout_ms")  # the shim reads these itself
_ELF_PLUGIN = re.compile(r"(?:^|[/\\])elf[/\\]plugin(?:[/\\](?:index\.js)?)?$")


def plugin_entries(config: Jsonc) -> dict[KeyPath, str]:
    """Return each place where the file lists ELF, with the path that it gives for the shim."""
    found: dict[KeyPath, str] = {}
    for key in ("plugin", "plugins"):  # the second is OpenCode 2's own spelling
        listed = config.get(key)
        for index, entry in enumerate(listed if isinstance(listed, list) else ()):
            name = entry if isinstance(entry, str) else config.get(key, index, _parts(entry)[0])
            if isinstance(name, str) and _ELF_PLUGIN.search(name):
                found[key, index] = name
    return found


def options_path(config: Jsonc) -> KeyPath | None:
    """Return where ELF's options are, or None if it is given none."""
    for place in reversed(plugin_entries(config)):
        entry = config.get(*place)
        path = (*place, _parts(entry)[1])
        if not isinstance(entry, str) and config.get(*path) is not None:
            return path
    return None


def with_variables(value: Any) -> Any:
    """Fill in `{env:NAME}`, as OpenCode does before the shim sees an option."""
    return map_texts(value, partial(VARIABLE.sub, lambda found: os.environ.get(found[1], "")))


def denied_commands(root: Path) -> list[str]:
    """Return the shell patterns that `permission` denies or asks about, as the shim finds them."""
    rules: dict[str, object] = {}
    for path in (*global_opencode_configs(), *(root / name for name in PROJECT_OPENCODE_CONFIGS)):
        with suppress(OSError, JsonError):  # reading the settings reports a broken file
            for tool, block in _rules(Jsonc(path.read_bytes(), path.name).get("permission")):
                for pattern, effect in _rules(block) if tool in ("bash", "*") else ():
                    # The last matching rule wins, so a catch-all ends all those before it.
                    rules = {**({} if pattern == "*" else rules), pattern: effect}
    return [key for key, does in rules.items() if does == "deny" or (does == "ask" and key != "*")]


def _rules(block: object) -> list[tuple[str, object]]:
    return list(block.items()) if isinstance(block, dict) else [("*", block)] if block else []


def _parts(entry: object) -> KeyPath:
    """Return the keys of an entry's name and of its options."""
    return ("package", "options") if isinstance(entry, dict) else (0, 1)
