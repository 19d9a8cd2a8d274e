"""Decode people's files: Unicode by its byte order mark, else UTF-8, else Windows-1252."""

import logging
import re
from typing import NamedTuple

# Latin-1 takes the five bytes that Windows-1252 lacks, so the library never goes on to guess.
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]
logging.getLogger("bs4.dammit").disabled = True  # it logs an empty file as undecodable


class SavedText(NamedTuple):
    """A file's text with its own line endings, and what is needed to save it the same way."""

    text: str
    encoding: str
    mark: bytes

    @classmethod
    def of(cls, data: bytes) -> "SavedText":
        from bs4.dammit import UnicodeDammit  # slow to import, and most commands decode nothing

        found = UnicodeDammit(data, user_encodings=_ENCODINGS)
        mark = data[: len(data) - len(found.markup)]
        return cls(found.unicode_markup or "", found.original_encoding or "utf-8", mark)

    @property
    def lines(self) -> list[str]:
        return re.findall(r"[^\r\n]*(?:\r{0,2}\n|\r)|[^\r\n]+", self.text)

    @property
    def newline(self) -> str:
        return "\r\n" if "\r\n" in self.text else "\n"

    def encode(self, edited: str) -> bytes:
        """Encode with the file's encoding and mark. Raise if the encoding lacks a character."""
        return self.mark + edited.encode(self.encoding)


def decode(data: bytes) -> str:
    """Return the text of a file, with LF line endings and no byte order mark."""
    text = re.sub(r"\r{0,2}\n|\r", "\n", SavedText.of(data).text)
    # Joining files leaves marks at the start of later lines, and DOS tools end on Ctrl-Z.
    return text.lstrip("\ufeff").replace("\n\ufeff", "\n").rstrip("\x1a")


def decode_argument(text: str) -> str:
    """Decode the bytes in a command-line argument that the locale left as surrogates."""
    return re.sub("[\udc80-\udcff]+", lambda s: decode(s[0].encode(errors="surrogateescape")), text)


def non_unicode_line(data: bytes) -> int | None:
    """Return the line that made `decode` take the file for Windows-1252, or None."""
    if SavedText.of(data).encoding.startswith("utf"):
        return None
    lines = enumerate(data.splitlines(), 1)
    return next((n for n, line in lines if line.decode(errors="ignore").encode() != line), 1)
