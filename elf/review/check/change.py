"""`elf check --base` and `--staged`: judge a change by the guards, whoever has made it."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from elf.git.branches import default_branch
from elf.git.differences import Difference, on_disk_since, staged_since
from elf.git.process import run_git
from elf.git.repository import UnsupportedRepositoryError, commit_id, merge_base
from elf.git.trees import Blob
from elf.model.actions import Action
from elf.model.decisions import Finding
from elf.model.entries import BUILTIN, Entry, Guard, When
from elf.model.errors import Problem, Severity, UsageError
from elf.model.rulebook import Rulebook
from elf.policy.changes import BeforeAndAfter, FileChange
from elf.policy.conditions import aspect_of, conditions_of, is_at_finish
from elf.policy.conditions.base import Aspect
from elf.policy.policy import Policy
from elf.policy.state import State
from elf.privacy.redaction import redact
from elf.review.diff.comparison import DEEPEN, work_tree_edits
from elf.review.diff.sides import committed_files, read_sides, with_changes
from elf.review.packages import projects_to_compare
from elf.workspace.paths import absolute_path, as_text, project_path
from elf.workspace.project import Workspace

_MAX_LINES = 20  # of one guard in one file
_LINE_CHARS = 200


class ChangeReport(NamedTuple):
    problems: list[Problem]
    not_checkable: list[str]  # the ids of guards that need a session, wholly or in part
    notices: Sequence[str]


class _ChangeState(State):
    def __init__(self, top: Path, root: Path, changed: Collection[str]) -> None:
        self._top, self._root, self._changed = top, root, changed
        self._seen = [project_path(root, absolute_path(top, path)) for path in changed]

    def seen_from(self, root: Path) -> State:
        return _ChangeState(self._top, root, self._changed)

    def branch(self, directory: str) -> str | None:
        current = os.fsdecode(run_git(self._top, "branch", "--show-current")).strip()
        # GitHub checks a pull request out with a detached HEAD.
        return current or os.environ.get("GITHUB_HEAD_REF") or None

    def changed(self, directory: str) -> Collection[str]:
        return self._seen


def check_change(workspace: Workspace, base: str | None, *, staged: bool = False) -> ChangeReport:
    """Judge the disk, or the index, against the merge base with `base`, or else against HEAD."""
    try:
        return _judged(workspace, base, staged=staged)
    except UnsupportedRepositoryError as error:
        if base is not None:
            raise
        # The pre-commit hook must not stop every commit in such a repository.
        return ChangeReport([], [], [f"The staged change was not judged. {error}"])


def _judged(workspace: Workspace, base: str | None, *, staged: bool) -> ChangeReport:
    top, root = workspace.require_top(), workspace.root
    head = commit_id(top, "HEAD")
    fork_point = None if base is None else _fork_point(top, base)
    others = (
        projects_to_compare(workspace, commit_id(top, base or head) or head, head)
        if head
        else workspace.above
    )
    guards = [
        replace(guard, base=place)
        for place in ("", *others)
        for guard in _guards_of_both_sides(workspace.at(place), base or head, head)
    ]
    checkable = [_checkable_part(guard) for guard in guards]
    left_out = sorted({g.id for g, part in zip(guards, checkable, strict=True) if g != part})
    policy = Policy(Rulebook(guards=tuple(checkable)), root)
    if not policy.judges_finish:  # a diff takes time, and in a partial clone the network
        return ChangeReport([], left_out, ())
    if fork_point is None:
        differences, changed = _next_commit(top, head)
    else:
        differences = changed = (staged_since if staged else on_disk_since)(top, fork_point)
    paths = [path for each in changed for path in (each.path, each.moved_from) if path]
    changes = [_file_change(top, root, each) for each in differences]
    decision = policy.judge_finish(changes, _ChangeState(top, root, paths))
    problems = [problem for finding in decision.findings for problem in _problems(finding, root)]
    return ChangeReport(problems, left_out, decision.notices)


def _fork_point(top: Path, base: str) -> str:
    if commit_id(top, "HEAD") is None:
        raise UsageError("This repository has no commit yet. To check the first, use --staged.")
    if commit_id(top, base) is None:
        raise UsageError(f"This clone has no commit or branch `{base}`. {DEEPEN}")
    if (shared := merge_base(top, "HEAD", base)) is None:
        raise UsageError(f"HEAD shares no commit with `{base}`. {DEEPEN}")
    return shared


def _next_commit(top: Path, head: str | None) -> tuple[list[Difference], list[Difference]]:
    """Return what the next commit changes, and what the whole branch will then have changed."""
    staged = staged_since(top, head)
    if merged := commit_id(top, "MERGE_HEAD"):  # what a merge brings in is not this commit's work
        own = {each.path for each in staged_since(top, merged)}
        staged = [each for each in staged if each.path in own]
    default = default_branch(top)
    start = merge_base(top, "HEAD", default.ref) if default else None
    return staged, staged_since(top, start) if start else staged


def _guards_of_both_sides(
    workspace: Workspace, base: str | None, head: str | None
) -> list[Entry[Guard]]:
    """Return the team's guards, so that a change cannot remove the guard that it breaks."""
    at_head = committed_files(workspace, head)
    now = with_changes(at_head, work_tree_edits(workspace, at_head))
    sides = read_sides(workspace, committed_files(workspace, base), now)
    guards = (guard for side in sides for guard in side.rulebook.guards)
    return [guard for guard in dict.fromkeys(guards) if guard.origin != BUILTIN]


def _checkable_part(guard: Entry[Guard]) -> Entry[Guard]:
    whens = tuple(when for when in guard.body.when if _is_checkable(when, guard.body.unless))
    return replace(guard, body=replace(guard.body, when=whens))


def _is_checkable(when: When, unless: Sequence[When]) -> bool:
    """Return whether a diff shows both that `when` holds and that nothing has lifted it."""
    is_on_files = when.adds or when.removes or is_at_finish(when)
    may_be_lifted = any(
        _needs_a_call(each) or each.tools or (each.passed and when.changed) for each in unless
    )
    return bool(is_on_files) and not (_needs_a_call(when) or may_be_lifted)


def _needs_a_call(when: When) -> bool:
    return bool(when.agent or when.input) or aspect_of(conditions_of(when)) is Aspect.COMMAND


def _file_change(top: Path, root: Path, difference: Difference) -> FileChange:
    path, source = (
        name and project_path(root, absolute_path(top, name))
        for name in (difference.path, difference.moved_from)
    )
    return FileChange(path, partial(_contents, difference), source)


def _contents(difference: Difference) -> BeforeAndAfter:
    def read(side: Blob | Path | None) -> bytes:
        return State().read(side) if isinstance(side, Path) else side.read() if side else b""

    return BeforeAndAfter(read(difference.old), read(difference.new))


def _problems(finding: Finding, root: Path) -> Iterator[Problem]:
    entry, guard = finding.entry, finding.entry.body
    file = as_text(project_path(root, finding.path, entry.base))
    severity: Severity = "error" if finding.action is Action.BLOCK else "warning"
    advice = " ".join(filter(None, [guard.why, guard.instead and f"Instead: {guard.instead}"]))
    # A log is read by many, and the line may be the very secret that the guard is about.
    shown = [
        (line.number, str(line._replace(number=0, text=redact(line.text)[:_LINE_CHARS])))
        for line in finding.lines[:_MAX_LINES]
    ]
    for number, cause in shown or [(1, finding.detail)]:
        message = f"{entry.id}: {guard.text.strip().removesuffix('.')}. {cause}"
        yield Problem(file, number, "guard", message, advice, severity)
