"""Find the entries that a change to the project's other files makes stale."""

from collections.abc import Iterator

from elf.compiler.freshness import Freshness, subjects
from elf.compiler.overlay.merge import parse_blob
from elf.git.trees import changes_between
from elf.git.worktree import missing_files
from elf.model.entries import Body, Entry, Kind
from elf.policy.globs import anchor, anchors
from elf.review.diff.report import Stale
from elf.review.diff.sides import Files, entry_name
from elf.workspace.project import Workspace


def stale_by_commits(workspace: Workspace, base: str, head: str, files: Files) -> list[Stale]:
    prefix = workspace.prefix
    changes = changes_between(workspace.require_top(), base, head, prefix.rstrip("/"))
    touched = [path.removeprefix(prefix) for path, versions in changes.items() if versions.old]
    return _made_stale(files, touched, Freshness(workspace, base), Freshness(workspace, head))


def stale_by_deletions(workspace: Workspace, head: str, files: Files) -> list[Stale]:
    """Return the entries that uncommitted deletions make stale. Edits count only in commits."""
    touched = missing_files(workspace)
    return _made_stale(files, touched, Freshness(workspace, head), Freshness(workspace))


def _made_stale(
    files: Files, touched: list[str], before: Freshness, after: Freshness
) -> list[Stale]:
    keys = {key for path in touched if not entry_name(path) for key in anchors(path)}
    return [
        Stale(entry.id, note)
        for entry in (_entries_with_paths(files) if keys else ())
        if entry.body.enabled and any(anchor(glob) in keys for glob in subjects(entry))
        if (note := after.note(entry)) and note != before.note(entry)
    ]


def _entries_with_paths(files: Files) -> Iterator[Entry[Body]]:
    for path, blob in files.items():
        name = entry_name(path, (Kind.MEMORY, Kind.HEURISTIC))
        # A look at the bytes spares most of a large store the parser. UTF-16 has the zeros.
        if name and b"paths" in blob.read().replace(b"\0", b"").lower():
            yield from parse_blob(name, blob).entries
