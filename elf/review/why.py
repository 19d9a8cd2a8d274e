"""`elf why`: who added and changed an entry, when, and for what reason."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Literal

from elf.compiler.catalog import Catalog
from elf.compiler.enclosing import at_home
from elf.compiler.freshness import Freshness
from elf.compiler.overlay.merge import bodies, parse_blob
from elf.compiler.overlay.pending import pending
from elf.git.history import FileRevision, file_history, shallow_boundary
from elf.git.mirrors import pinned_commit
from elf.git.process import without_credentials
from elf.git.remotes import fetching
from elf.git.repository import commit_id
from elf.git.trees import Blob
from elf.model.entries import BUILTIN, GLOBAL, PROJECT, Body, Entry
from elf.model.errors import ElfError
from elf.model.settings import Settings
from elf.review.listing import listed
from elf.review.source_history import section_changes
from elf.syntax.yaml.writer import to_data
from elf.workspace.mirrors import Mirror
from elf.workspace.paths import is_absolute
from elf.workspace.project import Workspace

Change = Literal["added", "changed", "renamed", "removed"]

_UNVERSIONED = {
    BUILTIN: "It ships with ELF.",
    GLOBAL: "It is one of your global entries, so this repository has no history of it.",
}


@dataclass(frozen=True, kw_only=True)
class EntryCommit:
    change: Change
    keys: list[str]  # those that changed
    commit: str
    author: str
    email: str
    date: str
    message: str
    source: str = ""  # set if the commit changed the file from which the entry was imported


@dataclass(frozen=True, kw_only=True)
class EntryHistory:
    id: str
    file: str
    text: str
    why: str
    git: str | None  # as in `elf list`
    history: list[EntryCommit]  # newest first
    notes: list[str]


def why(catalog: Catalog, entry: Entry[Body]) -> EntryHistory:
    if entry.base:
        with Catalog(catalog.workspace.at(entry.base)) as theirs:
            found = why(theirs, at_home(entry))
        note = f"It belongs to the project in {theirs.workspace.root}."
        return replace(found, id=entry.id, file=entry.file, notes=[note, *found.notes])
    workspace, settings = catalog.workspace, catalog.rulebook().settings
    (standing,) = listed(catalog, [entry])
    history: list[EntryCommit] = []
    caveat = Freshness(workspace).note(entry)
    notes = [f"It {caveat}."] if caveat else []
    notes += [f"It was imported from {entry.imported_from}."] if entry.imported_from else []
    if entry.origin in _UNVERSIONED:
        notes.append(_UNVERSIONED[entry.origin])
    else:
        top, revision, path = _place(workspace, entry, settings, notes)
        if commit := commit_id(top, revision):
            history = list(_revisions(top, entry, file_history(top, commit, path)))
            if entry.imported_from and entry.origin == PROJECT:
                history += _source_revisions(workspace, commit, entry)
                history.sort(key=lambda each: datetime.fromisoformat(each.date), reverse=True)
        if history and history[-1].commit in shallow_boundary(top):
            notes.append("This clone is shallow, so it may be older: run `git fetch --unshallow`.")
    if standing.git == "uncommitted":
        is_known = any(not each.source for each in history)
        notes.append("It has uncommitted changes." if is_known else "It is not committed yet.")
    return EntryHistory(
        id=entry.id,
        file=entry.file,
        text=standing.summary,
        why=entry.body.why,
        git=standing.git,
        history=history,
        notes=notes,
    )


def _place(
    workspace: Workspace, entry: Entry[Body], settings: Settings, notes: list[str]
) -> tuple[Path, str, str]:
    """Return the repository, revision and path of the version in force."""
    if entry.origin != PROJECT:
        for source in settings.sources:
            mirror = Mirror.of(workspace, source)
            if source.name == entry.origin and (commit := pinned_commit(mirror, source.rev)):
                notes.append(f"It comes from {without_credentials(source.url)} at {source.rev}.")
                return mirror.folder, commit, entry.file.removeprefix(f"{source.name}:")
        message = f"{entry.id} is held by HEAD, whose source `{entry.origin}` is dropped here."
        raise ElfError(message)
    revision = "HEAD"
    if entry.via == "upstream" and settings.follow:
        revision = settings.follow
        notes.append(f"It comes from {revision}, which this branch follows.")
    elif entry.via == "pending":
        proposal = [each.proposal for each in pending(workspace) if each.changes(entry)][-1]
        revision = proposal.ref
        notes.append(f"It is pending on the branch {proposal.branch}.")
    return workspace.require_top(), revision, workspace.in_repository(entry.file)


def _revisions(top: Path, entry: Entry[Body], changes: list[FileRevision]) -> Iterator[EntryCommit]:
    """Yield the commits that changed the entry, and not only its layout or its neighbours."""
    for change in changes:
        old, new = (_version(top, entry, blob) for blob in change.versions)
        is_moved = change.old_path != change.path and change.versions.old is not None
        if old == new and not (is_moved and new):
            continue
        what: Change
        if old and new:
            what = "renamed" if is_moved else "changed"
            keys = [key for key in old | new if old.get(key) != new.get(key)]
        else:
            what, keys = "added" if new else "removed", []
        yield EntryCommit(
            change=what,
            keys=keys,
            commit=change.commit,
            author=change.author,
            email=change.email,
            date=change.date,
            message=change.message,
        )


def _source_revisions(
    workspace: Workspace, commit: str, entry: Entry[Body]
) -> Iterator[EntryCommit]:
    source = entry.imported_from
    if is_absolute(source) or ".." in source.split("/"):
        return
    path = workspace.in_repository(source)
    for change, was_there, is_there in section_changes(
        workspace.top, commit, path, entry.body.text
    ):
        yield EntryCommit(
            change="removed" if not is_there else "changed" if was_there else "added",
            keys=[],
            commit=change.commit,
            author=change.author,
            email=change.email,
            date=change.date,
            message=change.message,
            source=source,
        )


def _version(top: Path, entry: Entry[Body], blob: Blob | None) -> dict[str, object]:
    """Return the entry's keys in one version of its file, parsed under today's name."""
    parsed = parse_blob(f"{entry.name}.yaml", fetching(top, blob) if blob else None)
    body = bodies(parsed).get(entry.name)
    return to_data(body) if body else {}
