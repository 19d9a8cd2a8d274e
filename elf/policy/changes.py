"""A file before and after a write, and the lines that the write adds or removes."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from elf.model.decisions import Line
from elf.model.events import FileEdit
from elf.model.frozen import frozen
from elf.policy import regexes
from elf.policy.state import MAX_FILE_BYTES

_BINARY_SNIFF = 8000  # git takes a file for binary if it has a null byte this early


class BeforeAndAfter(NamedTuple):
    before: bytes  # b"" for a new file
    after: bytes  # b"" for a deleted one
    is_whole: bool = True  # False where only an edit's own text is known, and no line numbers


@frozen()
class FileChange:
    """A change to one file. `load` is called at most once, and only if a guard needs the text."""

    path: str  # from the project root
    load: Callable[[], BeforeAndAfter]
    moved_from: str = ""  # for a rename, the path that had the content `before`

    @cached_property
    def _loaded(self) -> BeforeAndAfter:
        return self.load()

    @cached_property
    def is_binary(self) -> bool:
        return any(b"\0" in data[:_BINARY_SNIFF] for data in self._loaded[:2])

    @cached_property
    def is_oversized(self) -> bool:
        return any(len(data) > MAX_FILE_BYTES for data in self._loaded[:2])

    @cached_property
    def contents(self) -> BeforeAndAfter:
        """Both sides, with LF line endings and no byte order mark."""
        before, after, is_whole = self._loaded
        return BeforeAndAfter(_normalised(before), _normalised(after), is_whole)


def edited(before: bytes, edits: Iterable[FileEdit]) -> BeforeAndAfter:
    """Apply the edits to a file. Of one that does not apply, compare the old and the new text."""
    if len(before) > MAX_FILE_BYTES:
        return BeforeAndAfter(before, before)
    before = after = _normalised(before)
    is_whole = True
    for edit in edits:
        old, new = (_normalised(regexes.encode(text)) for text in (edit.old, edit.new))
        if edit.content is not None:
            after = regexes.encode(edit.content)
        elif not old:
            after += new
        elif not edit.all and (at := (b"\n" + after).find(b"\n" + old)) >= 0:
            # A patch's hunk starts a line, though its text may occur earlier within another.
            after = after[:at] + new + after[at + len(old) :]
        elif old in after:
            # One replacement past the limit shows that the result is too large.
            most = MAX_FILE_BYTES // max(len(new), 1) + 1
            after = after.replace(old, new, most if edit.all else 1)
        else:
            before, after, is_whole = before + b"\n" + old, after + b"\n" + new, False
    return BeforeAndAfter(before, after, is_whole)


def surplus(
    patterns: Sequence[str], contents: BeforeAndAfter, *, removed: bool
) -> tuple[Line, ...]:
    """Return the lines with a match that occurs more often after the write, or before it."""
    before, after, is_whole = contents
    more, fewer = (before, after) if removed else (after, before)
    starts = {start for pattern in patterns for start in _surplus_starts(pattern, more, fewer)}
    lines: dict[int, Line] = {}
    number, counted = 1, 0
    for start in sorted(starts):
        number, counted = number + more.count(b"\n", counted, start), start
        if number not in lines:
            text = _line_at(more, start).decode(errors="replace").strip()
            lines[number] = Line(number if is_whole else 0, text, removed)
    return tuple(lines.values())


def _surplus_starts(pattern: str, more: bytes, fewer: bytes) -> Iterator[int]:
    """Yield where the surplus matches start, without those on lines that both sides have."""
    ours, theirs = _matches(pattern, more), _matches(pattern, fewer)
    for text, starts in ours.items():
        others = theirs.get(text, ())
        if len(starts) > len(others):
            kept = Counter(_squeezed(_line_at(fewer, start)) for start in others)
            for start in starts:
                kept[line := _squeezed(_line_at(more, start))] -= 1
                if kept[line] < 0:
                    yield start


def _matches(pattern: str, data: bytes) -> dict[bytes, list[int]]:
    """Map each matched text, with its whitespace dropped, to the offsets at which it starts."""
    found: dict[bytes, list[int]] = {}
    for start, end in regexes.spans(regexes.by_line(pattern), data):
        text = data[start:end]
        # `^\s*` may begin on a blank line above.
        indent = len(text) - len(text.lstrip()) if text.strip() else 0
        found.setdefault(_squeezed(text), []).append(start + indent)
    return found


def _line_at(data: bytes, offset: int, reach: int = 1000) -> bytes:
    """Return the line around an offset, or `reach` bytes each way of a minified one."""
    head = data[max(0, offset - reach) : offset].rpartition(b"\n")[2]
    return head + data[offset : offset + reach].partition(b"\n")[0]


def _squeezed(text: bytes) -> bytes:
    return b"".join(text.split())


def _normalised(data: bytes) -> bytes:
    data = data.removeprefix(b"\xef\xbb\xbf")
    return data.replace(b"\r\n", b"\n") if b"\r" in data else data  # one byte is found far faster
