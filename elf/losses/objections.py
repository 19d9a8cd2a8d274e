"""Decide whether a line's stakes forbid it, and put the reason in words."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from elf.losses.guards import judged_by_state
from elf.losses.ownership import Owner, Owners
from elf.losses.stakes import MOST_COMMITS, Commits, Stake
from elf.model.decisions import Decision
from elf.workspace.checkout import Checkout
from elf.workspace.paths import as_text, project_path

_NAMED = 3
_YOURS_ONLY = "Name only your own files, and edit your own lines out of theirs."


class Objection(NamedTuple):
    """Why a command may not run."""

    source: str  # the command
    detail: str  # what is at stake
    instead: str = ""  # in place of the guard's own alternative

    def applied_to(self, decision: Decision) -> Decision:
        """Put this in the finding on its command, and drop the other findings that it answers."""
        by_state = judged_by_state(decision)
        found = next((each for each in by_state if each.subject == self.source), by_state[0])
        guard = replace(found.entry.body, instead=self.instead or found.entry.body.instead)
        entry = replace(found.entry, body=guard)
        explained = replace(found, entry=entry, subject=self.source, detail=self.detail)
        others = (each for each in decision.findings if each not in by_state)
        return replace(decision, findings=(explained, *others))


def objection_to(
    stakes: Sequence[Stake], owners: Owners, root: Path, folder: Path
) -> Objection | None:
    """Return the first reason against the line, or None if only the session's own work is lost.

    `folder` is where the agent's shell is.
    """
    for stake in stakes:
        if stake.doubt:
            return cannot_tell(stake.source, stake.doubt)
        by_owner: dict[Owner, list[str]] = {owner: [] for owner in Owner}
        for path in dict.fromkeys(stake.files):
            by_owner[owners.of(path)].append(path)
        if theirs := [*by_owner[Owner.PERSON], *stake.unwatched]:
            detail = f"It would destroy the person's uncommitted work in {listed(theirs, root)}."
            return Objection(stake.source, f"{detail} {_YOURS_ONLY}", _stash_of(theirs, folder))
        if stake.committed_folders:
            detail = (
                f"It would delete the committed folder {listed(stake.committed_folders, root)}."
            )
            return Objection(stake.source, detail)
        if stake.commits:
            return _objection_to_commits(stake.source, stake.commits[0])
        if unknown := by_owner[Owner.UNKNOWN]:
            reason = "the place is outside the project, or too large to list"
            detail = f"ELF cannot tell whose work is in {listed(unknown, root)}, because {reason}."
            return Objection(stake.source, detail)
    return None


def cannot_tell(source: str, reason: str) -> Objection:
    return Objection(source, f"ELF cannot tell what it would destroy, because {as_text(reason)}.")


def listed(paths: Sequence[str], root: Path) -> str:
    """Name the first few paths, from the project root, and count the rest."""
    names = ", ".join(as_text(project_path(root, path)) for path in sorted(paths)[:_NAMED])
    return f"{names} and {len(paths) - _NAMED:,} more" if len(paths) > _NAMED else names


def _stash_of(paths: Sequence[str], folder: Path) -> str:
    """Return a command that sets these files aside, or nothing if no stash can hold them."""
    shared = os.path.commonpath(paths)
    checkout = Checkout.around(Path(shared))
    if checkout is None or any("/.git/" in f"{path}/" for path in paths):
        return ""
    is_here = checkout == Checkout.around(folder)
    start = folder if is_here else checkout.root
    named = sorted(paths) if len(paths) <= _NAMED else [shared]
    git = ["git"] if is_here else ["git", "-C", str(start)]
    names = (os.path.relpath(path, start) for path in named)
    option = "--all" if len(paths) <= _NAMED else "--include-untracked"
    return as_text(shlex.join([*git, "stash", "push", option, "--", *names]))


def _objection_to_commits(source: str, commits: Commits) -> Objection:
    name = commits.ref.removeprefix("refs/").removeprefix("heads/")
    number = f"{commits.number}{' or more' * (commits.number == MOST_COMMITS)}"
    detail = f"It would drop {number} commit{'s' * (commits.number > 1)} of {name}"
    backup = shlex.join(["git", "branch", f"backup/{name}-{commits.tip[:7]}", commits.tip[:12]])
    advice = "Give them another branch first, and it can run."
    return Objection(source, f"{detail} that no other ref holds. {advice}", backup)
