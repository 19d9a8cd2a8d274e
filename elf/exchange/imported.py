"""Read the import ledger. Hooks do that too, so this module stays light."""

import json
import re
from collections.abc import Mapping
from dataclasses import field
from enum import StrEnum
from pathlib import Path
from typing import Any

from elf.model.entries import PROJECT, Kind
from elf.model.errors import ElfError
from elf.model.frozen import frozen
from elf.workspace.paths import expanded, is_absolute

LEDGER = "imported.json"
IMPORTED_KINDS = (Kind.RULE, Kind.HEURISTIC, Kind.MEMORY)


class RowState(StrEnum):
    """How a row's entries stand to their source."""

    FOLLOWS = "follows"
    UNFINISHED = "unfinished"  # an import was writing or deleting them when it stopped
    # The first release writes no state. It told people to delete imported text from its source, so
    # text that is missing there does not show that a rule was dropped.
    OLDER = ""
    LEFTOVER = "leftover"  # an older row whose section is gone, until `--prune`
    # From a plugin's store. Each teammate has their own, so what one lacks was not dropped.
    COPIED = "copied"
    MOVED_IN = "moved-in"  # the source was deleted whole
    DETACHED = "detached"

    @property
    def follows(self) -> bool:
        return self in (RowState.FOLLOWS, RowState.UNFINISHED)


@frozen()
class LedgerRow:
    """What became of one passage. The first release needs the first three fields."""

    source: str  # "" where the first release found the text gone
    key: str  # the fingerprint of the passage's key
    entries: dict[str, str]  # each name, with the fingerprint of its file as it was written
    state: RowState = RowState.OLDER
    bodies: dict[str, str] = field(default_factory=dict)  # each name, with its body's fingerprint
    text: str = ""  # the fingerprint of the passage's exact text, without its headings
    via: str = ""  # the rules file that includes the source
    managed: bool = False  # the source was read with the blocks that other tools manage

    @property
    def root(self) -> str:
        """The file that has to be read to reach the passage."""
        return self.via or self.source


def read_ledger(path: Path, shown: str) -> dict[str, LedgerRow]:
    """Return the ledger's rows, by their passages' fingerprints."""
    if not path.is_file():
        return {}
    try:
        return {digest: _row(data) for digest, data in json.loads(path.read_bytes()).items()}
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise ElfError(
            f"{shown} cannot be read ({error}). Mend it, or delete it: "
            "then entries that you have edited or removed will be imported again."
        ) from error


def _row(data: Mapping[str, Any]) -> LedgerRow:
    entries = dict(data["entries"])
    return LedgerRow(
        source=str(data["source"]),
        key=str(data["key"]),
        # An import deletes what its rows name, and that must never be a guard.
        entries={
            name: seen
            for name, seen in entries.items()
            if Kind.of_name(name) in IMPORTED_KINDS and ".." not in re.split(r"[/\\]", name)
        },
        state=next((state for state in RowState if state == data.get("state")), RowState.OLDER),
        bodies=dict(data.get("bodies", {})),
        text=str(data.get("text", "")),
        via=str(data.get("via", "")),
        managed=bool(data.get("managed")),
    )


def source_path(root: Path, origin: str, source: str) -> Path | None:
    """Return where a ledger's source lies, or None if its name does not say."""
    if origin != PROJECT:
        return expanded(source) if source.startswith("~/") else None
    is_elsewhere = re.search(r" [0-9a-f]{16}$", source) or is_absolute(source)
    return None if is_elsewhere or not source or ".." in source.split("/") else root / source
