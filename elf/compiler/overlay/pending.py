"""Find the changes that the author has proposed and that are not merged yet."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from elf.compiler.overlay.merge import Incoming, differing, parse_blob
from elf.git.proposed import ProposedFile, find_proposal
from elf.model.entries import Body, Entry, Kind
from elf.settings.proposed import rebase_by_key
from elf.workspace.project import ENTRIES_FOLDER, Workspace
from elf.workspace.proposals import Proposal, forget, proposals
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
    """Return the unmerged proposals, oldest first, and delete the records of merged ones."""
    folder, waiting = workspace.in_repository(ENTRIES_FOLDER), []
    for recorded in proposals(workspace):
        proposal, files = find_proposal(workspace, recorded, followed)
        outstanding = _outstanding(proposal, folder, files)
        if incoming := {f"{ENTRIES_FOLDER}/{each.name}": each for each in outstanding}:
            waiting.append(Pending(proposal, incoming))
        elif files or time.time() - proposal.made > _GRACE:
            forget(workspace, proposal)
    return waiting


def _outstanding(
    proposal: Proposal, folder: str, files: dict[str, ProposedFile]
) -> Iterator[Incoming]:
    for path, proposed in sorted(files.items()):
        name, file = path.removeprefix(f"{folder}/"), rebase_by_key(proposed)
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


def _settled(name: str, file: ProposedFile) -> frozenset[str] | None:
    """Return the entries that the main line has changed since, or None if that is all.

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
