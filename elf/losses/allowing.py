"""Recognise the person's `elf allow`, and the one call that it lets through."""

import json
import os
import re
import time
from collections.abc import Iterable
from pathlib import Path

from elf.model.events import Message, ToolCall
from elf.model.hashing import blake2b
from elf.model.regex import lazy_regex
from elf.store.blocks import BlockedCall, Blocks
from elf.workspace.paths import absolute_path

ALLOWED_SECONDS = 3600  # within which the call must be sent again
_BLOCK_SECONDS = 86_400  # after which nobody remembers what they would be allowing
# What each host sets for the commands that it runs.
_SHELL_MARKERS = {
    "opencode": "OPENCODE",
    "claude": "CLAUDECODE",
    "codex": "CODEX_THREAD_ID",
    "gemini": "GEMINI_CLI",
}
_REPLY = lazy_regex(
    r"\W*(?:(?:yes|ok|okay|sure|please)\W+)?elf\s+allow(?:\W+please)?[^\w?]*", re.IGNORECASE
)


def is_allow(message: Message) -> bool:
    """Return whether the person typed `elf allow`. A mention, as in a pasted block, is not it."""
    is_typed = message.source == "user" and not message.parent
    return is_typed and len(message.text) < 200 and bool(_REPLY.fullmatch(message.text))


def is_run_by(hosts: Iterable[str]) -> bool:
    """Return whether one of these hosts started this process, by way of any script or shell."""
    markers = (_SHELL_MARKERS.get(host.partition("-")[0]) for host in hosts)
    return any(marker in os.environ for marker in markers if marker)


def last_block(blocks: Blocks, session: str | None = None) -> BlockedCall | None:
    """Return the block that `elf allow` would lift: the latest, unless it has been lifted."""
    block = next(iter(blocks.recent(1, session)), None)
    is_open = block and block.state != "used" and time.time() - block.at < _BLOCK_SECONDS
    return block if is_open else None


def fingerprint(call: ToolCall, root: Path) -> str:
    """Return a digest of what a call does, which is the same when the agent sends it again."""
    paths = sorted(absolute_path(root, path, call.cwd) for path in call.paths)
    effect: list[object] = [call.edits, call.patch]
    if call.command:  # whose other arguments, such as a description, are worded anew each time
        effect = [call.command.strip(), absolute_path(root, ".", call.cwd)]
    elif not (call.edits or call.patch):
        effect = [call.input]
    text = json.dumps([call.tool.lower(), paths, *effect], sort_keys=True)
    return blake2b(text.encode(), digest_size=32).hexdigest()
