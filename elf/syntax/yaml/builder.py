"""Build a document from parse events. A loader would guess types, lose lines and know no limits."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from ruamel.yaml import events

from elf.model.errors import Problem
from elf.syntax.yaml.document import Document, fold
from elf.syntax.yaml.scalars import ODD_SPACE, QUOTE_IT, odd_space, read_scalar
from elf.syntax.yaml.syntax import UNQUOTED_STAR

MAX_DEPTH = 32
MAX_VALUES = 250_000
MAX_ALIASED_CHARS = 1_000_000

_NULLS = {"", "~", "null", "Null", "NULL"}
_STANDARD_TAG = "tag:yaml.org,2002:"
_HARMLESS_TAGS = {_STANDARD_TAG + name for name in ("str", "int", "float", "bool", "seq", "map")}


class LimitError(Exception):
    def __init__(self, problem: Problem) -> None:
        self.problem = problem


@dataclass
class _Anchor:
    part: Document
    chars: int  # with its own aliases expanded
    height: int
    used: bool = False


class Builder:
    """Builds documents from one stream of parse events."""

    def __init__(self, stream: Iterable[Any], text: str, file: str, first_line: int) -> None:
        self._events = iter(stream)
        self._text, self._file, self._first_line = text, file, first_line
        self._anchors: dict[str, _Anchor] = {}
        self._values = self._chars = self._aliased_chars = 0

    def documents(self) -> list[Document]:
        found = [
            self._part(next(self._events), depth=0)
            for event in self._events
            if isinstance(event, events.DocumentStartEvent)
        ]
        for name, anchor in self._anchors.items():
            if not anchor.used and isinstance(anchor.part.content, str):
                message = f"An unquoted `&` starts an anchor in YAML, so `&{name}` is left out."
                anchor.part.report("unquoted-symbol", message, QUOTE_IT, "warning")
        return found

    def _part(self, event: Any, depth: int, key: str = "", key_column: int = 0) -> Document:
        part = Document(self._file, self._first_line + event.start_mark.line)
        chars_before = self._chars
        self._count(part, depth, 1)
        if isinstance(event, events.AliasEvent):
            return self._alias(part, event.anchor, depth)
        if isinstance(event, events.ScalarEvent):
            self._chars += len(event.value)
            read_scalar(part, event, self._text, key, key_column)
        elif isinstance(event, events.SequenceStartEvent):
            self._fill_list(part, depth + 1, key)
        else:
            self._fill_mapping(part, depth + 1)
        if event.tag and event.tag not in _HARMLESS_TAGS:
            tag = event.tag.replace(_STANDARD_TAG, "!!")
            message = f"An unquoted `!` starts a tag in YAML, and ELF has no tag `{tag[:60]}`."
            part.report("tag", message, QUOTE_IT)
        if event.anchor:
            self._anchors[event.anchor] = _Anchor(part, self._chars - chars_before, _height(part))
        return part

    def _count(self, part: Document, depth: int, chars: int) -> None:
        self._values += 1
        self._chars += chars
        if depth > MAX_DEPTH:
            message = f"The YAML is nested more than {MAX_DEPTH} levels deep, which is the limit."
            raise LimitError(part.problem("too-deep", message, "Flatten it."))
        if self._values > MAX_VALUES:
            message = f"The file has more than {MAX_VALUES:,} values, which is the limit."
            raise LimitError(part.problem("too-large", message, "Split it."))

    def _alias(self, part: Document, name: str, depth: int) -> Document:
        anchor = self._anchors.get(name)
        if anchor is None:
            part.report(*UNQUOTED_STAR)
            return part
        anchor.used = True
        self._count(part, depth + anchor.height, anchor.chars)
        self._aliased_chars += anchor.chars
        if self._aliased_chars > MAX_ALIASED_CHARS:
            message = f"Aliases expand to more than the limit of {MAX_ALIASED_CHARS:,} characters."
            raise LimitError(part.problem("too-many-aliases", message, "Use fewer aliases."))
        return replace(anchor.part, line=part.line)

    def _fill_list(self, part: Document, depth: int, key: str) -> None:
        part.content = items = []
        while not isinstance(event := next(self._events), events.SequenceEndEvent):
            items.append(self._part(event, depth, key, event.start_mark.column - 1))

    def _fill_mapping(self, part: Document, depth: int) -> None:
        values: dict[str, Document] = {}
        lines: dict[str, int] = {}
        while not isinstance(event := next(self._events), events.MappingEndEvent):
            key = self._part(event, depth)
            name = key.content if isinstance(key.content, str) else ""
            value_event = next(self._events)
            value = self._part(value_event, depth, fold(name), event.start_mark.column)
            value.line = key.line
            if _is_null(value_event, value):
                value.content = None
            _check_key(key, lines)
            part.own_problems += key.own_problems
            values[name] = value
        part.content = _with_merges(values) if "<<" in values else values


def _is_null(event: Any, value: Document) -> bool:
    is_plain = isinstance(event, events.ScalarEvent) and not event.style and not event.tag
    return is_plain and value.content in _NULLS


def _check_key(key: Document, lines: dict[str, int]) -> None:
    name = key.content
    if not isinstance(name, str):
        key.report("unquoted-symbol", "An unquoted `{` starts a mapping in YAML.", QUOTE_IT)
    elif space := ODD_SPACE.match(name.removeprefix("-")):
        key.report(*odd_space(space[0]))
    elif fold(name) in lines:
        message = f"Duplicate key `{name[:60]}`: it is already on line {lines[fold(name)]}."
        advice = "Keep one. Several entries in a file form a list, each starting with `- id:`."
        key.report("duplicate-key", message, advice)
    else:
        lines[fold(name)] = key.line


def _with_merges(values: dict[str, Document]) -> dict[str, Document]:
    """Apply `<<: *defaults`. Keys of the mapping itself win, then earlier sources."""
    result = {fold(key): (key, value) for key, value in values.items() if key != "<<"}
    for source in values["<<"].items:
        if not isinstance(source.content, dict) or source.own_problems:
            return values  # so that `<<` is reported
        for key, value in source.content.items():
            result.setdefault(fold(key), (key, value))
    return dict(result.values())


def _height(part: Document) -> int:
    if isinstance(part.content, dict | list):
        inside = part.content.values() if isinstance(part.content, dict) else part.content
        return 1 + max(map(_height, inside), default=0)
    return 0
