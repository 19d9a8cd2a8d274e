"""Check that the ids, files and folders to which entries and settings refer exist."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice, product
from pathlib import Path

from elf.compiler.parse import duplicate_id
from elf.git.worktree import project_files
from elf.model.entries import (
    PROJECT,
    Body,
    Entry,
    Guard,
    Heuristic,
    Memory,
    superseded_ids,
    trigger_keys,
)
from elf.model.errors import Fault, KeyPath, Problem
from elf.model.fields import Syntax
from elf.model.settings import Settings
from elf.policy import globs
from elf.review.check.locating import EntryFault
from elf.syntax.encoding import decode
from elf.syntax.validate import closest
from elf.syntax.yaml.reader import read_file
from elf.workspace.config_files import config_files
from elf.workspace.paths import is_absolute
from elf.workspace.project import Workspace

_MAX_SUGGESTIONS = 20  # each compares one id with all the others
_MAX_IGNORED_FOLDERS = 20


def duplicate_ids(entries: Iterable[Entry[Body]]) -> Iterator[Problem]:
    seen: dict[str, Entry[Body]] = {}
    for entry in entries:
        if (first := seen.setdefault(entry.id.casefold(), entry)) is not entry:
            yield duplicate_id(entry, first)


def unknown_superseded(entries: Sequence[Entry[Body]]) -> Iterator[EntryFault]:
    known, count = {entry.id for entry in entries}, 0
    for entry in entries:
        if isinstance(entry.body, Memory):
            for index, id in enumerate(superseded_ids(entry.origin, entry.body)):
                if id not in known or id == entry.id:
                    count += 1
                    near = closest(id, known - {entry.id}) if count <= _MAX_SUGGESTIONS else ""
                    message = f"`supersedes` names {id}, and no other entry has that id."
                    advice = near or "If that decision was deleted, take it out of the list."
                    yield (
                        entry,
                        Fault(("supersedes", index), "unknown-id", message, advice, "warning"),
                    )


def unknown_disabled(
    workspace: Workspace, settings: Settings, known: Collection[str]
) -> Iterator[Problem]:
    """Warn of unknown ids in `disable`. A person's list may name entries of other projects."""
    folded = {id.casefold() for id in known}
    for id in settings.disable:
        if id.casefold() not in folded:
            message = f"`disable` names {id}, and no entry has that id."
            longer = [each for each in sorted(known) if each.endswith((f":{id}", f"/{id}"))]
            advice = f"Did you mean `{longer[0]}`?" if longer else closest(id, known)
            file, line = _place_of(workspace, id)
            yield Problem(file, line, "unknown-id", message, advice or "See `elf list`.", "warning")


def _place_of(workspace: Workspace, id: str) -> tuple[str, int]:
    mention = re.compile(rf"(?<![\w/:-]){re.escape(id)}(?![\w/-])")
    for path in config_files(workspace):
        with suppress(OSError):
            if path.is_file() and (found := mention.search(text := decode(read_file(path)))):
                return workspace.shown(path), text.count("\n", 0, found.start()) + 1
    return "ELF_DISABLE", 1


def unmatched_globs(workspace: Workspace, entries: Iterable[Entry[Body]]) -> Iterator[EntryFault]:
    """Warn of the project's globs that match no file. Other origins need not fit this project."""
    uses = [
        (entry, keys, glob)
        for entry in entries
        if entry.origin == PROJECT
        for keys, glob in _globs(entry.body)
        if not (is_absolute(glob) or glob.startswith("~/"))  # may be meant for another machine
    ]
    wanted = {globs.anchor(glob) for _, _, glob in uses}
    files = defaultdict(list)
    for file in project_files(workspace) if uses else ():
        for anchor in wanted.intersection(globs.anchors(file)):
            files[anchor].append(file)

    @cache
    def is_matched(glob: str) -> bool:
        tracked = (globs.matches(glob, file) for file in files[globs.anchor(glob)])
        return any(tracked) or _matches_ignored(workspace, glob)

    warned = set()  # the pieces of one imported file share their globs
    for entry, keys, glob in uses:
        if (use := (entry.imported_from or entry.id, glob)) not in warned and not is_matched(glob):
            warned.add(use)
            advice = "Globs start at the project root. If the files are yet to come, all is well."
            message = f"The glob `{glob}` matches no file."
            yield entry, Fault(keys, "unmatched-glob", message, advice, "warning")


def _globs(body: Body) -> Iterator[tuple[KeyPath, str]]:
    if isinstance(body, Memory):
        yield from ((("paths", index), glob) for index, glob in enumerate(body.paths))
    elif isinstance(body, Guard | Heuristic):
        for part, key in product(("when", "unless"), trigger_keys(Syntax.PATH)):
            for number, when in enumerate(getattr(body, part)):
                for index, glob in enumerate(getattr(when, key)):
                    yield (part, number, key, index), glob


def _matches_ignored(workspace: Workspace, glob: str) -> bool:
    """Look on disk, where the glob starts, for a file that git ignores, such as `.env`."""
    start = workspace.root / _plain_start(glob)
    if not os.path.isdir(start):
        return os.path.exists(start)
    for folder, _, names in islice(os.walk(start), _MAX_IGNORED_FOLDERS):
        if any(globs.matches(glob, workspace.shown(Path(folder, name))) for name in names):
            return True
    return False


def _plain_start(glob: str) -> str:
    """Return the part of `glob` that comes before the first name with a wildcard."""
    return re.sub(r"[^/]*[*?\[{].*", "", glob.replace("\\", "/"))
