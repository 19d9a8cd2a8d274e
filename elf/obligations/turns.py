"""Take a baseline as a turn begins, and at its finish judge what the turn itself changed."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from os.path import normpath
from pathlib import Path

from elf.git.snapshots import Move, WorkTree
from elf.git.status import stamp
from elf.model.decisions import Decision, Finding
from elf.obligations.baseline import Baseline
from elf.obligations.changes import between_commits, file_changes, since_commit
from elf.obligations.marks import line_marks, place, without_earlier
from elf.obligations.state import WorkTreeState, matching
from elf.policy.changes import BeforeAndAfter, FileChange
from elf.policy.policy import Policy
from elf.store.cache import digest
from elf.workspace.paths import project_path

_MAX_READ_FILES = 500  # of those that are uncommitted as a turn begins


def take_baseline(policy: Policy, state: WorkTreeState, agent: str) -> Baseline:
    """Note what is uncommitted now, and which of its lines the content guards match."""
    tree = state.facts.tree
    paths = sorted(tree.uncommitted, key=lambda path: tree.uncommitted[path].kind == "untracked")
    read = since_commit(tree, tree.head, paths[:_MAX_READ_FILES])
    found = policy.judge_changes(file_changes(tree, policy.root, read), state, agent=agent)
    lines: dict[str, dict[str, list[str]]] = {}
    for finding in found.findings:
        file = project_path(tree.top, finding.path, f"{policy.root}/{finding.entry.base}")
        lines.setdefault(file, {})[place(finding)] = line_marks(finding)
    return Baseline(
        head=tree.head,
        log_position=tree.log_position(),
        ids={path: sides.new for path, sides in read.items()},
        stamps={path: _stamp(tree, path) for path in paths[_MAX_READ_FILES:]},
        lines=lines,
    )


def judge_turn(
    start: Baseline, policy: Policy, state: WorkTreeState, agent: str, muted: Collection[str]
) -> tuple[Decision, list[str]]:
    """Return what is unmet, and the files that the turn changed, from the top."""
    tree = state.facts.tree
    moves = [*tree.moves_since(start.head, start.log_position), *merges(tree)]
    paths = _changed_files(tree, start, moves)
    if not paths:
        return Decision(), []
    read = since_commit(tree, start.head, paths - start.stamps.keys())
    changes = file_changes(tree, policy.root, read)
    unread = since_commit(tree, "", paths & start.stamps.keys())
    changes += [
        FileChange(each.path, lambda: BeforeAndAfter(b"", b""))
        for each in file_changes(tree, policy.root, unread)
    ]
    decision = policy.judge_finish(changes, state, agent=agent, muted=muted)
    findings = list(decision.findings)
    if any(finding.lines for finding in findings):
        earlier = brought_in(moves, paths, policy, state, agent)
        for path in paths & start.lines.keys():
            for key, marks in start.lines[path].items():
                earlier.setdefault(key, []).extend(marks)
        findings = without_earlier(findings, earlier)
    return replace(decision, findings=tuple(findings)), sorted(paths)


def content_key(finding: Finding, paths: Iterable[str], state: WorkTreeState) -> str:
    """Hash a finding's guard and the content at fault, among the files that the turn changed."""
    if finding.lines:
        return digest(place(finding), line_marks(finding))
    tree, root = state.facts.tree, Path(normpath(state.root / finding.entry.base))
    watched = [glob for when in finding.entry.body.when for glob in when.changed]
    ids = [(path, tree.id_on_disk(path)) for path in matching(tree.top, paths, root, watched)]
    return digest(finding.entry.id, ids)


def merges(tree: WorkTree) -> list[Move]:
    """Return what an unfinished merge brings in, as a move."""
    return [Move(tree.merge_base(tree.merging), tree.merging, False)] if tree.merging else []


def brought_in(
    moves: Iterable[Move],
    paths: Collection[str],
    policy: Policy,
    state: WorkTreeState,
    agent: str = "",
) -> dict[str, list[str]]:
    """Return the marks of the lines that pulls, merges and switches changed in these files."""
    tree = state.facts.tree
    marks: dict[str, list[str]] = {}
    for old, new, is_commit in moves:
        if not is_commit:
            changes = file_changes(tree, policy.root, between_commits(tree, old, new, paths))
            for finding in policy.judge_changes(changes, state, agent=agent).findings:
                marks.setdefault(place(finding), []).extend(line_marks(finding))
    return marks


def _changed_files(tree: WorkTree, start: Baseline, moves: Iterable[Move]) -> set[str]:
    """Return the files that the turn committed or left uncommitted, if they differ from before."""
    touched = {*tree.uncommitted, *start.ids, *start.stamps}
    for move in moves:
        touched |= tree.differing(move.old, move.new) if move.is_commit else set()

    def has_changed(path: str) -> bool:
        if path in start.stamps:
            return _stamp(tree, path) != start.stamps[path]
        now = tree.id_on_disk(path)
        if tree.merging and now == tree.id_at(tree.merging, path):
            return False
        return now != (start.ids[path] if path in start.ids else tree.id_at(start.head, path))

    return set(filter(has_changed, touched))


def _stamp(tree: WorkTree, path: str) -> str:
    return str(tuple(stamp(f"{tree.top}/{path}") or ()))
