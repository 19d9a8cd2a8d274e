"""Find what git ignores, and which line of which ignore file says so."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from elf.git.process import GitError, names, run_git


class IgnoreRule(NamedTuple):
    file: Path
    line: int
    pattern: str


def ignore_rules(top: Path, paths: Iterable[Path]) -> dict[Path, IgnoreRule]:
    """Map each ignored one of `paths` to its rule. They need not exist, and may be tracked."""
    asked = b"".join(os.fsencode(path.relative_to(top).as_posix()) + b"\0" for path in paths)
    arguments = ("check-ignore", "--verbose", "--no-index", "--stdin", "-z")
    try:
        output = run_git(top, *arguments, stdin=asked, env={"GIT_LITERAL_PATHSPECS": "0"})
    except GitError:  # also its way of saying that none is
        return {}
    fields = iter(names(output))
    return {
        top / name: IgnoreRule(top / file, int(line), pattern)
        for file, line, pattern, name in zip(fields, fields, fields, fields, strict=False)
        if not pattern.startswith("!")
    }


def ignored_paths(folder: Path) -> frozenset[Path]:
    """Return the untracked, ignored paths below `folder`. A folder stands for its contents."""
    listing = run_git(
        folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
    )
    return frozenset(folder / name for name in names(listing))
