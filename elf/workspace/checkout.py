"""Read the few facts of git that a hook needs from its files, since pygit2 is slow to import."""

import re
from pathlib import Path

from elf.model.frozen import frozen
from elf.model.regex import lazy_regex

_ORIGIN_URL = lazy_regex(r'^\s*\[remote "origin"\][^\[]*?^\s*url\s*=\s*"?([^"\r\n]+)', re.M)
_REMOTE = lazy_regex(r"(?:[\w+]+://)?(?:[^/]*@)?([^/:]{2,})(?::\d+/|[:/])/*(.+)")


@frozen()
class Checkout:
    root: Path
    git_dir: Path  # this work tree's own
    common_dir: Path  # shared by all work trees

    @classmethod
    def at(cls, folder: Path) -> "Checkout | None":
        """Return the checkout whose top is exactly `folder`, or None."""
        git_dir = folder / ".git"
        if link := _read(git_dir).removeprefix("gitdir:").strip():
            git_dir = (folder / link).resolve()
        if not _read(git_dir / "HEAD"):
            return None
        return cls(folder, git_dir, (git_dir / _read(git_dir / "commondir")).resolve())

    @classmethod
    def around(cls, folder: Path) -> "Checkout | None":
        """Return the nearest checkout that contains `folder`, or None."""
        return next(filter(None, map(cls.at, (folder, *folder.parents))), None)

    def head_files(self) -> list[Path]:
        """Return files of which at least one changes whenever HEAD's commit does."""
        head = self.git_dir / "HEAD"
        is_branch, ref = _read(head).partition("ref: ")[1:]
        return [head, *(self.ref_files(ref) if is_branch else ())]

    def ref_files(self, ref: str) -> list[Path]:
        """Return files of which at least one changes whenever the full ref name `ref` moves."""
        return [self.common_dir / name for name in (ref, "packed-refs", "reftable/tables.list")]

    def origin(self) -> str | None:
        """Return the origin's address, the same for ssh and https, and without credentials."""
        found = _ORIGIN_URL.search(_read(self.common_dir / "config"))
        if not found:
            return None
        url = found[1].strip().rstrip("/").removesuffix(".git")
        if url.startswith((".", "/", "file://")) or not (remote := _REMOTE.fullmatch(url)):
            return str((self.common_dir.parent / url.removeprefix("file://")).resolve())
        return f"{remote[1].lower()}/{remote[2]}"


def _read(path: Path) -> str:
    try:
        return path.read_bytes().decode(errors="replace").strip()
    except OSError:
        return ""
