"""The table of trigger keys: one condition for each field of `When`."""

from elf.model.entries import When
from elf.policy.conditions import call, command, message, paths
from elf.policy.conditions.base import Condition

CONDITIONS: dict[str, Condition] = {
    condition.key: condition
    for condition in (
        message.Prompt(),
        message.Keywords(),
        command.Words(),
        command.Flags(),
        command.AllFlags(),
        command.UnlessFlags(),
        command.Args(),
        call.Output(),
        paths.Paths(),
        call.Tools(),
        call.Directory(),
        command.Builtin(),
    )
}


def conditions_of(when: When) -> list[Condition]:
    """Return the conditions of the keys that are given. Raise KeyError if a key has none."""
    return [CONDITIONS[key] for key, value in vars(when).items() if value]


def covers(new: When, old: When) -> bool:
    """Return whether `new` is sure to hold wherever `old` does."""
    return all(each.value(old) and each.covers(new, old) for each in conditions_of(new))
