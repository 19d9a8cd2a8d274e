"""Find the faults of a well-formed entry, such as a bad regex or a `when` that cannot hold."""

from collections.abc import Iterator

from elf.model.entries import BUILTIN, KEY_SYNTAX, Body, Guard, Heuristic, Memory, Rewrite, When
from elf.model.errors import Fault, KeyPath
from elf.model.fields import Syntax
from elf.policy.conditions import conditions_of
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


def faults(body: Body, origin: str) -> Iterator[Fault]:
    if isinstance(body, Guard | Heuristic):
        if not body.when:
            yield Fault(("when",), "impossible-when", "`when` is empty, so it never holds.")
        for index, when in enumerate(body.when):
            yield from _when_faults(when, ("when", index), origin, guard=isinstance(body, Guard))
    elif isinstance(body, Memory):
        yield from item_faults(body.paths, ("paths",), bad_glob)
    elif isinstance(body, Rewrite):
        yield from _rewrite_faults(body)


def _when_faults(when: When, at: KeyPath, origin: str, *, guard: bool) -> Iterator[Fault]:
    if not (given := conditions_of(when)):
        yield Fault(at, "impossible-when", "`when` names no trigger.", "Add `command` or `paths`.")
    elif conflict := next(_conflicts(when, guard=guard), None):
        key, because, suggestion = conflict
        message = f"This `when` can never hold: {because}."
        yield Fault((*at, key), "impossible-when", message, suggestion)
    for condition in given:
        yield from condition.faults(when, (*at, condition.key))
        if KEY_SYNTAX[condition.key] is Syntax.INTERNAL and origin != BUILTIN:
            message = f"`{condition.key}` is for ELF's own guards."
            yield Fault((*at, condition.key), "unknown-key", message, "Use `flags` or `args`.")


def _conflicts(when: When, *, guard: bool) -> Iterator[tuple[str, str, str]]:
    """Yield each key that keeps `when` from ever holding, with the reason and a suggestion."""
    given = conditions_of(when)
    for each in given:
        if guard and not each.looks_at.is_for_guards:
            because = f"a guard decides before a tool runs, and does not see `{each.key}`"
            yield each.key, because, "Make it a heuristic."
    on_message = [each.key for each in given if each.looks_at is Aspect.MESSAGE]
    on_call = [each.key for each in given if each.key not in on_message]
    if on_message and on_call:
        because = f"`{on_message[0]}` looks at a message and `{on_call[0]}` at a tool call"
        yield on_call[0], because, "To fire on either, write a list of two `when`s."
    for each in given:
        if conflict := each.conflict(when, given):
            yield each.key, *conflict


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
