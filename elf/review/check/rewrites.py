"""Find conflicts, cycles and chains among rewrites, which a clean merge can hide."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence

from elf.model.entries import Entry, Rewrite
from elf.model.errors import Fault
from elf.review.check.locating import EntryFault

Words = tuple[str, ...]
Index = dict[tuple[str, Words], list[Entry[Rewrite]]]  # by target, and by each `from`


def rewrite_faults(rewrites: Sequence[Entry[Rewrite]]) -> Iterator[EntryFault]:
    index: Index = defaultdict(list)
    for entry in rewrites:
        for source in dict.fromkeys(_words(entry.body, each) for each in entry.body.from_):
            earlier = index[entry.body.target, source]
            if rival := next((other for other in earlier if _disagree(entry, other)), None):
                message = (
                    f"It disagrees with {rival.id}: `{' '.join(source)}` becomes "
                    f"`{entry.body.to}` here, and `{rival.body.to}` there."
                )
                advice = "Remove one, or give them different `directory` or `operands`."
                yield entry, Fault(("to",), "rewrite-conflict", message, advice)
            earlier.append(entry)
    reported: set[str] = set()
    for entry in rewrites:
        if entry.id not in reported and (cycle := _cycle(entry, index)):
            reported.update(cycle)
            message = f"These rewrites form a cycle: {' -> '.join([*cycle, entry.id])}."
            advice = "Each undoes another, so keep only those that lead to the wanted words."
            yield entry, Fault(("to",), "rewrite-cycle", message, advice)
    yield from _chains([entry for entry in rewrites if entry.id not in reported], index)


def _chains(rewrites: Sequence[Entry[Rewrite]], index: Index) -> Iterator[EntryFault]:
    """Warn of results that another rewrite would change, since only one is ever applied."""
    longer: Index = defaultdict(list)  # by each beginning of a `from`
    for (target, source), entries in index.items():
        for length in range(1, len(source)):
            longer[target, source[:length]] += entries
    for entry in rewrites:
        body, result = entry.body, _words(entry.body, entry.body.to)
        takers = [*_followers(entry, index), *longer.get((body.target, result), ())]
        if other := next((each for each in takers if _changes_result(entry, each)), None):
            message = (
                f"Its result, `{body.to}`, can be rewritten again by {other.id}, "
                f"to `{other.body.to}`. Rewrites do not chain."
            )
            advice = "Map straight to the words that you want."
            yield entry, Fault(("to",), "rewrite-chain", message, advice, "warning")


def _changes_result(entry: Entry[Rewrite], other: Entry[Rewrite]) -> bool:
    one, two = entry.body, other.body
    result, wanted = _words(one, one.to), _words(two, two.to)
    if other is entry or not _can_meet(one, two):
        return False
    if one.target == "commit-message":  # a phrase that is some `to` is stepped over whole
        return result != wanted and result in (_words(two, each) for each in two.from_)
    # With `ls` to `ls -la`, a result that starts so is left alone, unless a longer `from` takes it.
    reach = _reach(two, result) or len(result) + 1
    is_settled = bool(_reach(two, wanted)) and result[: len(wanted)] == wanted
    return reach > _reach(one, result) and not is_settled


def _reach(rewrite: Rewrite, words: Words) -> int:
    """Return the length of the longest `from` with which `words` start, or 0."""
    sources = (_words(rewrite, each) for each in rewrite.from_)
    return max((len(source) for source in sources if words[: len(source)] == source), default=0)


def _words(rewrite: Rewrite, text: str) -> Words:
    return tuple((text if rewrite.target == "command" else text.casefold()).split())


def _folders(rewrite: Rewrite) -> set[str]:
    """Return the rewrite's folders, each with a closing slash so that a parent is a prefix."""
    folders = (
        posixpath.normpath("/" + each.replace("\\", "/").strip("/")) for each in rewrite.directory
    )
    return {folder.rstrip("/") + "/" for folder in folders} or {"/"}


def _can_meet(one: Rewrite, other: Rewrite) -> bool:
    """Return whether one command can be in the scope of both rewrites."""
    return {one.operands, other.operands} != {"required", "none"} and any(
        a.startswith(b) or b.startswith(a) for a in _folders(one) for b in _folders(other)
    )


def _disagree(one: Entry[Rewrite], other: Entry[Rewrite]) -> bool:
    """Return whether two rewrites of the same words conflict.

    An exception wins by design: the project's over another origin's, a folder's over everywhere,
    and a case of `operands` within one program.
    """
    a, b = one.body, other.body
    is_exception = (
        one.origin != other.origin
        or bool(a.directory) != bool(b.directory)
        or (a.operands != b.operands and a.to.split()[0] == b.to.split()[0])
    )
    return a.to.split() != b.to.split() and _can_meet(a, b) and not is_exception


def _followers(entry: Entry[Rewrite], index: Index) -> Iterator[Entry[Rewrite]]:
    """Yield the rewrites whose `from` matches this one's result."""
    result = _words(entry.body, entry.body.to)
    for length in range(1, len(result) + 1):
        for other in index.get((entry.body.target, result[:length]), ()):
            if other is not entry and _can_meet(entry.body, other.body):
                yield other


def _cycle(start: Entry[Rewrite], index: Index) -> list[str]:
    """Return the ids along the shortest cycle through `start`, or none."""
    ways, seen = [(start, [start.id])], {start.id}
    for entry, way in ways:
        for follower in _followers(entry, index):
            if follower is start:
                return way
            if follower.id not in seen:
                seen.add(follower.id)
                ways.append((follower, [*way, follower.id]))
    return []
