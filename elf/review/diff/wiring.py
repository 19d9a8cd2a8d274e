"""Find the hosts that a change disconnects from ELF."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from elf.review.diff.report import Weakening
from elf.review.diff.sides import Side
from elf.workspace.project import ENTRIES_FOLDER

_SHIM = f"{ENTRIES_FOLDER}/plugin/index.js"
_DEFAULT_TIMEOUT_MS = 5000  # the shim's


def unhookings(before: Side, after: Side) -> Iterator[Weakening]:
    yield from _of_the_plugin(before, after)
    if before.guards_claude_code and not after.guards_claude_code:
        yield Weakening("hooks", "Claude Code no longer asks ELF, so no guard applies")


def _of_the_plugin(before: Side, after: Side) -> Iterator[Weakening]:
    if before.plugin is None:
        return
    if after.plugin is None or (_SHIM in before.files and _SHIM not in after.files):
        yield Weakening("plugin", "OpenCode no longer loads ELF, so no guard applies")
        return
    for option in ("command", "directory"):
        if before.plugin.get(option) != after.plugin.get(option):
            yield Weakening(option, "the plugin now starts another engine, or for another folder")
    if _patience(after.plugin) < min(_patience(before.plugin), _DEFAULT_TIMEOUT_MS):
        yield Weakening("timeout_ms", "a call runs unchecked when its answer takes longer")


def _patience(plugin: Mapping[str, Any]) -> float:
    with suppress(TypeError, ValueError, OverflowError):
        if (timeout := float(plugin.get("timeout_ms", 0))) > 0:
            return timeout
    return _DEFAULT_TIMEOUT_MS
