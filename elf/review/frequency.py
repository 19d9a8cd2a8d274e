"""Count how often a drafted guard would have fired, so that a reviewer sees a noisy one."""

import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from elf.git.snapshots import WorkTree
from elf.model.entries import Entry, Guard
from elf.model.errors import ElfError
from elf.model.events import ToolCall
from elf.model.rulebook import Rulebook
from elf.obligations.changes import between_commits, file_changes
from elf.policy.changes import FileChange
from elf.policy.policy import Policy
from elf.policy.state import State
from elf.store.journal import Journal
from elf.store.observations import Observations
from elf.workspace.paths import as_text
from elf.workspace.project import Workspace

_COMMITS, _COMMANDS, _EXAMPLES = 100, 2000, 3
_SECONDS = 1.2  # for each of the two counts: the agent's tool must answer within five
_EXAMPLE_CHARS = 80


class _AtCommit(State):
    def __init__(self, changes: Sequence[FileChange]) -> None:
        self._paths = [path for each in changes for path in (each.path, each.moved_from) if path]

    def changed(self, directory: str) -> Collection[str]:
        return self._paths


def firing_rates(guard: Entry[Guard], workspace: Workspace, journal: Journal) -> list[str]:
    """Return a line on the recent commits and one on the recorded commands, where they apply."""
    whens, lines = guard.body.when, []
    if any(when.paths or when.adds or when.removes or when.changed for when in whens):
        try:
            lines.append(_on_commits(guard, workspace))
        except ElfError as error:
            lines.append(f"It could not be tried on recent commits: {error}")
    if any(when.command or when.flags or when.all_flags or when.args for when in whens):
        lines.append(_on_commands(guard, workspace, journal))
    return lines or ["Neither commits nor recorded commands show how often it would fire."]


def _on_commits(guard: Entry[Guard], workspace: Workspace) -> str:
    tree = WorkTree(workspace.checkout) if workspace.checkout else None
    if tree is None or not tree.head:
        return "There are no commits to try it on."
    policy = _alone(guard, workspace, branch=())
    tried, fired, deadline = 0, [], time.monotonic() + _SECONDS
    for old, new, subject in tree.recent_commits(_COMMITS):
        files = between_commits(tree, old, new, tree.differing(old, new))
        tried += 1
        if _fires(policy, guard.body, file_changes(tree, workspace.root, files)):
            fired.append(f"{new[:7]} {subject}")
        if time.monotonic() > deadline:
            break
    needs_pass = any(each.passed for each in guard.body.unless)
    verb = "asked for a passing run" if needs_pass else "fired"
    return f"It would have {verb} on {len(fired)} of the last {tried} commits{_such_as(fired)}"


def _fires(policy: Policy, guard: Guard, changes: Sequence[FileChange]) -> bool:
    def findings() -> Iterator[object]:
        state = _AtCommit(changes)
        commit = ToolCall(tool="bash", command="git commit")
        yield from policy.judge_finish(changes, state).findings
        yield from policy.judge_changes(changes, state, commit=commit).findings
        calls = [ToolCall(tool="write", paths=tuple(state.changed(".")))]
        calls += [replace(commit, command=c) for w in guard.when if w.changed for c in w.command]
        for call in calls:
            yield from policy.decide(call, state).findings

    return any(findings())


def _on_commands(guard: Entry[Guard], workspace: Workspace, journal: Journal) -> str:
    policy = _alone(guard, workspace, branch=(), changed=())
    total, count, fired, deadline = 0, 0, [], time.monotonic() + _SECONDS
    for command, cwd, calls in Observations(journal, workspace.key).commands(_COMMANDS):
        total += calls
        call = ToolCall(tool="bash", command=command, cwd=cwd)
        findings = policy.decide(call, _AtCommit([])).findings
        if any(finding.entry.id == guard.id for finding in findings):
            count += calls
            fired.append(command)
        if time.monotonic() > deadline:
            break
    if not total:
        return "No commands have been recorded to try it on."
    # The branch and the changed files of that time are not known.
    most = "at most " * any(w.branch or w.changed for w in guard.body.when + guard.body.unless)
    return f"It would have fired on {most}{count} of {total} recorded commands{_such_as(fired)}"


def _alone(guard: Entry[Guard], workspace: Workspace, **dropped: tuple[()]) -> Policy:
    """Return a policy of this guard alone, without the keys that history cannot answer."""
    whens = tuple(replace(when, **dropped) for when in guard.body.when)  # type: ignore[arg-type]
    kept = tuple(when for when in whens if any(vars(when).values()))
    narrowed = replace(guard, body=replace(guard.body, when=kept))
    return Policy(Rulebook(guards=(narrowed,)), workspace.root)


def _such_as(examples: Sequence[str]) -> str:
    shown = (as_text(" ".join(text.split())[:_EXAMPLE_CHARS]) for text in examples[:_EXAMPLES])
    return f", such as: {'; '.join(shown)}" if examples else "."
