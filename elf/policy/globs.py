"""Match and index globs, over paths in the form that `project_path` returns.

A glob starts at the project root and sees dot files. One with no slash matches at any depth, and
one that ends in a plain name or a slash also matches what that folder holds. Only a glob that
starts with `/`, `~/` or a drive can match outside the project.
"""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import accumulate, takewhile

from elf.workspace.paths import is_absolute

MAX_ALTERNATIVES = 256  # that one glob's braces may stand for
_CACHED_GLOBS = 16_384
_ANCHOR_DEPTH = 16  # folders; without a limit, the keys of a path grow with its depth squared
_WILDCARDS = frozenset("*?[]{}")


def matches(glob: str, path: str, *, ignore_case: bool = False) -> bool:
    pattern = _normal(glob)
    if ignore_case:
        pattern, path = pattern.lower(), path.lower()
    # These tests are cheap, and spare most paths the import and the compile.
    if _longest_literal(pattern) not in path or _anchor(pattern) not in anchors(path):
        return False
    if is_absolute(path) and not is_absolute(pattern):
        return False
    if not all(any(text in path for text in choice) for choice in _choices(pattern)):
        return False
    path = path.lstrip("/")
    return path == pattern.lstrip("/") or _compiled(pattern)(path)


def any_matches(patterns: Iterable[str], path: str, *, ignore_case: bool = False) -> bool:
    return any(matches(glob, path, ignore_case=ignore_case) for glob in patterns)


def names_match(patterns: Collection[str], name: str, *, ignore_case: bool = True) -> bool:
    """Match the name of a tool, an agent or a branch, in which `*` also spans a slash."""
    if name in patterns:
        return True
    if ignore_case:
        patterns, name = [glob.lower() for glob in patterns], name.lower()
    return any(
        name == glob or (not _is_plain(glob) and fnmatchcase(name, glob)) for glob in patterns
    )


def sample(glob: str) -> str:
    """Make up a path or a name that the glob matches."""
    first_choices = re.sub(r"\{([^,{}]*)[^{}]*\}", r"\1", glob)
    return re.sub(r"\*+|\?|(?<=/)$", "x", first_choices.replace("**/", ""))


def anchor(glob: str) -> str:
    """Return the glob's index key, which is among the `anchors` of every path that it matches."""
    return _anchor(_normal(glob))


@lru_cache(maxsize=256)
def anchors(path: str) -> frozenset[str]:
    parts = path.lower().strip("/").split("/")  # so that one index serves every disk
    folders = accumulate(f"/{part}" for part in parts[:_ANCHOR_DEPTH])
    return frozenset(["", _extension(parts[-1]), *folders, *(f"={part}" for part in parts)])


def _normal(glob: str) -> str:
    pattern = os.path.expanduser(glob) if glob.startswith("~/") else glob
    pattern = pattern.replace("\\", "/")
    return pattern[1:] if pattern.startswith("./") else pattern


@lru_cache(maxsize=_CACHED_GLOBS)
def _anchor(pattern: str) -> str:
    parts = pattern.lower().strip("/").split("/")
    if _is_rooted(pattern) and (folders := list(takewhile(_is_plain, parts))):
        return "/" + "/".join(folders[:_ANCHOR_DEPTH])
    if "{" not in pattern and (names := list(filter(_is_plain, parts))):
        return f"={names[-1]}"
    extension = _extension(parts[-1])
    return extension if _is_plain(extension) and not pattern.endswith("/") else ""


@lru_cache(maxsize=_CACHED_GLOBS)
def _longest_literal(pattern: str) -> str:
    return max(re.split(r"[\[{].*[\]}]|[*?/]", pattern), key=len)


@lru_cache(maxsize=_CACHED_GLOBS)
def _choices(pattern: str) -> list[list[str]]:
    """Return, for each plain `{a,b}`, texts of which a matching path contains at least one."""
    if re.search(r"\[|\.\.|\{[^}]*\{", pattern):  # a class, a range or nested braces
        return []
    groups = re.findall(r"\{([^}]*)\}", pattern)
    return [[_longest_literal(choice) for choice in group.split(",")] for group in groups]


def _is_rooted(pattern: str) -> bool:
    return "/" in pattern.rstrip("/")


def _is_plain(part: str) -> bool:
    return _WILDCARDS.isdisjoint(part)


def _extension(name: str) -> str:
    return name[name.rindex(".") :] if "." in name else ""


def _spellings(pattern: str) -> Iterator[str]:
    full = pattern.strip("/") if _is_rooted(pattern) else f"**/{pattern.rstrip('/')}"
    # Brackets may be a class, or the name of a route's folder, as in app/[id]/page.tsx.
    for spelling in {full, re.sub(r"[\[\]]", r"\\\g<0>", full)}:
        yield spelling
        if pattern.endswith("/") or _is_plain(pattern.rpartition("/")[2]):
            yield f"{spelling}/**"


@lru_cache(maxsize=_CACHED_GLOBS)
def _compiled(pattern: str) -> Callable[[str], bool]:
    from wcmatch import glob

    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE | glob.FORCEUNIX
    return glob.compile(list(_spellings(pattern)), flags=flags, limit=4 * MAX_ALTERNATIVES).match
