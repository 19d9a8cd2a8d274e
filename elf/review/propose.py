"""`elf propose`: commit the changed entries to a new branch, and touch nothing else.

The order is: commit, record, branch, move the files out, push. After a failure or a kill at any
point every change is in the work tree or on the branch, and running it again finishes the job.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from elf.compiler.naming import numbered, slug
from elf.compiler.overlay.pending import Pending, pending
from elf.git import remotes
from elf.git.branches import (
    Branch,
    default_branch,
    default_remote,
    is_branch_name,
    is_taken,
    operation_in_progress,
)
from elf.git.commits import commit_changes, create_branch
from elf.git.process import DEFAULT_TIMEOUT, GitError
from elf.git.repository import commit_id
from elf.git.worktree import entries_are_in_place, uncommitted
from elf.model.errors import ElfError, UsageError
from elf.review.check.checker import check
from elf.review.diff.comparison import compare
from elf.review.diff.formats import commit_message, subject
from elf.review.diff.sides import committed_files, with_changes
from elf.review.propose_changes import Edit, collect_edits, edits_of, move_out, rebased
from elf.workspace.project import ENTRIES_FOLDER, Workspace
from elf.workspace.proposals import Proposal, forget, remember


@dataclass(frozen=True, kw_only=True)
class Proposed:
    branch: str
    commit: str
    base: str  # the branch that the pull request goes to
    files: list[str]  # from the top of the repository
    remote: str | None
    pushed: bool
    url: str | None  # the page that opens the pull request
    notes: list[str]


class _Wanted(NamedTuple):
    ids: Sequence[str]  # none stands for every change
    branch: str | None
    message: str | None
    remote: str | None  # to push to


def propose(
    workspace: Workspace,
    branch: str | None = None,
    *,
    ids: Sequence[str] = (),
    message: str | None = None,
    push: bool = False,
    keep: bool = False,
    timeout: float = DEFAULT_TIMEOUT,
) -> Proposed:
    top, target = workspace.require_top(), _target(workspace)
    remote = default_remote(top)
    destination = remote if push else None
    if branch is not None and not is_branch_name(branch):
        raise UsageError(f"`{branch}` is not a valid name for a branch.")
    if message is not None and not message.strip():
        raise UsageError("The commit message is empty.")
    if push and remote is None:
        raise ElfError("This repository has no remote to push to. Nothing was changed.")
    notes: list[str] = []
    wanted = _Wanted(ids, branch, message, destination)
    proposal, on_branches = _commit_or_resume(workspace, target, wanted, notes)
    if not keep:
        notes += _move_out(workspace, on_branches)
    if destination:
        _push(workspace, destination, proposal.branch, timeout)
    origin = workspace.checkout.origin() if workspace.checkout else None
    return Proposed(
        branch=proposal.branch,
        commit=commit_id(top, proposal.ref) or "",
        base=target.name,
        files=sorted(proposal.before),
        remote=remote,
        pushed=push or bool(remote and remotes.is_pushed(top, remote, proposal.branch)),
        url=remotes.pull_request_url(origin, target.name, proposal.branch),
        notes=notes,
    )


def _commit_or_resume(
    workspace: Workspace, target: Branch, wanted: _Wanted, notes: list[str]
) -> tuple[Proposal, list[Edit]]:
    """Return the proposal, and every edit that is now safe on a branch."""
    edits, waiting = collect_edits(workspace, notes), pending(workspace)
    if wanted.ids:
        edits = edits_of(wanted.ids, edits, waiting, notes)
    held = [edit for edit in edits if any(_has_edit(each, edit) for each in waiting)]
    new = [edit for edit in edits if not any(_has_edit(each, edit) for each in waiting)]
    if not new and (unfinished := _unfinished(workspace, waiting, held, wanted)):
        return unfinished, held
    _refuse_unless_ready(workspace, new or held, wanted, notes)
    proposal = _create(workspace, new or held, target, wanted, notes)
    notes += _overlaps(proposal, waiting)
    return proposal, held + [e for e in new if workspace.in_repository(e.path) in proposal.before]


def _target(workspace: Workspace) -> Branch:
    top = workspace.require_top()
    if commit_id(top, "HEAD") is None:
        raise ElfError("This branch has no commits yet. Make the first one with git, then propose.")
    if not entries_are_in_place(workspace):
        raise ElfError(f"{ENTRIES_FOLDER} is a link or a submodule. Commit it where it belongs.")
    if workspace.checkout and (operation := operation_in_progress(workspace.checkout.git_dir)):
        raise ElfError(f"A {operation} is in progress. Finish or abort it, then propose.")
    if target := default_branch(top):
        return target
    raise ElfError(
        "This clone has no default branch to start from. "
        "Fetch it, and name it with `git remote set-head origin BRANCH`."
    )


def _has_edit(waiting: Pending, edit: Edit) -> bool:
    """Return whether an earlier proposal, kept or interrupted, already has this edit."""
    return edit.path in waiting.files and waiting.files[edit.path].theirs == edit.edited


def _unfinished(
    workspace: Workspace, waiting: list[Pending], held: list[Edit], wanted: _Wanted
) -> Proposal | None:
    """Return the newest proposal that has files to move out, or is not yet pushed."""
    branch, remote = wanted.branch, wanted.remote
    for each in reversed(waiting):
        name = each.proposal.branch
        is_unpushed = remote and not remotes.is_pushed(workspace.require_top(), remote, name)
        if branch in (None, name) and (is_unpushed or any(_has_edit(each, edit) for edit in held)):
            return each.proposal
    return None


def _refuse_unless_ready(
    workspace: Workspace, edits: list[Edit], wanted: _Wanted, notes: list[str]
) -> None:
    if not edits:
        nothing = f"Nothing to propose: {ENTRIES_FOLDER} has no uncommitted change."
        raise ElfError("\n".join([nothing, *notes]))
    if wanted.branch and is_taken(workspace.require_top(), wanted.branch):
        raise ElfError(f"The branch {wanted.branch} already exists. Choose another name.")
    # A fault in a file that stays behind, or in an enclosing project, is not this proposal's.
    staying = uncommitted(workspace).keys() - {edit.path for edit in edits} if wanted.ids else ()
    found = (p for p in check(workspace) if p.file not in staying and not p.file.startswith("../"))
    if errors := [str(problem) for problem in found if problem.severity == "error"]:
        raise ElfError("\n  ".join(["`elf check` failed, so nothing was proposed:", *errors]))


def _create(
    workspace: Workspace, edits: list[Edit], target: Branch, wanted: _Wanted, notes: list[str]
) -> Proposal:
    top = workspace.require_top()
    start = commit_id(top, target.ref) or ""
    before = committed_files(workspace, start)
    changes = rebased(workspace, edits, start, before)
    if not changes:
        raise ElfError(f"Nothing to propose: {target} already has these changes.")
    report = compare(workspace, before, with_changes(before, changes))
    notes += [f"It weakens {each.id}: {each.reason}." for each in report.weakened[:5]]
    in_repository = {workspace.in_repository(path): blob for path, blob in changes.items()}
    message = f"{wanted.message.strip()}\n" if wanted.message else commit_message(report)
    title = message.partition("\n")[0] if wanted.message else subject(report)
    try:
        commit = commit_changes(top, start, in_repository, message)
    except GitError as error:
        raise GitError(
            f"Git could not make the commit, so nothing was changed:\n{error}"
        ) from error
    proposal = Proposal(
        branch=wanted.branch or _free_name(workspace, title),
        start=start,
        targets=sorted({target.ref, Branch(target.name).ref}),
        before={
            workspace.in_repository(edit.path): edit.committed.id if edit.committed else ""
            for edit in edits
            if edit.path in changes
        },
        made=time.time(),
    )
    remember(workspace, proposal)
    try:
        create_branch(top, proposal.branch, commit)
    except GitError:
        forget(workspace, proposal)
        raise
    return proposal


def _free_name(workspace: Workspace, title: str) -> str:
    top = workspace.require_top()
    stem = f"{'elf-' if is_taken(top, 'elf') else 'elf/'}{slug(title)}"
    return next(name for name in numbered(stem) if not is_taken(top, name))


def _overlaps(proposal: Proposal, waiting: list[Pending]) -> list[str]:
    return [
        f"{each.proposal.branch} also changes {path}, so the two may conflict."
        for each in waiting
        for path in sorted(proposal.before.keys() & each.proposal.before.keys())
    ]


def _move_out(workspace: Workspace, edits: list[Edit]) -> list[str]:
    try:
        return list(move_out(workspace, edits))
    except (GitError, OSError) as error:
        return [f"Some files stay in the work tree; run `elf propose` again to move them. {error}"]


def _push(workspace: Workspace, remote: str, branch: str, timeout: float) -> None:
    try:
        remotes.push(workspace.require_top(), remote, branch, timeout)
    except GitError as error:
        raise GitError(
            f"The push to {remote} failed:\n{error}\n"
            f"Your change is safe on the local branch {branch}, and stays in force. "
            "To try again, run `elf propose --push`."
        ) from error
