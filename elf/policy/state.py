"""The facts that conditions ask for beyond the call itself: files, the branch and past runs."""

import sys
from collections.abc import Collection
from pathlib import Path
from typing import Literal, NamedTuple

MAX_FILE_BYTES = 2_000_000  # a larger file's content is not judged


class Check(NamedTuple):
    """A command that `passed` names, and the `changed` globs on whose files it must pass."""

    command: str
    globs: tuple[str, ...]
    root: Path  # where the globs start: in a monorepo, perhaps an enclosing project


class Run(NamedTuple):
    """How one run of a check ended. An uncounted run proves nothing, and so undoes no pass."""

    outcome: Literal["passed", "failed", "uncounted"]
    reason: str = ""  # unless it passed: sentences on why, and on how to make a run count


class State:
    """Answers as for a folder outside git. Sessions and examples each have a subclass.

    It is asked only once the other keys of a `when` hold, but perhaps repeatedly. Paths and
    folders are from the project root, or absolute if they lie outside it.
    """

    def seen_from(self, root: Path) -> "State":
        """Return the state for another project of the monorepo, with paths from its `root`."""
        return self

    def os(self) -> str:
        return {"darwin": "macos", "win32": "windows"}.get(sys.platform, "linux")

    def branch(self, directory: str) -> str | None:
        """Return the branch that is checked out there, or None if HEAD is detached."""
        return None

    def changed(self, directory: str) -> Collection[str] | None:
        """Return the files that differ from the base, or None outside the project's work tree."""
        return None

    def last_run(self, check: Check) -> Run | None:
        """Return the check's last run on the present content of its files, if there is one."""
        return None

    def is_ignored(self, path: str) -> bool:
        """Return whether git ignores the file, which need not exist."""
        return False

    def read(self, file: Path) -> bytes:
        """Return a file's content, cut just past the size limit, or b"" if there is no file."""
        try:
            if not file.is_file():  # opening a named pipe would wait for ever
                return b""
            with file.open("rb") as stream:
                return stream.read(MAX_FILE_BYTES + 1)
        except (OSError, ValueError):
            return b""
