"""Mute one entry for a while, on this machine and in this project."""

import re
import time

from elf.compiler.catalog import Catalog
from elf.model.errors import UsageError
from elf.store.opening import open_journal
from elf.store.sessions import Sessions
from elf.workspace.project import Workspace

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
_LONGEST = 30 * _SECONDS["d"]


def mute(workspace: Workspace, id: str, duration: str) -> tuple[str, float]:
    """Return the entry's full id, and when the mute ends. A duration of 0 ends it now."""
    until = time.time() + _seconds(duration)
    with Catalog(workspace) as catalog, open_journal(workspace) as journal:
        entry = catalog.find(id)
        Sessions(journal, workspace.key).mute(entry.id, until)
        journal.require_on_disk()
    return entry.id, until


def _seconds(duration: str) -> float:
    text = duration.replace(" ", "").lower()
    if not re.fullmatch(r"0|(\d+(\.\d+)?[smhd])+", text):
        raise UsageError(f"{duration!r} is not a duration. Write it like 30m, 1h or 2d.")
    seconds = sum(float(n) * _SECONDS[unit] for n, unit in re.findall(r"([\d.]+)([smhd])", text))
    if seconds > _LONGEST:
        raise UsageError("A mute lasts 30 days at most. For longer, add the id to `disable`.")
    return seconds
