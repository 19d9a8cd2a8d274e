"""Bytes to text, however the file was saved."""

import codecs
import re

# UTF-32 first: its little-endian mark begins with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_STRAY_RUN = re.compile(f"{_STRAY_BYTE.pattern}+")
_NON_ASCII_RUN = re.compile(r"[^\x00-\x7f]{4,}")


def encoding_of(data: bytes) -> str:
    """The Unicode encoding of `data`. A byte order mark decodes as a character."""
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows in the zero byte of each ASCII character.
    even, odd = data[0:200:2].count(0), data[1:200:2].count(0)
    if abs(even - odd) > 3 and len(data) % 2 == 0:
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8"


def decode_exactly(data: bytes) -> str:
    """The text with its mark and line endings. Bytes that are not UTF-8 become surrogates."""
    encoding = encoding_of(data)
    return data.decode(encoding, "surrogateescape" if encoding == "utf-8" else "replace")


def encode_exactly(text: str, original: bytes) -> bytes:
    """Undo `decode_exactly(original)`, for text that has been edited since."""
    return text.encode(encoding_of(original), "surrogateescape")


def decode(data: bytes) -> str:
    """The text, with LF line endings. Bytes that are not UTF-8 are read as Windows-1252."""
    text = _STRAY_BYTE.sub(_from_cp1252, decode_exactly(data))
    text = re.sub(r"\r{0,2}\n|\r", "\n", text) if "\r" in text else text
    # Joining files leaves marks at the start of later lines, and DOS tools end on Ctrl-Z.
    return text.lstrip("\ufeff").replace("\n\ufeff", "\n").rstrip("\x1a")


def mended(text: str) -> str:
    """Text from a command line whose locale could not decode all of it."""
    return _STRAY_RUN.sub(lambda run: decode(run[0].encode(errors="surrogateescape")), text)


def undecodable_line(data: bytes) -> int | None:
    """The first line in a legacy encoding such as GBK, which Windows-1252 would garble."""
    if data.isascii():
        return None
    text = decode_exactly(data)
    for run in _NON_ASCII_RUN.finditer(text):
        if _STRAY_BYTE.search(run[0]):
            return text.count("\n", 0, run.start()) + 1
    return None


def _from_cp1252(stray: re.Match[str]) -> str:
    return stray[0].encode(errors="surrogateescape").decode("cp1252", "replace")
