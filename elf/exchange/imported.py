"""Read the import ledger. Hooks do that too, so this module stays light."""

import json
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from elf.model.errors import ElfError
from elf.workspace.stamps import stamp

LEDGER = "imported.json"


@dataclass(frozen=True)
class LedgerRow:
    source: str  # "" once the text is gone from there
    key: str  # the fingerprint of the passage's key
    entries: dict[str, str]  # each name, with the fingerprint of its file as it was written


def read_ledger(path: Path, shown: str) -> dict[str, LedgerRow]:
    """Return the ledger's rows, by their passages' fingerprints."""
    if not path.is_file():
        return {}
    try:
        return {
            digest: LedgerRow(str(passage["source"]), str(passage["key"]), dict(passage["entries"]))
            for digest, passage in json.loads(path.read_bytes()).items()
        }
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise ElfError(
            f"{shown} cannot be read ({error}). Mend it, or delete it: "
            "then entries that you have edited or removed will be imported again."
        ) from error


def entry_sources(ledger: Path) -> dict[str, str]:
    """Map each imported entry's name to the file that it came from."""
    return _entry_sources(ledger, stamp(ledger))


@lru_cache(maxsize=4)
def _entry_sources(ledger: Path, _stamp: str) -> dict[str, str]:
    with suppress(ElfError):  # the next import reports a broken ledger
        passages = read_ledger(ledger, LEDGER).values()
        return {name: passage.source for passage in passages for name in passage.entries}
    return {}
