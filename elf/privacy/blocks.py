"""Find secrets of any length between an opening and a closing mark, in lower-case text."""

import re
from collections.abc import Iterator

from elf.privacy.spans import Secret

_TAG = r"<(/?)private(?:\s[^<>\n]{0,80})?>"
_KEY_EDGE = r"---- ?(begin|end) [a-z0-9 ]{0,30}private key(?: block)? ?-{4,5}"
# What follows the first line of a key that was cut off: its headers, then lines of base64.
_KEY_BODY = (
    r"(?:(?:\s|\\+[nr]|[\"',>+|])*+(?:\d{1,6}[:|\s]\s*+)?"
    r"(?:(?:proc-type|dek-info|version|comment):[^\n\\]*+"
    r"|[a-z0-9+/=]{16,}+|[a-z0-9+/=]++(?=[\r\n\\\"']|$)))*+"
)
_KEY_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789+/="
_LONGEST_KEY = 16_000


def find(folded: str) -> Iterator[Secret]:
    if "private" in folded:
        yield from private_text(folded)
        yield from _private_keys(folded)


def private_text(folded: str) -> Iterator[Secret]:
    """Yield each `<private>` span. Tags may nest, and an unclosed one hides all the rest."""
    depth = start = 0
    for tag in re.finditer(_TAG, folded):
        if not tag[1]:
            start = start if depth else tag.start()
            depth += 1
        elif depth:
            depth -= 1
            if not depth:
                yield Secret("private text", start, tag.end())
    if depth:
        yield Secret("private text", start, len(folded))


def _private_keys(folded: str) -> Iterator[Secret]:
    edges = list(re.finditer(_KEY_EDGE, folded))
    done = 0
    for edge, following in zip(edges, [*edges[1:], None], strict=False):
        if edge.start() < done:
            continue
        start = edge.start()
        if folded.endswith("-", 0, start):  # the pattern needs four dashes, and PEM has five
            start -= 1
        if edge[1] == "end":  # `tail` has cut the beginning off
            body = _body_start(folded, done, start)
            done = edge.end()
            if body < start:
                yield Secret("private key", body, done)
        elif following and following[1] == "end" and following.end() - start < _LONGEST_KEY:
            done = following.end()
            yield Secret("private key", start, done)
        elif (rest := re.compile(_KEY_BODY).match(folded, edge.end())) and rest[0]:
            done = rest.end()
            yield Secret("private key", start, done)


def _body_start(folded: str, earliest: int, end: int) -> int:
    for line in reversed(folded[earliest:end].splitlines(keepends=True)):
        if line.strip().strip(_KEY_CHARACTERS):
            break
        end -= len(line)
    return end
