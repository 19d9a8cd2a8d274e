"""Parse frontmatter as people write it, which is mostly not valid YAML."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from elf.model.errors import ElfError
from elf.privacy.invisible import without_invisible
from elf.syntax.yaml.document import fold
from elf.syntax.yaml.reader import read_yaml

_EDGE = re.compile(r" ?-{3,}\s*")
_KEY = re.compile(r"""["']?([A-Za-z_][\w-]*)["']?\s*:\s*(.*)""")
_USUAL_KEY = re.compile(r"(globs|alwaysApply|applyTo|paths|trigger):")
_NO_TEXT = re.compile(r"\s*(<!--.*-->\s*)?")  # generators put their banner even above it
_QUOTED = re.compile(r"""(["'])((?:(?!\1).)*)\1(?:\s+#.*)?""")
_BLOCK_SCALAR = re.compile(r"[|>][-+]?")


@dataclass(frozen=True)
class Frontmatter:
    values: dict[str, Any] = field(default_factory=dict)  # strings, and lists and dicts of them
    end: int = 0  # the number of lines before the body

    def get(self, key: str) -> Any:
        return next((value for name, value in self.values.items() if fold(name) == fold(key)), None)

    def text(self, key: str) -> str:
        return ", ".join(self.strings(key))

    def strings(self, key: str) -> list[str]:
        value = self.get(key)
        items = value if isinstance(value, list) else [value]
        # YAML's escapes can spell characters that the file itself does not hold.
        texts = (without_invisible(item).strip() for item in items if isinstance(item, str))
        return list(filter(None, texts))

    def flag(self, key: str) -> bool | None:
        word = self.text(key).partition("#")[0].strip().lower()
        return {"true": True, "yes": True, "false": False, "no": False}.get(word)

    def others(self, *known: str) -> list[str]:
        """Return the keys that have a value and are not among `known`."""
        folded = set(map(fold, known))
        return [key for key, value in self.values.items() if value and fold(key) not in folded]


def read_frontmatter(lines: Sequence[str], *, verbatim: bool = False) -> Frontmatter:
    """Parse the frontmatter. With `verbatim`, for tools without YAML, `#` and `\\` are text."""
    first = _block(lines, verbatim)
    # Cursor puts a block of its own above one that it cannot read.
    with suppress(ElfError):
        second = _block(lines[first.end :], verbatim)
        if second.values.keys() & first.values.keys():
            given = {key: value for key, value in first.values.items() if value}
            return Frontmatter(second.values | given, first.end + second.end)
    return first


def _block(lines: Sequence[str], verbatim: bool) -> Frontmatter:
    filled = (index for index, line in enumerate(lines) if not _NO_TEXT.fullmatch(line))
    start, second = next(filled, None), next(filled, None)
    if start is None or second is None or not _EDGE.fullmatch(lines[start]):
        return Frontmatter()
    end = next((i for i in range(start + 1, len(lines)) if _EDGE.fullmatch(lines[i])), None)
    block = lines[start + 1 : end]
    first = next((line.strip() for line in block if line.strip()[:1] not in "#"), "")
    is_keyed = _KEY.match(first) or any(map(_USUAL_KEY.match, block))
    if not is_keyed and any(line.strip() for line in block):
        return Frontmatter()  # a ruler above ordinary text
    if end is None:
        raise ElfError(
            f"the frontmatter that opens on line {start + 1} never closes. Is the file truncated?"
        )
    return Frontmatter((not verbatim and _as_yaml(block)) or _by_line(block), end + 1)


def _as_yaml(block: Sequence[str]) -> dict[str, Any] | None:
    document = read_yaml("\n".join(block).encode(), "")
    values = document.data
    if document.problems or not isinstance(values, dict):
        return None
    # `globs: {src,lib}` is valid YAML, with another meaning.
    return None if any(re.match(r"\w+:\s*[{!&]", line) for line in block) else values


def _by_line(block: Sequence[str]) -> dict[str, Any]:
    groups: list[tuple[str, str, list[str]]] = []
    margin = min((len(line) - len(line.lstrip()) for line in block if line.strip()), default=0)
    for line in block:
        if found := _KEY.fullmatch(line[margin:].rstrip()):
            groups.append((found[1], found[2], []))
        elif groups and line.strip()[:1] not in "#":
            groups[-1][2].append(line.strip())
    return {key: _value(first, more) for key, first, more in groups}


def _value(first: str, more: list[str]) -> Any:
    if first[:1] in "#" and more and more[0].startswith("-"):
        return _items(more)
    lines = more if not first or _BLOCK_SCALAR.fullmatch(first) else [first, *more]
    return "" if lines in (["null"], ["~"]) else unquote("\n".join(lines))


def _items(lines: list[str]) -> list[Any]:
    items: list[Any] = []
    for line in lines:
        text = line.removeprefix("-").strip()
        pair = _KEY.fullmatch(text) if ": " in text else None
        if line.startswith("-"):
            items.append({pair[1]: unquote(pair[2])} if pair else unquote(text))
        elif pair and isinstance(items[-1], dict):
            items[-1][pair[1]] = unquote(pair[2])
    return items


def unquote(text: str) -> str:
    found = _QUOTED.fullmatch(text)
    return found[2] if found else text
