"""Normalise the paths that hosts report: absolute, relative, or with backslashes."""

import os
import posixpath
from functools import lru_cache
from pathlib import Path

from elf.model.regex import lazy_regex

_ABSOLUTE = lazy_regex(r"/|[A-Za-z]:/")
_GIT_BASH_DRIVE = lazy_regex(r"^(?:/cygdrive)?/([A-Za-z])(?:/|$)")
_LONGEST_RESOLVED = 4096  # characters; Linux and macOS open no longer path


def is_absolute(path: str) -> bool:
    return _ABSOLUTE.match(path) is not None


def is_inside(path: Path, root: Path) -> bool:
    """Return whether `path` is in `root` once symbolic links are resolved."""
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(root))


@lru_cache(maxsize=16)
def ignores_case(root: Path) -> bool:
    """Return whether the project's disk takes names that differ only in case for the same."""
    known = next(filter(os.path.exists, (root / ".git", root / ".opencode")), root)
    respelt = known.parent / known.name.swapcase()
    return known.name != respelt.name and os.path.exists(respelt) and known.samefile(respelt)


def expanded(path: Path | str) -> Path:
    """Expand `~` to the home folder. `Path.expanduser` would raise on a name like ~$notes.md."""
    return Path(os.path.expanduser(path))


def as_text(name: str) -> str:
    """Escape a file name's bytes that are not UTF-8, so that it can be stored and shown."""
    return name if name.isascii() else name.encode(errors="backslashreplace").decode()


def absolute_path(root: Path, path: str, cwd: str = "") -> str:
    """Make `path` absolute, with forward slashes. `cwd` may be relative to `root`."""
    full = root.as_posix()
    for step in (cwd.replace("\\", "/"), path.replace("\\", "/")):
        full = step if is_absolute(step) else f"{full}/{step}"
    if root.drive:  # Git Bash writes C:/proj as /c/proj
        full = _GIT_BASH_DRIVE.sub(lambda drive: f"{drive[1].upper()}:/", full)
    return posixpath.normpath(full)


def project_path(root: Path, path: str, cwd: str = "") -> str:
    """Make `path` relative to the project root ("." for itself), or absolute if it is outside."""
    full = absolute_path(root, path, cwd)
    if inside := _below(root, full):
        return inside
    # The host may know the project through a link, as macOS does /tmp.
    if os.path.isabs(full) and "\0" not in full:
        return _below(root, _resolved(full)) or full
    return full


def link_target(root: Path, path: str) -> str:
    """Resolve the links in a result of `project_path`, and return it in the same form."""
    if is_absolute(path) or "\0" in path:
        return path
    return project_path(root, _resolved(f"{root.as_posix()}/{path}"))


def _resolved(full: str) -> str:
    """Resolve links, but only in a path's start, since the cost grows with the depth squared."""
    cut = full.rfind("/", 0, _LONGEST_RESOLVED) if len(full) > _LONGEST_RESOLVED else len(full)
    return Path(os.path.realpath(full[:cut])).as_posix() + full[cut:]


def _below(root: Path, full: str) -> str | None:
    prefix = root.as_posix().rstrip("/") + "/"
    start = f"{full}/"[: len(prefix)]
    if start == prefix or (start.lower() == prefix.lower() and (root.drive or ignores_case(root))):
        return full[len(prefix) :] or "."
    return None
