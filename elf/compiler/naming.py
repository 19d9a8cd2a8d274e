"""Choose names for entry files: readable, safe on every system, and not yet taken."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import count
from pathlib import Path

from elf.model.entries import Kind
from elf.model.errors import UsageError
from elf.syntax.yaml.reader import read_file, read_yaml
from elf.workspace.stamps import is_entry_file, stamp

_MAX_SLUG = 48
_MAX_NAME = 120
_RESERVED_ON_WINDOWS = re.compile(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)")
_SAFE_STEP = re.compile(r"\w(?:[\w.+-]*[\w+])?")
_MAY_HOLD_IDS = re.compile(rb"""(?i)\bid["']?\s*:|\0""")


def slug(text: str) -> str:
    """Make a file name from text.

    A name that leaves words out ends in a hash of the whole, so that two branches which add
    different entries do not add the same file.
    """
    letters = unicodedata.normalize("NFKD", text.casefold())
    letters = "".join(c for c in letters if not unicodedata.combining(c) and c not in "'’")
    whole = "-".join(re.findall(r"[a-z0-9]+", letters))
    short = whole if len(whole) <= _MAX_SLUG else whole[:_MAX_SLUG].rsplit("-", 1)[0]
    faithful = short == whole and not any(c.isalnum() and not c.isascii() for c in letters)
    if short and faithful and not _RESERVED_ON_WINDOWS.match(short):
        return short
    return f"{short or 'entry'}-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:6]}"


def numbered(name: str) -> Iterator[str]:
    """Yield `name`, `name-2`, `name-3` and so on."""
    yield name
    yield from (f"{name}-{number}" for number in count(2))


def bare_name(kind: Kind, typed: str) -> str:
    """Strip the kind's folder and the extension, which people often type too."""
    return typed.removeprefix(f"{kind.folder}/").removesuffix(".yaml").removesuffix(".yml")


def is_safe_name(name: str) -> bool:
    return len(name.encode(errors="replace")) <= _MAX_NAME and all(
        _SAFE_STEP.fullmatch(step) and not _RESERVED_ON_WINDOWS.match(step)
        for step in name.split("/")
    )


def require_safe_name(name: str) -> None:
    if not is_safe_name(name):
        raise UsageError(
            f"{name[:_MAX_NAME]!r} cannot be an id. Use up to {_MAX_NAME} letters, digits and "
            "dashes, with `/` for a subfolder, and no name that Windows reserves, such as con."
        )


def names_in(folder: Path) -> dict[str, str]:
    """Map each case-folded name that a folder's files use, by stem or `id`, to its file."""
    taken = {}
    for item in os.listdir(folder) if folder.is_dir() else ():
        if is_entry_file(item):
            path = f"{folder}/{item}"
            for name in (item.rpartition(".")[0], *_ids_in(path, stamp(path))):
                taken[name.casefold()] = item
    return taken


@lru_cache(maxsize=1 << 15)
def _ids_in(path: str, _stamp: str) -> tuple[str, ...]:
    data = read_file(Path(path)) if os.path.isfile(path) else b""
    if not _MAY_HOLD_IDS.search(data):
        return ()
    parts = read_yaml(data, path).items
    return tuple(str(written.content) for part in parts if (written := part.get("id")))
