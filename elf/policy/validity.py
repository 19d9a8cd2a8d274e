"""Find the faults of a well-formed entry, such as a bad regex or a `when` that cannot hold."""

from collections.abc import Iterator
from itertools import chain

from elf.model.entries import (
    BUILTIN,
    KEY_SYNTAX,
    Body,
    Examples,
    Guard,
    Heuristic,
    Memory,
    Rewrite,
    When,
)
from elf.model.errors import Fault, KeyPath
from elf.model.fields import Syntax
from elf.policy.conditions import aspect_of, conditions_of, covers, is_at_finish
from elf.policy.conditions.base import Aspect
from elf.policy.values import (
    bad_command,
    bad_directory,
    bad_flag,
    bad_glob,
    is_one_command,
    item_faults,
)

SHELL_SYNTAX = frozenset("|&;<>()`$\\\"'\n")
_ON_CALL = (Aspect.COMMAND, Aspect.FILE, Aspect.RESULT, Aspect.CALL)
_Conflict = tuple[str, str, str]  # the key, the reason and a suggestion


def faults(body: Body, origin: str) -> Iterator[Fault]:
    if isinstance(body, Guard | Heuristic):
        yield from _trigger_faults(body, origin)
    elif isinstance(body, Memory):
        yield from item_faults(body.paths, ("paths",), bad_glob)
    elif isinstance(body, Rewrite):
        yield from _rewrite_faults(body)
    if not isinstance(body, Rewrite) and body.examples:
        yield from _example_faults(body.examples)


def _trigger_faults(body: Guard | Heuristic, origin: str) -> Iterator[Fault]:
    if not body.when:
        yield Fault(("when",), "impossible-when", "`when` is empty, so it never holds.")
    parts = [("when", body.when, _when_conflicts), ("unless", body.unless, _unless_conflicts)]
    items = [(name, at, when, find) for name, whens, find in parts for at, when in enumerate(whens)]
    bad_values = [
        fault for name, at, when, _ in items for fault in _value_faults(when, (name, at), origin)
    ]
    yield from bad_values
    # Comparing keys parses their values, which must be sound.
    for name, at, when, find in () if bad_values else items:
        if conflict := next(chain(_conflicts(when, body), find(when, body)), None):
            key, because, suggestion = conflict
            message = f"This `{name}` can never hold: {because}."
            yield Fault((name, at, key), "impossible-when", message, suggestion)


def _value_faults(when: When, at: KeyPath, origin: str) -> Iterator[Fault]:
    if not (given := conditions_of(when)):
        message = f"`{at[0]}` names no trigger."
        yield Fault(at, "impossible-when", message, "Add `command` or `paths`.")
    for condition in given:
        yield from condition.faults(when, (*at, condition.key))
        if KEY_SYNTAX[condition.key] is Syntax.INTERNAL and origin != BUILTIN:
            message = f"`{condition.key}` is for ELF's own guards."
            yield Fault((*at, condition.key), "unknown-key", message, "Use `flags` or `args`.")


def _conflicts(when: When, body: Guard | Heuristic) -> Iterator[_Conflict]:
    """Yield what keeps a `when` or an `unless` from ever holding, whatever the other says."""
    given = conditions_of(when)
    for each in given:
        if isinstance(body, Guard) and not each.looks_at.is_for_guards:
            because = f"a guard decides before a tool runs, and does not see `{each.key}`"
            yield each.key, because, "Make it a heuristic."
    on_message, on_call = _keys_on(when, Aspect.MESSAGE), _keys_on(when, *_ON_CALL)
    if on_message and on_call:
        because = f"`{on_message[0]}` looks at a message and `{on_call[0]}` at a tool call"
        yield on_call[0], because, "To fire on either, write a list of two `when`s."
    for each in given:
        if conflict := each.conflict(when, given):
            yield each.key, *conflict


def _when_conflicts(when: When, body: Guard | Heuristic) -> Iterator[_Conflict]:
    given = conditions_of(when)
    if when.passed:
        yield "passed", "`passed` says when an entry is lifted", "Move it under `unless`."
    if isinstance(body, Heuristic) and is_at_finish(when):
        because = "`changed` alone is judged at the finish, which gives no advice"
        yield "changed", because, "Add `command`, or make it a guard with `action: warn`."
    if given and any(conditions_of(each) and covers(each, when) for each in body.unless):
        yield given[0].key, "`unless` lifts it wherever it would", "Narrow the `unless`."


def _unless_conflicts(unless: When, body: Guard | Heuristic) -> Iterator[_Conflict]:
    if unless.passed and not any(when.changed for when in body.when):
        because = "`passed` is about the `changed` files, and `when` names none"
        yield "passed", because, "Add `changed` to `when`, with the files that the command checks."
    aspects = {aspect_of(conditions_of(when)) for when in body.when}
    if aspects == {Aspect.MESSAGE} and (keys := _keys_on(unless, *_ON_CALL)):
        yield keys[0], f"`when` looks at a message and `{keys[0]}` at a tool call", "Remove it."
    if Aspect.MESSAGE not in aspects and (keys := _keys_on(unless, Aspect.MESSAGE)):
        yield keys[0], f"`when` looks at a tool call and `{keys[0]}` at a message", "Remove it."
    if aspects == {Aspect.FINISH} and (keys := _keys_on(unless, Aspect.COMMAND, Aspect.CALL)):
        because = f"`changed` alone is judged at the finish, where there is no `{keys[0]}`"
        yield keys[0], because, "For a command that must have run, use `passed`."


def _keys_on(when: When, *aspects: Aspect) -> list[str]:
    return [each.key for each in conditions_of(when) if each.looks_at in aspects]


def _example_faults(examples: Examples) -> Iterator[Fault]:
    for key in ("match", "skip"):
        for index, example in enumerate(getattr(examples, key)):
            for number, step in enumerate(() if isinstance(example, str) else example.history):
                if sum(map(bool, vars(step).values())) != 1:
                    at = ("examples", key, index, "history", number)
                    message = "A step of `history` is one `edit`, `pass` or `fail`."
                    yield Fault(at, "bad-value", message, "Write `[edit: a.py, pass: pytest]`.")


def _rewrite_faults(rewrite: Rewrite) -> Iterator[Fault]:
    yield from item_faults(rewrite.directory, ("directory",), bad_directory)
    yield from item_faults(rewrite.unless_flags, ("unless_flags",), bad_flag)
    if not rewrite.from_ or not all(map(str.strip, rewrite.from_)):
        yield Fault(("from",), "empty-value", "`from` names no words to replace.")
    elif rewrite.target == "command":
        yield from item_faults(rewrite.from_, ("from",), bad_command)
    if not rewrite.to.strip():
        yield Fault(("to",), "empty-value", "`to` is empty.", "To forbid a command, use a guard.")
    elif rewrite.target == "command":
        if not is_one_command(rewrite.to) or not set(rewrite.to).isdisjoint("|&;<>`#\n"):
            message = "`to` must be the first words of one command."
            yield Fault(("to",), "bad-rewrite", message, "Put a pipe or a chain in a script.")
    elif unsafe := sorted(SHELL_SYNTAX.intersection(rewrite.to)):
        message = f"`to` has {unsafe[0]!r}, which the shell would read as syntax."
        yield Fault(("to",), "bad-rewrite", message, "Use plain words.")
