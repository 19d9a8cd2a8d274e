"""Tell the part of a text that an English model can read."""

import re

_OTHER_SCRIPTS = re.compile(r"[^\W\x00-\u024f\u1e00-\u1eff]+")


def latin_part(text: str) -> tuple[str, float]:
    """Drop other scripts, which an English model finds all alike. Also return the share left."""
    if text.isascii():
        return text, 1
    part = _OTHER_SCRIPTS.sub(" ", text)
    # In bytes, since a character that takes more of them also says more.
    return part, len(part.encode()) / len(text.encode())
