"""Merge another branch's change to a file into the project's version, entry by entry."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Literal

from elf.compiler.sources import SourceFile
from elf.compiler.tree import parse_source
from elf.model.entries import PROJECT, Body, Entry
from elf.model.errors import ElfError, Problem
from elf.model.frozen import frozen
from elf.model.rulebook import Parsed
from elf.workspace.project import ENTRIES_FOLDER

if TYPE_CHECKING:
    from elf.git.trees import Blob


@frozen(kw_only=True)
class Incoming:
    name: str  # below the entries folder
    base: "Blob | None"
    theirs: "Blob | None"
    branch: str
    via: Literal["upstream", "pending"]
    also_base: "Blob | None" = None  # another version that does not count as this branch's change
    settled: frozenset[str] = frozenset()  # entries whose change has already arrived


def blob_file(name: str, blob: "Blob", origin: str = PROJECT, shown: str = "") -> SourceFile:
    file = shown or f"{ENTRIES_FOLDER}/{name}"
    load = partial(parse_source, partial(_read, blob.read), name=name, origin=origin, file=file)
    return SourceFile(origin=origin, name=name, stamp=f"{blob.id} {file}", load=load)


def parse_blob(name: str, blob: "Blob | None") -> Parsed:
    return blob_file(name, blob).load() if blob else Parsed()


def bodies(parsed: Parsed) -> dict[str, Body]:
    return {entry.name: entry.body for entry in parsed.entries}


def differing(one: Parsed, other: Parsed) -> set[str]:
    """Return the names of the entries that differ between two versions of a file."""
    return {name for name, _ in bodies(one).items() ^ bodies(other).items()}


def merged(ours: SourceFile | None, incoming: Incoming) -> SourceFile:
    blobs = (incoming.base, incoming.theirs, incoming.also_base)
    sides = [ours.stamp if ours else "-", *(blob.id if blob else "-" for blob in blobs)]
    stamp = " ".join([*sides, incoming.via, incoming.branch, *sorted(incoming.settled)])
    load = partial(_merge, ours.load if ours else Parsed, incoming)
    return SourceFile(origin=PROJECT, name=incoming.name, stamp=stamp, load=load)


def _merge(load_ours: Callable[[], Parsed], incoming: Incoming) -> Parsed:
    ours, theirs = load_ours(), parse_blob(incoming.name, incoming.theirs)
    base = parse_blob(incoming.name, incoming.base)
    if ours == theirs:
        return ours
    own = differing(base, ours)
    if incoming.also_base:
        own &= differing(parse_blob(incoming.name, incoming.also_base), ours)
    entries = {entry.name: entry for entry in ours.entries}
    offered = {entry.name: entry for entry in theirs.entries}
    # A fault that came with the base is not this branch's, and the other may have mended it.
    problems = [problem for problem in ours.problems if problem not in base.problems]
    problems += [_elsewhere(problem, incoming.branch) for problem in theirs.problems]
    is_broken = any(problem.severity == "error" for problem in theirs.problems)
    for name in sorted(differing(base, theirs) & differing(ours, theirs) - incoming.settled):
        if name in own:
            if incoming.via == "upstream":
                problems.append(_conflict(entries.get(name) or offered[name], incoming.branch))
        elif name in offered:
            entries[name] = replace(offered[name], via=incoming.via)
        elif not is_broken:  # what a broken file lacks was not deleted
            del entries[name]
    return Parsed(tuple(entries.values()), tuple(problems))


def _conflict(entry: Entry[Body], branch: str) -> Problem:
    message = f"{entry.id} was changed both here and on {branch}; this branch's change applies."
    advice = f"Merge {branch} to settle it."
    return Problem(entry.file, entry.line, "follow-conflict", message, advice, "warning")


def _elsewhere(problem: Problem, branch: str) -> Problem:
    """Make another branch's problem a warning, since it cannot be fixed in this work tree."""
    return replace(problem, message=f"On {branch}: {problem.message}", severity="warning")


def _read(read: Callable[[], bytes]) -> bytes:
    try:
        return read()
    except ElfError as error:
        raise OSError(str(error).rstrip(".")) from error
