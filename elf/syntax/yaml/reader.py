"""Read a YAML file as people save it. Nothing here raises on bad input."""

import errno
import re
import stat
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.error import StreamMark, YAMLError
from ruamel.yaml.events import Event, ScalarEvent

from elf.model.errors import Problem
from elf.syntax.encoding import decode
from elf.syntax.yaml.builder import Builder, LimitError
from elf.syntax.yaml.document import Document
from elf.syntax.yaml.syntax import conflicts, syntax_problem

try:
    from ruamel.yaml.cyaml import CParser  # type: ignore[attr-defined]
except ImportError:  # it has no wheel for every Python and platform
    CParser = None

MAX_FILE_BYTES = 5_000_000
_MAX_RETRIED_CHARS = 100_000  # the pure parser is slow
_MAX_SALVAGED_CHARS = 1_000_000
_MAX_SALVAGED_ITEMS = 10_000
_PARSE_ERRORS = (YAMLError, AssertionError, ValueError, OverflowError)
_TAB_ONLY_LINE = re.compile(r"^ *\t[ \t]*$", re.M)
_FIRST_CONTENT = re.compile(r"^( *)(?!#|---|%|<<<)(\S)", re.M)


def read_file(path: Path) -> bytes:
    """Read a regular file, up to one byte past the size limit."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):  # a pipe or a device would never end
        raise OSError(errno.EINVAL, "it is not a regular file", str(path))
    with path.open("rb") as file:
        return file.read(min(status.st_size, MAX_FILE_BYTES) + 1)


def read_yaml(data: bytes, file: str) -> Document:
    """Parse a file. Several documents in one file become one list."""
    if len(data) > MAX_FILE_BYTES:
        message = f"The file is larger than the limit of {MAX_FILE_BYTES // 10**6} MB."
        return Document.unreadable(Problem(file, 1, "too-large", message, "Split it."))
    text = decode(data)
    if "\t" in text:
        text = _TAB_ONLY_LINE.sub("", text)
    try:
        unmerged = conflicts(text)
        whole = _conflict_error(file, unmerged[0]) if unmerged else _read(text, file, 1)
        if whole.content is None and whole.own_problems:
            return _read_items(text, file, unmerged) or whole
    except LimitError as limit:
        return Document.unreadable(limit.problem)
    return whole


def _read(text: str, file: str, first_line: int) -> Document:
    try:
        documents = Builder(_events(text, pure=CParser is None), text, file, first_line).documents()
    except _PARSE_ERRORS as error:
        documents = _read_as_yaml_1_2(text, file, first_line)
        if not documents:
            return Document.unreadable(syntax_problem(error, text, file, first_line))
    documents = [each for each in documents if each.content != "" or each.own_problems]
    if len(documents) > 1:
        return _joined(file, documents)
    return documents[0] if documents else Document(file, first_line)


def _read_as_yaml_1_2(text: str, file: str, first_line: int) -> list[Document]:
    """Parse in pure Python. The C parser knows only YAML 1.1, and rejects `[a:b]` and `[why?]`."""
    if CParser is None or len(text) > _MAX_RETRIED_CHARS:
        return []
    try:
        return Builder(_events(text, pure=True), text, file, first_line).documents()
    except _PARSE_ERRORS:
        return []


def _events(text: str, *, pure: bool) -> Iterator[Event]:
    return _pure_events(text) if pure else iter(CParser(text).get_event, None)


def _pure_events(text: str) -> Iterator[Event]:
    """Parse in Python, and place an empty value after its key's colon, as the C parser does."""
    previous = None
    for event in YAML(typ="safe", pure=True).parse(text):
        if isinstance(previous, ScalarEvent) and isinstance(event, ScalarEvent) and not event.value:
            end = previous.end_mark
            if not event.style and text.startswith(":", end.index):
                mark = StreamMark(end.name, end.index + 1, end.line, end.column + 1)
                event.start_mark = event.end_mark = mark
        yield (previous := event)


def _read_items(text: str, file: str, unmerged: list[range]) -> Document | None:
    """Read the items of a broken list one by one, so that a slip costs only its own entry."""
    first = _FIRST_CONTENT.search(text)
    item = f"|{first[1]}-" if first and first[2] == "-" else ""
    opening = re.compile(rf"(?:---{item})(?:\s|$)")
    lines = text.split("\n")
    starts = [0, *(index for index, line in enumerate(lines) if index and opening.match(line))]
    if not 1 < len(starts) <= _MAX_SALVAGED_ITEMS or len(text) > _MAX_SALVAGED_CHARS:
        return None
    conflict_at = {line: conflict for conflict in unmerged for line in conflict}
    pieces = []
    for start, end in pairwise([*starts, len(lines)]):
        conflict = next(filter(None, map(conflict_at.get, range(start + 1, end + 1))), None)
        part = "\n".join(lines[start:end]) + "\n"
        piece = _conflict_error(file, conflict) if conflict else _read(part, file, start + 1)
        if piece.content is not None:
            pieces.append(piece)
        elif piece.own_problems:
            pieces.append(replace(piece, line=start + 1))
    if len(pieces) == 1:
        return pieces[0]
    return _joined(file, pieces)


def _joined(file: str, documents: list[Document]) -> Document:
    return Document(file, 1, [item for each in documents for item in each.items])


def _conflict_error(file: str, lines: range) -> Document:
    message = "The file has git's merge conflict markers in it."
    advice = "Resolve the conflict, and delete the <<<<<<<, ======= and >>>>>>> lines."
    return Document.unreadable(Problem(file, lines.start, "merge-conflict", message, advice))
