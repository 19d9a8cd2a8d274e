"""Tell a section that was changed from one that was deleted while another was added."""

from collections.abc import Iterator, Mapping, Sequence

from elf.exchange.imported import LedgerRow, RowState
from elf.exchange.ledger import Ledger
from elf.exchange.pieces import Piece, applies_alike
from elf.syntax.headings import split_headings

_REWORDED = 0.25  # the share of words that a rewording keeps


def pair(ledger: Ledger, new: Sequence[Piece], stale: Mapping[str, LedgerRow]) -> dict[Piece, str]:
    """Map each new piece to the row that it succeeds: one with its heading, or with its text."""
    pairs: dict[Piece, str] = {}
    ranked = sorted(_candidates(ledger, new, stale), key=lambda each: each[0], reverse=True)
    for _, piece, digest in ranked:
        if piece not in pairs and digest not in pairs.values():
            pairs[piece] = digest
    return pairs


def _candidates(
    ledger: Ledger, new: Sequence[Piece], stale: Mapping[str, LedgerRow]
) -> Iterator[tuple[tuple[float, ...], Piece, str]]:
    for digest, row in stale.items():
        if not (row.state.follows or row.state in (RowState.OLDER, RowState.COPIED)):
            continue
        bodies = [entry.body for entry in ledger.entries_of(row)]
        headings = split_headings(bodies[0].text)[0] if bodies else []
        old = {word for body in bodies for word in _words(body.text)}
        for piece in new:
            is_same_text = piece.text == row.text
            if piece.source.identity != row.source or not (is_same_text or piece.key == row.key):
                continue
            words = _words(piece.whole.text)
            shared = len(old & words) / max(len(old | words), 1)
            # "The rules have moved" under the old heading must not replace the rules.
            if row.state is RowState.OLDER and shared < _REWORDED and 2 * len(words) <= len(old):
                continue
            is_in_place = split_headings(piece.whole.text)[0] == headings
            is_alike = any(applies_alike(body, piece.whole) for body in bodies)
            yield (is_in_place, is_same_text, is_alike, shared), piece, digest


def _words(text: str) -> set[str]:
    return set(split_headings(text)[1].casefold().split())
