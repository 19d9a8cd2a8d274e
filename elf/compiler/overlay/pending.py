"""What the author has proposed, and has not yet got back by a merge."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from elf.compiler.overlay.merge import Incoming, differing, parse_blob
from elf.git.proposed import ProposedFile, new_name, proposed_files
from elf.git.trees import Blob, Versions
from elf.model.entries import Body, Entry, Kind
from elf.syntax.yaml.reader import read_yaml
from elf.workspace.project import ENTRIES_FOLDER, Workspace
from elf.workspace.proposals import Proposal, forget, proposals, remember
from elf.workspace.stamps import is_entry_file

_GRACE = 60  # seconds; a record is written just before its branch


@dataclass(frozen=True)
class Pending:
    proposal: Proposal
    files: dict[str, Incoming]  # by path from the project root

    def changes(self, entry: Entry[Body]) -> bool:
        file = self.files.get(entry.file)
        return file is not None and entry.name in differing(
            parse_blob(file.name, file.base), parse_blob(file.name, file.theirs)
        )


def pending(workspace: Workspace, followed: str | None = None) -> list[Pending]:
    """Oldest first. A proposal that has wholly arrived is retired for good."""
    folder, waiting = workspace.in_repository(ENTRIES_FOLDER), []
    for recorded in proposals(workspace):
        proposal, top = recorded, workspace.require_top()
        files = proposed_files(top, folder, proposal, followed)
        if files is None and (name := new_name(top, recorded)):
            proposal = _renamed(workspace, recorded, name)
            files = proposed_files(top, folder, proposal, followed)
        outstanding = _outstanding(proposal, folder, files or {})
        if incoming := {f"{ENTRIES_FOLDER}/{each.name}": each for each in outstanding}:
            waiting.append(Pending(proposal, incoming))
        elif files or time.time() - proposal.made > _GRACE:
            forget(workspace, proposal)
    return waiting


def _renamed(workspace: Workspace, proposal: Proposal, name: str) -> Proposal:
    renamed = replace(proposal, branch=name)
    with suppress(OSError):  # then the name is looked up again
        remember(workspace, renamed)
        forget(workspace, proposal)
    return renamed


def _outstanding(
    proposal: Proposal, folder: str, files: dict[str, ProposedFile]
) -> Iterator[Incoming]:
    for path, proposed in sorted(files.items()):
        name, file = path.removeprefix(f"{folder}/"), _rebased(proposed)
        if (settled := _settled(name, file)) is not None:
            yield Incoming(
                name=name,
                base=file.change.old,
                theirs=file.change.new,
                also_base=file.restored,
                settled=settled,
                branch=proposal.branch,
                via="pending",
            )


def _rebased(file: ProposedFile) -> ProposedFile:
    """On top of the main line's version, if that has changed only keys that the proposal leaves."""
    if not (file.landed and file.latest and file.change.new):
        return file
    old, new, latest, *landed = map(_keys, (*file.change, file.latest, *file.landed))
    if old is None or new is None or latest is None:
        return file
    changed = [key for key in old | new if old.get(key) != new.get(key)]
    if not changed or any(
        version is None or version.get(key) != old.get(key) for version in landed for key in changed
    ):
        return file
    both = {key: value for key, value in latest.items() if key not in changed}
    both |= {key: new[key] for key in changed if key in new}
    text = json.dumps(both, ensure_ascii=False, indent=2)  # JSON is YAML
    return replace(file, change=Versions(file.latest, Blob.of(text.encode())), landed=frozenset())


def _keys(blob: Blob | None) -> dict[str, Any] | None:
    """Those of config.yaml, or of a file with one entry. None for a list, or a broken file."""
    if blob is None:
        return {}
    document = read_yaml(blob.read(), "")
    return document.data if isinstance(document.content, dict) and not document.problems else None


def _settled(name: str, file: ProposedFile) -> frozenset[str] | None:
    """The entries that the main line has changed since, or None if that is all of them.

    Content decides, since a squash merge leaves no ancestry. History decides too, or an entry
    that arrived and was then deleted would come back.
    """
    if not file.landed:
        return frozenset()
    if file.change.new in file.landed or not (Kind.of_name(name) and is_entry_file(name)):
        return None
    start = parse_blob(name, file.change.old)
    settled = frozenset().union(*(differing(start, parse_blob(name, v)) for v in file.landed))
    return None if differing(start, parse_blob(name, file.change.new)) <= settled else settled
