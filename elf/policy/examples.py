"""Test an entry against its `examples`. They are only matched, and never executed."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from elf.model.entries import Body, Entry, Example, Guard, Heuristic, Memory, Rewrite, Step, When
from elf.model.errors import Fault, KeyPath
from elf.model.events import ToolCall
from elf.model.rulebook import Rulebook
from elf.policy import globs, scenarios
from elf.policy.conditions import conditions_of, is_at_finish
from elf.policy.conditions.base import Aspect
from elf.policy.conditions.call import example_tool
from elf.policy.policy import Policy
from elf.workspace.paths import project_path

AnyBody = TypeVar("AnyBody", bound=Body)

_NOWHERE = Path("/project")


class Trial(NamedTuple):
    keys: KeyPath
    example: Example
    expected: bool  # whether the entry must fire


def trials(entry: Entry[Body]) -> list[Trial]:
    """Return the examples, except a rewrite's, and a memory's prompts, which need recall."""
    body = entry.body
    if isinstance(body, Rewrite) or body.examples is None:
        return []
    found = [
        Trial(("examples", key, index), _resolved(given, entry), expected)
        for key, expected in (("match", True), ("skip", False))
        for index, given in enumerate(getattr(body.examples, key))
    ]
    return [each for each in found if each.example.path or not isinstance(body, Memory)]


def failures(entry: Entry[Body], root: Path, rulebook: Rulebook | None = None) -> Iterator[Fault]:
    """Yield a fault for each failing example. A rewrite's may rely on the others in `rulebook`."""
    if isinstance(entry.body, Rewrite):
        yield from _rewrite_failures(_narrowed(entry, entry.body), root, rulebook or Rulebook())
    for keys, example, expected in trials(entry):
        if fires(entry, example, root) != expected:
            verb = "does not fire" if expected else "fires"
            message = f"{entry.id} {verb} on its `{keys[1]}` example {_describe(example)}."
            yield Fault(keys, "example-failed", message, "Correct the trigger or the example.")


def fires(entry: Entry[Body], example: Example, root: Path) -> bool:
    body = entry.body
    if isinstance(body, Guard):
        policy = Policy(Rulebook(guards=(_narrowed(entry, body),)), root)
        return bool(scenarios.decide(policy, example).findings)
    if isinstance(body, Heuristic):
        policy = Policy(Rulebook(heuristics=(_narrowed(entry, body),)), root)
        state = scenarios.ExampleState(example, policy)
        if example.prompt and policy.advice_for_prompt(example.prompt, state, agent=example.agent):
            return True
        is_call = not example.prompt or any(
            (example.command, example.path, example.output, example.tool)
        )
        return is_call and bool(policy.advice_for_tool(scenarios.tool_call(example), state))
    if isinstance(body, Memory):
        path = project_path(root, example.path, example.directory)
        return any(globs.matches(glob, path) for glob in body.paths)
    return not isinstance(body, Rewrite)  # a golden rule always applies


def _narrowed(entry: Entry[Body], body: AnyBody) -> Entry[AnyBody]:
    return Entry(name=entry.name, origin=entry.origin, body=body)


def _resolved(given: str | Example, entry: Entry[Body]) -> Example:
    whens = entry.body.when if isinstance(entry.body, Guard | Heuristic) else ()
    if isinstance(given, str):
        readings = [_completed(each, when) for when in whens for each in _readings(given, when)]
    else:
        readings = list(dict.fromkeys(_completed(given, when) for when in whens))
    # With several triggers, it is read as the first that it sets off would read it.
    firing = (each for each in readings if len(readings) > 1 and fires(entry, each, _NOWHERE))
    alone = Example(prompt=given) if isinstance(given, str) else given
    return next(firing, readings[0] if readings else alone)


def _completed(example: Example, when: When) -> Example:
    """Fill in what the example leaves out and the trigger implies: a file, a tool, a system."""
    if (example.old or example.new) and not example.path:
        example = replace(example, path=globs.sample(next(iter(when.paths), "FILE")))
    needs_tool = example.input or (example.path and Aspect.FILE in _aspects(when))
    if needs_tool and not (example.tool or example.command):
        example = replace(example, tool=example_tool(when))
    return replace(example, os=example.os or next(iter(when.os), None))


def _aspects(when: When) -> set[Aspect]:
    return {condition.looks_at for condition in conditions_of(when)}


def _readings(text: str, when: When) -> Iterator[Example]:
    """Yield what a bare string may stand for, given what `when` looks at."""
    tool, aspects = example_tool(when), _aspects(when)
    if Aspect.MESSAGE in aspects:
        yield Example(prompt=text)
    elif when.adds or when.removes:
        yield Example(new=text) if when.adds else Example(old=text)
    elif is_at_finish(when):
        yield Example(history=(Step(edit=text),))
    elif Aspect.COMMAND in aspects or min(aspects, default=Aspect.CALL) >= Aspect.CALL:
        yield Example(command=text)
    elif Aspect.RESULT in aspects:
        yield Example(output=text, tool=tool)
    else:
        # `echo x > .env` is a command, but a path may have blanks too.
        path, command = Example(path=text, tool=tool), Example(command=text)
        yield from (command, path) if " " in text else (path,)


def _rewrite_failures(entry: Entry[Rewrite], root: Path, rulebook: Rulebook) -> Iterator[Fault]:
    others = [other for other in rulebook.rewrites if other.id != entry.id]
    for index, example in enumerate(entry.body.examples):
        call = ToolCall(tool="bash", command=example.command, cwd=example.directory)
        alone = _rewritten(call, [entry], root)
        if example.becomes not in (alone, _rewritten(call, [entry, *others], root)):
            message = f"{entry.id} makes {alone!r} of {example.command!r}, not {example.becomes!r}."
            keys = ("examples", index)
            yield Fault(keys, "example-failed", message, "Correct the rewrite or the example.")


def _rewritten(call: ToolCall, entries: list[Entry[Rewrite]], root: Path) -> str:
    applied = tuple(replace(e, body=replace(e.body, mode="apply")) for e in entries)
    rewritten = Policy(Rulebook(rewrites=applied), root).decide(call).rewritten
    return rewritten.command if rewritten else call.command


def _describe(example: Example) -> str:
    values = (example.command, example.prompt, example.path, example.output)
    shown = [repr(value) for value in (*values, example.new or example.old, example.input) if value]
    return ", ".join(shown) or ("at the finish" if example.history else repr(example.tool))
