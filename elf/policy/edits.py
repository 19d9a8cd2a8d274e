"""Replace spans of a command line, and keep the text between them as it is."""

from collections.abc import Iterable
from typing import NamedTuple

from elf.model.entries import Entry, Rewrite


class SpanEdit(NamedTuple):
    start: int
    end: int
    text: str
    entry: Entry[Rewrite]


def apply_edits(line: str, edits: Iterable[SpanEdit]) -> str:
    pieces, at = [], 0
    for edit in sorted(edits, key=lambda edit: edit.start):
        if edit.start >= at:  # a message may be mapped as a word of the command too
            pieces += [line[at : edit.start], edit.text]
            at = edit.end
    return "".join([*pieces, line[at:]])
