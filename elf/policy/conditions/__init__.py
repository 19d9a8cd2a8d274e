"""The table of trigger keys: one condition for each field of `When`."""

from elf.model.entries import When
from elf.policy.conditions import call, command, content, message, paths, situation
from elf.policy.conditions.base import Aspect, Condition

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
        command.Operands(),
        call.Output(),
        paths.Paths(),
        content.Adds(),
        content.Removes(),
        call.Tools(),
        call.Input(),
        call.Directory(),
        command.Builtin(),
        situation.Agent(),
        situation.System(),
        situation.OnBranch(),
        situation.Changed(),
        situation.Passed(),
    )
}
_COSTS = {Aspect.FILE: 1, Aspect.REPOSITORY: 2}


def conditions_of(when: When) -> list[Condition]:
    """Return the given keys' conditions, cheapest first. Raise KeyError if a key has none."""
    given = [CONDITIONS[key] for key, value in vars(when).items() if value]
    return sorted(given, key=_cost) if len(given) > 1 else given


def aspect_of(conditions: list[Condition]) -> Aspect:
    """Return the subjects on which a `when` with these conditions is judged."""
    finest = min((each.looks_at for each in conditions), default=Aspect.CALL)
    if finest > Aspect.CALL and CONDITIONS["changed"] in conditions:
        return Aspect.FINISH
    return min(finest, Aspect.CALL)


def _cost(condition: Condition) -> int:
    return _COSTS.get(condition.looks_at, 0)


def covers(new: When, old: When) -> bool:
    """Return whether `new` is sure to hold wherever `old` does."""
    return all(each.value(old) and each.covers(new, old) for each in conditions_of(new))


def is_at_finish(when: When) -> bool:
    return aspect_of(conditions_of(when)) is Aspect.FINISH
