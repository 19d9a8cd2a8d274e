"""Find the commits that changed the section from which an entry was imported."""

import re
from collections.abc import Iterator
from pathlib import Path

from elf.git.history import FileRevision, file_history
from elf.git.remotes import fetching
from elf.git.trees import Blob
from elf.syntax.encoding import decode
from elf.syntax.headings import split_headings

_FENCE_OR_HEADING = re.compile(r"^ *(```|~~~)[\s\S]*?^ *\1|^(?P<heading>#{1,6} .*)", re.M)


def section_changes(
    top: Path, commit: str, path: str, text: str
) -> Iterator[tuple[FileRevision, bool, bool]]:
    """Yield each change to the section, newest first, and whether it was there before and after."""
    heading = "".join(split_headings(text)[0][-1:])
    for change in file_history(top, commit, path):
        old, new = (_section(top, blob, heading) for blob in change.versions)
        if old != new:
            yield change, bool(old), bool(new)


def _section(top: Path, blob: Blob | None, heading: str) -> list[str]:
    """Return the words under `heading`, or with none, those above the first heading."""
    document = decode(fetching(top, blob).read()) if blob else ""
    if not heading.startswith("#") and heading:  # underlined, so its end is not found here
        return document.partition(heading)[2].split()
    found = [each for each in _FENCE_OR_HEADING.finditer(document) if each["heading"]]
    starts = [("", 0), *((each[0].strip(), each.end()) for each in found)]
    ends = [*(each.start() for each in found), len(document)]
    own = zip(starts, ends, strict=True)
    return " ".join(document[at:end] for (title, at), end in own if title == heading).split()
