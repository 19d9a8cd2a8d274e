"""Find the files that a call touched, and put the most specific advice about them first."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from elf.model.entries import Entry, Heuristic, Memory
from elf.model.events import ToolCall
from elf.model.items import Item
from elf.model.regex import lazy_regex
from elf.model.settings import Settings
from elf.policy import globs
from elf.policy.parsed_call import ParsedCall
from elf.shell.limits import TooComplexError

_WILDCARD = lazy_regex(r"[*?\[{]")
_Rank = tuple[int, int, int]  # higher is more specific
_ABOUT_THE_CALL: _Rank = (3, 0, 0)
_OWN_MEMORY: _Rank = (1, 0, 0)  # a private one, whose globs are not at hand


def as_file_call(call: ToolCall, root: Path, settings: Settings) -> ToolCall:
    """Restate a shell command as a read or a write of the files that it opens."""
    parsed, found = ParsedCall(call, root), {}
    with suppress(TooComplexError):
        for command in parsed.commands if settings.paths else ():
            for path, is_read in parsed.opened_by(command):
                if (tool := "read" if is_read else "write") in settings.path_tools:
                    found[path] = tool
    return replace(call, tool=min(found.values()), paths=tuple(found), cwd="") if found else call


def most_specific_first(
    items: Sequence[Item],
    entries: Mapping[str, Entry[Heuristic | Memory]],
    paths: Sequence[str],
    share: int,
) -> list[Item]:
    """Sort advice for these files. After `share` characters of one guide, others get a turn."""
    used: Counter[str] = Counter()

    def order(item: Item) -> tuple[int, list[int], bool]:
        turn = used[item.document] // share if item.document else 0
        used[item.document] += len(item.text)
        if entry := entries.get(item.id):
            rank = _rank_of(entry.body, paths)
        else:
            rank = _OWN_MEMORY if item.kind == "memory" else _ABOUT_THE_CALL
        return turn, [-part for part in rank], bool(item.document)

    return sorted(items, key=order)


def _rank_of(body: Heuristic | Memory, paths: Sequence[str]) -> _Rank:
    if isinstance(body, Heuristic) and any(when.command or when.output for when in body.when):
        return _ABOUT_THE_CALL
    own = body.paths if isinstance(body, Memory) else [g for when in body.when for g in when.paths]
    held = [glob for glob in own if any(globs.matches(glob, path) for path in paths)]
    return max((_specificity(glob, paths) for glob in held or own), default=_ABOUT_THE_CALL)


def _specificity(glob: str, paths: Sequence[str]) -> _Rank:
    """Rank a file's own name first, then its folders from the deepest, and then its type."""
    steps = [step for step in glob.split("/") if step not in ("", ".")] or [""]
    named = sum(not _WILDCARD.search(step) for step in steps)
    is_this_file = any(path.rpartition("/")[2] == steps[-1] for path in paths)
    literal = len(re.sub(r"\{.*\}|\[.*\]|[*?/]", "", glob))
    return 2 if is_this_file else min(named, 1), named, literal
