"""Change a person's YAML file and leave the rest of it as it was saved."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain

from ruamel.yaml.error import YAMLError
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from elf.syntax.encoding import SavedText, decode
from elf.syntax.yaml.document import Document, fold
from elf.syntax.yaml.reader import read_yaml
from elf.syntax.yaml.writer import emitter


def saved_like(original: bytes, text: str) -> bytes:
    """Encode `text` as `original` was saved, or as UTF-8 if that encoding cannot hold it."""
    saved = SavedText.of(original)
    text = text.replace("\n", saved.newline)
    try:
        return saved.encode(text)
    except UnicodeEncodeError:
        return text.encode()


def without_item(data: bytes, index: int) -> Iterator[bytes]:
    """Yield the file without a list item, least changed first. The caller checks each one."""
    saved = SavedText.of(data)
    lines = saved.lines
    start, end = _item_lines(lines, read_yaml(data, "").items, index)
    if not "".join(lines[start - 1 : start] + lines[end : end + 1]).strip():
        end += 1  # one blank line between the neighbours is enough
    yield saved.encode("".join(lines[:start] + lines[end:]))
    if rewritten := _rewritten_without(decode(data), index):
        yield saved_like(data, rewritten)


def with_list(data: bytes, index: int, key: str, values: Sequence[str]) -> Iterator[bytes]:
    """Yield the file with `key` of an item set to a list, least changed first.

    A file that is one mapping counts as a list of it. The caller checks each result.
    """
    saved, items = SavedText.of(data), read_yaml(data, "").items
    if items[index].get(key) is None:
        lines = saved.lines
        _, end = _item_lines(lines, items, index)
        first = lines[items[index].line - 1]
        indent = " " * (len(first) - len(first.lstrip("- ")))
        added = [f"{key}:", *(f"  - {json.dumps(each, ensure_ascii=False)}" for each in values)]
        if not lines[end - 1].endswith(("\n", "\r")):
            lines[end - 1] += saved.newline
        lines[end:end] = (f"{indent}{line}{saved.newline}" for line in added)
        with suppress(UnicodeEncodeError):
            yield saved.encode("".join(lines))
    with suppress(UnicodeEncodeError):
        yield from _with_line_replaced(SavedText.of(data), items, index, key, values)
    if rewritten := _rewritten_with(decode(data), index, key, values):
        yield saved_like(data, rewritten)


def _with_line_replaced(
    saved: SavedText, items: Sequence[Document], index: int, key: str, values: Sequence[str]
) -> Iterator[bytes]:
    """Yield the file with a list in place of the value on the key's own line."""
    lines, listed = saved.lines, json.dumps(list(values), ensure_ascii=False)
    for number in range(*_item_lines(lines, items, index)):
        if found := re.fullmatch(rf"([ -]*{key}:).*?((?:[ \t]+#.*)?\s*)", lines[number]):
            line = f"{found[1]} {listed}{found[2]}"
            yield saved.encode("".join([*lines[:number], line, *lines[number + 1 :]]))


def _item_lines(lines: list[str], items: Sequence[Document], index: int) -> tuple[int, int]:
    """Return where an item's lines start and end, without the comments that follow it."""
    start = _opening_line(lines, items[index].line - 1)
    end = _opening_line(lines, items[index + 1].line - 1) if index + 1 < len(items) else len(lines)
    while end > start + 1 and _follows_item(lines[end - 1], lines[start]):
        end -= 1
    return start, end


def _opening_line(lines: list[str], first_key: int) -> int:
    """Return an item's first line. Its dash may stand alone, above its first key."""
    return first_key - 1 if first_key and lines[first_key - 1].strip() == "-" else first_key


def _follows_item(line: str, opening: str) -> bool:
    """Return whether a line is blank, a separator, or a comment outside the item."""
    outside = len(line) - len(line.lstrip()) <= len(opening) - len(opening.lstrip())
    return not line.strip() or (outside and line.lstrip().startswith(("#", "---", "...", "]")))


def _rewritten_without(text: str, index: int) -> str:
    """Dump the list anew without an item. This suits a one-line list, or a shared anchor."""
    yaml, stream = emitter(), io.StringIO()
    yaml.indent(mapping=2, sequence=2, offset=0)
    try:
        items = yaml.load(text)
        del items[index]
        items.fa.set_block_style()
        yaml.dump(items, stream)
    except (YAMLError, LookupError, ValueError):
        return ""
    return stream.getvalue()


def _rewritten_with(text: str, index: int, key: str, values: Sequence[str]) -> str:
    """Dump the file anew with a list in an item. One that is there is extended, comments kept."""
    yaml, stream = emitter(), io.StringIO()
    try:
        documents = [each for each in yaml.load_all(text) if each is not None]
        if isinstance(documents[0], list):
            yaml.indent(mapping=2, sequence=2, offset=0)
        items = (each if isinstance(each, list) else [each] for each in documents)
        item = list(chain(*items))[index]
        key = next((each for each in item if fold(str(each)) == key), key)
        if not isinstance(item.get(key), list):
            item[key] = []
        item[key].extend(map(DoubleQuotedScalarString, values[len(item[key]) :]))
        yaml.dump_all(documents, stream)
    except (YAMLError, LookupError, ValueError):
        return ""
    return stream.getvalue()
