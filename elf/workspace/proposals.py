"""Record what `elf propose` has moved to branches, in the clone's own git folder."""

import hashlib
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from elf.model.frozen import frozen
from elf.workspace.files import write_atomically
from elf.workspace.project import ENTRIES_FOLDER, Workspace


@frozen(kw_only=True)
class Proposal:
    branch: str
    start: str  # the commit that it branches from
    targets: list[str]  # the default branch's refs, through which it will arrive
    before: Mapping[str, str]  # each path from the top, and its blob id in the author's HEAD or ""
    made: float  # seconds since the epoch

    @property
    def ref(self) -> str:
        return f"refs/heads/{self.branch}"


def proposals(workspace: Workspace) -> list[Proposal]:
    """Return the recorded proposals, oldest first. Some may since have been merged or deleted."""
    found = []
    for record in _folder(workspace).glob("*.json") if workspace.checkout else ():
        with suppress(FileNotFoundError, ValueError, TypeError):  # just retired, or not a record
            found.append(Proposal(**json.loads(record.read_bytes())))
    return sorted(found, key=lambda proposal: proposal.made)


def remember(workspace: Workspace, proposal: Proposal) -> None:
    write_atomically(_record(workspace, proposal), json.dumps(asdict(proposal)).encode())


def forget(workspace: Workspace, proposal: Proposal) -> None:
    with suppress(OSError):  # a record that stays is only looked at again
        _record(workspace, proposal).unlink()


def proposal_files(workspace: Workspace) -> list[Path]:
    """Return files of which at least one changes whenever the pending proposals do."""
    checkout = workspace.checkout
    if checkout is None:
        return []
    refs = [ref for each in proposals(workspace) for ref in (each.ref, *each.targets)]
    moving = [file for ref in refs for file in checkout.ref_files(ref)]
    return [_folder(workspace), *moving, *(checkout.head_files() if refs else ())]


def _folder(workspace: Workspace) -> Path:
    assert workspace.checkout
    project = _short(workspace.in_repository(ENTRIES_FOLDER))
    return workspace.checkout.common_dir / "elf-proposals" / project


def _record(workspace: Workspace, proposal: Proposal) -> Path:
    return _folder(workspace) / f"{_short(proposal.branch)}.json"


def _short(name: str) -> str:
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:16]
