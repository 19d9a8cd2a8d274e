"""Change a person's YAML file and leave the rest of it as it was saved."""

import io
from collections.abc import Iterator

from ruamel.yaml.error import YAMLError

from elf.syntax.encoding import SavedText, decode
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
    items = read_yaml(data, "").content
    assert isinstance(items, list)
    saved = SavedText.of(data)
    lines = saved.lines
    start = _opening_line(lines, items[index].line - 1)
    end = _opening_line(lines, items[index + 1].line - 1) if index + 1 < len(items) else len(lines)
    while end > start + 1 and _follows_item(lines[end - 1], lines[start]):
        end -= 1
    if not "".join(lines[start - 1 : start] + lines[end : end + 1]).strip():
        end += 1  # one blank line between the neighbours is enough
    yield saved.encode("".join(lines[:start] + lines[end:]))
    if rewritten := _rewritten_without(decode(data), index):
        yield saved_like(data, rewritten)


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
