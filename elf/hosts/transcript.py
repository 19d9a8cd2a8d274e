"""Search a host's record of the session, a file of JSON lines, for what its hooks leave out."""

import json
import mmap
import os
from collections.abc import Iterator
from contextlib import suppress

from elf.hosts.base import Json


class Transcript:
    """The file at the payload's `transcript_path`. One that cannot be read counts as empty."""

    def __init__(self, payload: Json) -> None:
        self._data: mmap.mmap | bytes = b""
        path = payload.get("transcript_path")
        if isinstance(path, str) and os.path.isfile(path):
            # Mapped, since a long session's has many megabytes and the end is what matters.
            with suppress(OSError, ValueError), open(path, "rb") as file:
                self._data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    def exists(self) -> bool:
        return len(self._data) > 0

    def last(self, text: bytes) -> int:
        """Return the offset of the last occurrence of `text`, or -1."""
        return self._data.rfind(text)

    def records_with(self, text: bytes) -> Iterator[Json]:
        """Yield the records whose line has `text`, the latest first."""
        data, start = self._data, len(self._data)
        while (found := data.rfind(text, 0, start)) >= 0:
            start, end = data.rfind(b"\n", 0, found) + 1, data.find(b"\n", found)
            with suppress(ValueError):  # the host may be writing the last line
                yield json.loads(data[start : end if end >= 0 else None])


def as_json_text(text: str) -> bytes:
    """Return `text` as it stands inside a JSON string."""
    return json.dumps(text.strip(), ensure_ascii=False)[1:-1].encode()
