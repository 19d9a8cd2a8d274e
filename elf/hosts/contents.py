"""Find an entry's text in a document, allowing for what import and export change."""

import re
from collections.abc import Iterator

from elf.privacy.redaction import MARKER

CONDITION = "This applies only where"  # opens an imported text whose trigger says too little

_LONG_SENTENCE = 120
_HIDDEN = r"<!--.*?-->|<private>.*?</private>"
_SENTENCE_END = r"(?<=[.!?])\s|(?<=。)"


class Contents:
    def __init__(self, document: str) -> None:
        self._text = "\n".join(["", *_sentences(document), ""])

    def contains(self, text: str, why: str = "") -> bool:
        """Return whether the document has every sentence of the entry, in order."""
        if text.startswith(CONDITION):
            text = text.partition("\n\n")[2]
        wanted, position = list(_fragments(f"{text}\nWhy: {why}" if why else text)), 0
        for fragment in wanted:
            position = self._text.find(fragment, position)
            if position < 0:
                return False
            position += len(fragment.removesuffix("\n"))
        return bool(wanted)


def _fragments(text: str) -> Iterator[str]:
    for sentence in _sentences(text):
        # A long one may have been cut. Any other must stand alone: "use npm" is also in
        # "never use npm".
        whole = sentence if len(sentence) > _LONG_SENTENCE else f"\n{sentence}\n"
        yield from whole.split(MARKER)


def _sentences(text: str) -> Iterator[str]:
    """Split text into sentences, without the indents, bullets and escapes that a copy adds."""
    if not text.isascii():
        from elf.privacy.invisible import without_invisible  # its regex is slow to compile

        text = without_invisible(text)
    for line in re.sub(_HIDDEN, "", text.replace("&lt;", "<")).splitlines():
        # A fence that was too long for one entry is closed and opened again in each.
        if not line.lstrip("- \t").startswith(("```", "~~~")):
            pieces = (piece.strip().lstrip("- ") for piece in re.split(_SENTENCE_END, line))
            yield from filter(None, pieces)
