"""Ask git which files a checkout, a reset or a clean would touch, and put staged versions back."""

import codecs
import os
from collections.abc import Sequence
from pathlib import Path

from elf.git.process import NO_NETWORK, names, run_git
from elf.git.status import ask_git

_WOULD_REMOVE = b"Would remove "


def differences(
    folder: Path, seconds: float, commit: str, pathspecs: Sequence[str]
) -> dict[str, str]:
    """Return git's letter for each path in which the index differs from a commit.

    `A` is a path that only the index has, and `D` one that only the commit has.
    """
    options = ("--cached", "--name-status", "--no-renames", "-z", commit, "--", *pathspecs)
    fields = names(ask_git(folder, seconds, "diff-index", *options))
    return dict(zip(fields[1::2], fields[::2], strict=True))


def unwatched_files(folder: Path, seconds: float, pathspecs: Sequence[str]) -> dict[str, str]:
    """Return the staged blob of each file whose edits git has been told to overlook."""
    options = ("-v", "--stage", "--full-name", "-z", "--", *(pathspecs or [":/"]))
    lines = names(ask_git(folder, seconds, "ls-files", *options))
    flagged = (line.split("\t", 1) for line in lines if line[0] == "S" or line[0].islower())
    return {path: fields.split()[2] for fields, path in flagged}


def recurses_into_submodules(folder: Path, seconds: float) -> bool:
    question = ("config", "--type=bool", "--default=false", "submodule.recurse")
    return ask_git(folder, seconds, *question).strip() == b"true"


def cleaned(
    folder: Path, seconds: float, options: Sequence[str], pathspecs: Sequence[str]
) -> list[str]:
    """Return what `git clean` would remove, by its dry run, relative to `folder`."""
    listing = ask_git(folder, seconds, "clean", "--dry-run", *options, "--", *pathspecs)
    lines = (line for line in listing.split(b"\n") if line.startswith(_WOULD_REMOVE))
    return [os.fsdecode(_unquoted(line.removeprefix(_WOULD_REMOVE))) for line in lines]


def read_blob(top: Path, blob: str) -> bytes:
    return run_git(top, "cat-file", "blob", blob, env=NO_NETWORK)


def stage(top: Path, path: str, mode: str, content: bytes) -> None:
    """Put this content in the index, and leave the file on disk alone."""
    blob = run_git(top, "hash-object", "-w", "--no-filters", "--stdin", stdin=content)
    run_git(top, "update-index", "--add", "--cacheinfo", f"{mode},{blob.decode().strip()},{path}")


def _unquoted(name: bytes) -> bytes:
    if not name.startswith(b'"'):
        return name
    return codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
