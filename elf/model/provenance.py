"""Write and read the comment in which an imported entry names its source."""

import re

# It stays with the file, so it is there on any branch and in any repository that ELF reads.
_COMMENT = re.compile(rb"^# Imported from (.+), (?:line|row)s? \d", re.M)
_HEAD_BYTES = 2000


def source_comment(source: str, where: str) -> str:
    return f"Imported from {source}, {where}."


def source_named_in(data: bytes) -> str:
    """Return the source that an entry file names, or "" if it was not imported."""
    found = _COMMENT.search(data, 0, _HEAD_BYTES)
    return found[1].decode(errors="replace") if found else ""
