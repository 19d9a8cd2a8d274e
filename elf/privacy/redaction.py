"""Take secrets and `<private>` text out of whatever ELF is about to store.

Every pattern runs in linear time, and only on text that holds one of its cue words.
"""

import re
from collections.abc import Iterable, Iterator

from elf.privacy import blocks, labels, shapes
from elf.privacy.examples import is_example
from elf.privacy.spans import Secret
from elf.privacy.values import looks_random

MARKER = "[REDACTED]"
_MARGIN = 600  # read past a cut, so that a secret across it is seen together with its label


def find_secrets(text: str) -> list[Secret]:
    """Return the kind, start and end of each secret, in order and without overlaps."""
    folded = _fold(text)
    return _merged([*blocks.find(folded), *_find_inline(text, folded)])


def redact(text: str) -> str:
    return _replace(text, find_secrets(text))


def find_secrets_in_document(text: str) -> list[Secret]:
    """Return the secrets in text that was written to be read, where most values are examples."""
    folded = _fold(text)
    found = (*blocks.find(folded), *_find_inline(text, folded))
    return _merged(each for each in found if not is_example(text, each))


def redact_document(text: str) -> str:
    return _replace(text, find_secrets_in_document(text))


def without_echoes(text: str, of: str) -> str:
    """Redact a command's secrets from `text`, since output may repeat them with no label."""
    for secret in find_secrets(of):
        if looks_random(value := of[secret.start : secret.end]):
            text = text.replace(value, MARKER)
    return text


def find_private(text: str) -> list[Secret]:
    """Return each span of `text` in `<private>` tags."""
    return list(blocks.private_text(_fold(text)))


def is_wholly_private(text: str) -> bool:
    """Return whether nothing is left of `text` outside its `<private>` tags."""
    hidden = find_private(text)
    return bool(hidden) and not _replace(text, hidden, marker="").strip()


def redacted_excerpt(text: str, head: int, tail: int = 0) -> str:
    """Return about `head` characters of the start and `tail` of the end, redacted before the cut.

    The middle of a huge text is searched only for blocks, which may begin anywhere.
    """
    text = _replace(text, _merged(blocks.find(_fold(text))))
    if len(text) <= head + tail:
        return _redacted_part(text, 0, len(text))
    start, end = _redacted_part(text, 0, head), _redacted_part(text, len(text) - tail, len(text))
    if tail and not text[-tail - 1].isspace():
        end = re.sub(r"^\S+", "", end)  # of a word so long that its label may be out of sight
    return f"{start}…\n{end}" if tail else f"{start}…"


def _redacted_part(text: str, start: int, end: int) -> str:
    if start >= end:
        return ""
    lead = min(start, _MARGIN)
    window, size = text[start - lead : end + _MARGIN], end - start
    inside = [
        Secret(found.kind, max(found.start - lead, 0), min(found.end - lead, size))
        for found in _merged(_find_inline(window, _fold(window)))
        if found.end > lead and found.start < lead + size
    ]
    return _replace(text[start:end], inside)


def _find_inline(text: str, folded: str) -> Iterator[Secret]:
    yield from shapes.find(text, folded)
    yield from labels.find(text, folded)


def _fold(text: str) -> str:
    """Lower the case and keep every position, which `str.lower` does not promise."""
    return text.encode("ascii", "replace").lower().decode("ascii")


def _merged(secrets: Iterable[Secret]) -> list[Secret]:
    merged: list[Secret] = []
    for secret in sorted(secrets, key=lambda found: found.start):
        if merged and secret.start <= merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(secret.end, merged[-1].end))
        else:
            merged.append(secret)
    return merged


def _replace(text: str, secrets: Iterable[Secret], marker: str = MARKER) -> str:
    kept, position = [], 0
    for secret in secrets:
        kept.append(text[position : secret.start])
        position = secret.end
    return marker.join([*kept, text[position:]])
