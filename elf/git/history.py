"""List the commits that changed a file."""

import re
from dataclasses import dataclass
from pathlib import Path

from elf.git.process import NO_NETWORK, run_git
from elf.git.repository import reading
from elf.git.trees import Blob, Versions, stored_blob

_FIELDS = "%x00%H%x00%aN%x00%aE%x00%aI%x00%B"


@dataclass(frozen=True)
class FileRevision:
    commit: str
    author: str
    email: str
    date: str  # ISO 8601
    message: str
    old_path: str
    path: str
    versions: Versions


def file_history(top: Path, revision: str, path: str) -> list[FileRevision]:
    """Return a file's changes, newest first. This runs git: libgit2 cannot follow a rename."""
    options = ("-z", "--raw", "--no-abbrev", "--follow", "-M80%", "--root", "--no-show-signature")
    arguments = ("log", *options, "--encoding=UTF-8", f"--format={_FIELDS}", revision, "--", path)
    output = run_git(top, *arguments, env=NO_NETWORK, timeout=120)
    fields, changes = iter(output.decode(errors="replace").split("\0")), []
    with reading(top) as repository:

        def blob(id: str) -> Blob | None:
            return stored_blob(repository, id, path) if id.strip("0") else None

        for field in fields:
            if re.fullmatch(r"[0-9a-f]{40}", field):
                commit, author, email, date, message = field, *(next(fields) for _ in range(4))
            elif field.lstrip().startswith(":"):
                *_, old, new, status = field.split()
                old_path = next(fields)
                # Small entries look alike, so git often takes a new one for a copy of another.
                is_copy = status[0] == "C"
                new_path = next(fields) if status[0] in "RC" else old_path
                versions = Versions(None if is_copy else blob(old), blob(new))
                header = commit, author, email, date, message.strip()
                changes.append(FileRevision(*header, old_path, new_path, versions))
                if is_copy:
                    break
    return changes


def shallow_boundary(top: Path) -> frozenset[str]:
    """Return the commits at which a shallow clone's history ends."""
    location = run_git(top, "rev-parse", "--git-path", "shallow").decode().strip()
    try:
        return frozenset((top / location).read_text(encoding="ascii").split())
    except FileNotFoundError:
        return frozenset()
