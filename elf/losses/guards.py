"""Name the built-in guards that answer by what is on disk, and not by the text alone."""

from elf.model.decisions import Decision, Finding
from elf.model.settings import Settings

_BY_STATE = frozenset(
    f"builtin:guards/{name}"
    for name in (
        *("git-discard", "git-reset-hard", "git-clean", "git-branch-delete", "git-worktree-remove"),
        *("rm-recursive", "rm-bulk", "rm-glob-outside"),
    )
)
STASH_DROP = "builtin:guards/git-stash-drop"
PERSON_ONLY = "builtin:guards/person-only"


def judged_by_state(decision: Decision) -> list[Finding]:
    """Return the findings that a look at the disk can confirm or lift."""
    return [finding for finding in decision.blocks if finding.entry.id in _BY_STATE]


def may_pass_in_a_session(decision: Decision, settings: Settings) -> bool:
    """Return whether a call that its text alone blocks could run, depending on the disk."""
    by_state = judged_by_state(decision)
    return settings.own_work == "save" and bool(by_state) and len(by_state) == len(decision.blocks)
