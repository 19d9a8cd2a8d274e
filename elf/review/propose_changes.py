"""Collect the edits that a proposal commits, and then remove them from the work tree."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from elf.compiler.catalog import match_id
from elf.compiler.overlay.merge import differing, parse_blob
from elf.compiler.overlay.pending import Pending
from elf.git.commits import merge_file, restore_files, staged_files, store_files
from elf.git.ignore_rules import ignore_rules
from elf.git.repository import merge_base
from elf.git.trees import Blob
from elf.git.worktree import uncommitted
from elf.hosts.table import wirings
from elf.model.entries import Body, Entry
from elf.model.errors import ElfError
from elf.review.diff.sides import Files, committed_files, entry_name
from elf.workspace.project import ENTRIES_FOLDER, Workspace


@dataclass(frozen=True, kw_only=True)
class Edit:
    """An uncommitted change to one file. None stands for a file that is absent."""

    path: str  # from the project root
    committed: Blob | None
    edited: Blob | None  # as git stores it
    saved: bytes | None = None  # as it lay on disk


def collect_edits(workspace: Workspace, notes: list[str]) -> list[Edit]:
    top, states = workspace.require_top(), uncommitted(workspace)
    new = [workspace.root / path for path, state in states.items() if state == "added"]
    for file, rule in ignore_rules(top, new).items():
        del states[path := workspace.shown(file)]
        notes.append(f"{path} is left out: {workspace.shown(rule.file)}:{rule.line} ignores it.")
    for wiring in (each for each in wirings().values() if states.get(each.shim) == "added"):
        # Moved out, it would take ELF with it; left behind, it would stop the pull of the merge.
        folder, host = wiring.shim.rpartition("/")[0] + "/", wiring.title
        states = {path: state for path, state in states.items() if not path.startswith(folder)}
        notes.append(
            f"{folder} is left out, since {host} loads it from your work tree. To connect "
            f"your team's {host} too, commit that folder and {wiring.team_configs[0]} with git."
        )
    saved = {path: _saved(workspace, path) for path in states}
    present = [workspace.in_repository(path) for path in states if saved[path] is not None]
    stored, at_head = store_files(top, present), committed_files(workspace, "HEAD")
    return [
        Edit(
            path=path,
            committed=at_head.get(path),
            edited=stored.get(workspace.in_repository(path)),
            saved=saved[path],
        )
        for path in states
    ]


def edits_of(
    ids: Iterable[str], edits: list[Edit], waiting: list[Pending], notes: list[str]
) -> list[Edit]:
    """Return the edits of the files in which these entries were added, changed or removed."""
    changed = [entry for edit in edits for entry in _changed_entries(edit)]
    proposed = [
        entry
        for each in waiting
        for path, file in each.files.items()
        for entry in _changed_entries(Edit(path=path, committed=file.base, edited=file.theirs))
    ]
    chosen = []
    for id in ids:
        if found := match_id(id, list({entry.id: entry for entry in changed}.values())):
            chosen.append(found)
        elif not match_id(id, proposed):  # then only the push may be left to do
            listed = ", ".join(entry.id for entry in changed[:10]) or "none"
            raise ElfError(f"{id} has no uncommitted change. The changed entries are: {listed}.")
    files = {entry.file for entry in chosen}
    for entry in changed:
        if entry.file in files and entry not in chosen:
            notes.append(f"{entry.id} is proposed too, since it is also in {entry.file}.")
    # An entry that has moved to another file leaves the old one in the same commit.
    files |= {entry.file for entry in changed if entry.id in {each.id for each in chosen}}
    return [edit for edit in edits if edit.path in files]


def _changed_entries(edit: Edit) -> list[Entry[Body]]:
    """Return the entries that differ, or all if only comments or layout do."""
    if (name := entry_name(edit.path)) is None:
        return []
    old, new = parse_blob(name, edit.committed), parse_blob(name, edit.edited)
    entries = {entry.name: entry for entry in (*old.entries, *new.entries)}
    return [entries[name] for name in sorted(differing(old, new) or entries)]


def rebased(
    workspace: Workspace, edits: Iterable[Edit], start: str, at_start: Files
) -> dict[str, Blob | None]:
    """Return the edits as changes to the default branch, which HEAD may be behind or ahead of."""
    at_fork = committed_files(workspace, merge_base(workspace.require_top(), "HEAD", start))
    changes, conflicts = {}, []
    for edit in edits:
        theirs = at_start.get(edit.path)
        if theirs in (edit.committed, edit.edited):
            changes[edit.path] = edit.edited
        elif (
            edit.committed
            and edit.edited
            and theirs
            and (both := merge_file(edit.committed, edit.edited, theirs))
        ):
            changes[edit.path] = both
        elif theirs == at_fork.get(edit.path):  # the edit builds on this branch's own commits
            changes[edit.path] = edit.edited
        else:
            conflicts.append(edit.path)
    if conflicts:
        raise ElfError(
            f"The default branch has its own change to {', '.join(conflicts)}. "
            "Pull or merge it, then propose again. Nothing was changed."
        )
    return {path: blob for path, blob in changes.items() if blob != at_start.get(path)}


def move_out(workspace: Workspace, edits: Iterable[Edit]) -> Iterator[str]:
    """Undo edits that a branch now holds. Yield a note on each one that has to stay."""
    top = workspace.require_top()
    staged = staged_files(top, workspace.in_repository(ENTRIES_FOLDER))
    tracked = []
    for edit in edits:
        path = workspace.in_repository(edit.path)
        if reason := _reason_to_stay(workspace, edit, staged.get(path)):
            yield f"{edit.path} stays in the work tree, since {reason}."
        elif edit.committed or path in staged:
            tracked.append(path)
        else:
            (top / path).unlink()
    restore_files(top, tracked)
    workspace.entries.mkdir(parents=True, exist_ok=True)  # it marks the project root


def _reason_to_stay(workspace: Workspace, edit: Edit, staged: str | None) -> str:
    if staged and staged not in (blob.id for blob in (edit.committed, edit.edited) if blob):
        return "you have staged another version of it"
    if _saved(workspace, edit.path) != edit.saved:
        return "it was edited meanwhile"
    return ""


def _saved(workspace: Workspace, path: str) -> bytes | None:
    try:
        return (workspace.root / path).read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
