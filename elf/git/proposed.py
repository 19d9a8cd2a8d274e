"""Compare a proposal's branch with what the main line has merged since."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from posixpath import basename, dirname

import pygit2
from pygit2.enums import DeltaStatus, ReferenceFilter, SortMode

from elf.git.repository import find_commit, reading
from elf.git.trees import Blob, Versions, changes_between, file_id, lookup, stored_blob
from elf.workspace.project import ENTRIES_FOLDER, Workspace
from elf.workspace.proposals import Proposal, forget, remember


@dataclass(frozen=True, kw_only=True)
class ProposedFile:
    change: Versions  # from where the branch starts to its tip
    restored: Blob | None  # what took its place in the author's work tree
    landed: frozenset[Blob | None]  # the other versions that the main line has had since
    latest: Blob | None  # the main line's now


def find_proposal(
    workspace: Workspace, recorded: Proposal, followed: str | None
) -> tuple[Proposal, dict[str, ProposedFile]]:
    """Return a proposal under its branch's current name, and its files: none if that is gone."""
    top, folder = workspace.require_top(), workspace.in_repository(ENTRIES_FOLDER)
    proposal, files = recorded, _proposed_files(top, folder, recorded, followed)
    if files is None and (name := _new_name(top, recorded)):
        proposal = replace(recorded, branch=name)
        with suppress(OSError):  # then the name is looked up again
            remember(workspace, proposal)
            forget(workspace, recorded)
        files = _proposed_files(top, folder, proposal, followed)
    return proposal, files or {}


def _proposed_files(
    top: Path, entries: str, proposal: Proposal, followed: str | None
) -> dict[str, ProposedFile] | None:
    """Return the changed files below `entries`, by path, or None if the branch is gone."""
    with reading(top) as repository:
        start, tip = find_commit(repository, proposal.start), find_commit(repository, proposal.ref)
        if start is None or tip is None:
            return None
        start = _latest_fork(repository, start, tip, proposal.targets)
        commits = _descendants(repository, start, _main_line(repository, proposal, followed))
        history, found = [commit.tree for commit in (start, *commits)], {}
        changes = changes_between(top, str(start.id), str(tip.id), entries)
        for folder, paths in groupby(sorted(changes, key=dirname), dirname):
            old, now = (lookup(tree, folder) for tree in (start.tree, history[-1]))
            landed: dict[str, set[Blob | None]] = {path: set() for path in paths}
            for later in _distinct(lookup(tree, folder) for tree in history):
                for path, versions in landed.items():
                    versions.add(_file(repository, later, path))
            arrivals = _added_ids(old, now)
            for path, versions in landed.items():
                before, after = changes[path]
                if after and not before and after.id in arrivals:  # renamed in review, perhaps
                    versions.add(after)
                restored = proposal.before.get(path, before.id if before else "")
                found[path] = ProposedFile(
                    change=changes[path],
                    restored=stored_blob(repository, restored, path) if restored else None,
                    landed=frozenset(versions - {before}),
                    latest=_file(repository, now, path),
                )
        return found


def _new_name(top: Path, proposal: Proposal) -> str | None:
    """Return the name that `git branch -m` gave to the proposal's branch, or None."""
    with reading(top) as repository:
        if find_commit(repository, proposal.ref) is None:
            for ref in repository.references.iterator(ReferenceFilter.BRANCHES):
                for step in ref.log():
                    is_recent = step.committer.time >= int(proposal.made)
                    if is_recent and f"renamed {proposal.ref} to " in (step.message or ""):
                        return ref.shorthand
    return None


def _added_ids(old: pygit2.Object | None, new: pygit2.Object | None) -> set[str]:
    if not isinstance(new, pygit2.Tree):
        return set()
    diff = old.diff_to_tree(new) if isinstance(old, pygit2.Tree) else new.diff_to_tree(swap=True)
    return {str(each.new_file.id) for each in diff.deltas if each.status == DeltaStatus.ADDED}


def _file(repository: pygit2.Repository, folder: pygit2.Object | None, path: str) -> Blob | None:
    id = file_id(lookup(folder, basename(path))) if isinstance(folder, pygit2.Tree) else None
    return stored_blob(repository, id, path) if id else None


def _main_line(
    repository: pygit2.Repository, proposal: Proposal, followed: str | None
) -> Iterator[pygit2.Oid]:
    """Yield the default branch's tips that are in force: merged into HEAD, or followed."""
    head = find_commit(repository, "HEAD")
    for ref in proposal.targets:
        target = find_commit(repository, ref)
        if head and target and (shared := repository.merge_base(head.id, target.id)):
            yield shared
    if followed and (upstream := find_commit(repository, followed)):
        yield upstream.id


def _latest_fork(
    repository: pygit2.Repository, start: pygit2.Commit, tip: pygit2.Commit, targets: Iterable[str]
) -> pygit2.Commit:
    """Return the latest fork point, so that what was merged or rebased in is no change."""
    for target in filter(None, (find_commit(repository, ref) for ref in targets)):
        fork = repository.merge_base(tip.id, target.id)
        if fork and fork != tip.id and repository.descendant_of(fork, start.id):
            start = repository[fork].peel(pygit2.Commit)
    return start


def _descendants(
    repository: pygit2.Repository, start: pygit2.Commit, tips: Iterable[pygit2.Oid]
) -> Iterator[pygit2.Commit]:
    """Yield the commits that descend from `start`. Earlier forks hold outdated files."""
    walker = repository.walk(None, SortMode.TOPOLOGICAL | SortMode.REVERSE)
    for tip in tips:
        walker.push(tip)
    walker.hide(start.id)
    family = {start.id}
    for commit in walker:
        if not family.isdisjoint(commit.parent_ids):
            family.add(commit.id)
            yield commit


def _distinct(folders: Iterable[pygit2.Object | None]) -> Iterator[pygit2.Object | None]:
    """Yield each distinct tree lazily, since a large one takes much memory once it is read."""
    seen = set()
    for folder in folders:
        if (id := None if folder is None else folder.id) not in seen:
            seen.add(id)
            yield folder
