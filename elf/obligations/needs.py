"""Tell from the entries alone what they need of git."""

from elf.model.entries import Entry, Guard, Heuristic
from elf.model.rulebook import Rulebook


def guards_needing_git(rulebook: Rulebook) -> list[str]:
    """Return the ids of the guards that are not in force outside git, wholly or in part."""
    needy = (
        guard.id
        for guard in rulebook.guards
        if any(when.changed or when.branch for when in guard.body.when)
        or any(unless.changed for unless in guard.body.unless)
    )
    return list(dict.fromkeys(needy))


def needs_base(rulebook: Rulebook) -> bool:
    """Return whether an entry has `changed`, whose base may be HEAD when the session began."""
    entries: list[Entry[Guard | Heuristic]] = [*rulebook.guards, *rulebook.heuristics]
    return any(when.changed for entry in entries for when in (*entry.body.when, *entry.body.unless))
