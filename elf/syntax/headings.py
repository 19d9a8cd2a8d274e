"""Separate a piece of a Markdown document from the headings above it, without a parser."""

from collections.abc import Iterable, Iterator
from itertools import takewhile
from operator import eq

from elf.model.regex import lazy_regex

_HEADING = lazy_regex(r"(#{1,6}[ \t][^\n]*|[^\n]+\n(?:=+|-{3,})[ \t]*)\n\s*?(?=[ \t]*\S)")


def split_headings(text: str) -> tuple[list[str], str]:
    """Return the headings that open `text`, and the rest. The rest is never empty."""
    headings, position = [], 0
    while found := _HEADING.match(text, position):
        headings.append(found[1].strip())
        position = found.end()
    return headings, text[position:]


def as_documents(
    pieces: Iterable[tuple[str, str]], earlier: Iterable[tuple[str, str]] = ()
) -> Iterator[str]:
    """Yield each piece's text, without the headings that the reader has already had.

    A piece is the name of its document, or "" if it stands alone, and its text. After the `earlier`
    pieces the reader needs a section's headings again, but not the document's title.
    """
    titles = {document: split_headings(text)[0][:1] for document, text in earlier}
    previous, known = "", list[str]()
    for document, text in pieces:
        headings = split_headings(text)[0] if document else []
        if document != previous:
            is_titled = len(headings) > 1 and headings[0].startswith("# ")
            known = titles.get(document, []) if is_titled else []
        yield _without_headings(text, sum(takewhile(bool, map(eq, headings, known))))
        previous, known, titles[document] = document, headings, headings[:1]


def _without_headings(text: str, count: int) -> str:
    for _ in range(count):
        text = _HEADING.sub("", text, count=1)
    return text


def under_own_heading(text: str, file_name: str) -> str:
    """Lead a piece with its own heading, in place of those that it shares with its document."""
    headings, rest = split_headings(text)
    title = "".join(headings[-1:]).partition("\n")[0].strip("# ").rstrip(":")
    return f"{title}: {rest}" if title and title.casefold() != file_name.casefold() else rest
