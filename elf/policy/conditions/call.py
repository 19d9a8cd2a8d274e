"""`output`, `tools`, `input` and `directory`: conditions on a tool call as a whole."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from elf.model.entries import Example, When
from elf.model.errors import Fault, KeyPath
from elf.policy import globs, regexes
from elf.policy.conditions.base import AnyOf, Aspect, Condition, RegexCondition, Subject
from elf.policy.conditions.paths import WRITING_TOOLS
from elf.policy.values import bad_directory, bad_name, bad_regex


class Output(RegexCondition):
    key = "output"
    looks_at = Aspect.RESULT

    def texts(self, subject: Subject) -> tuple[str, ...]:
        call = subject.call.raw
        return tuple(filter(None, (call.output, call.error)))


class Directory(AnyOf):
    key = "directory"
    looks_at = Aspect.CALL
    checks = (bad_directory,)

    def holds(self, when: When, subject: Subject) -> bool:
        call = subject.call
        place = call.directory(subject.command) if subject.command else subject.path
        places = [place] if subject.command or subject.path else call.places
        return any(call.is_under(each, when.directory) for each in places)

    def samples(self, when: When, so_far: list[Example]) -> list[Example]:
        return [replace(e, directory=when.directory[0]) if e.command else e for e in so_far]


class Tools(AnyOf):
    key = "tools"
    looks_at = Aspect.CALL
    checks = (bad_name,)
    option = "--tool"

    def holds(self, when: When, subject: Subject) -> bool:
        # Of a change that is made already, the tool is not known.
        tools = WRITING_TOOLS if subject.call.is_of_state else (subject.call.tool,)
        return any(globs.names_match(when.tools, tool) for tool in tools)

    def conflict(self, when: When, given: Sequence[Condition]) -> tuple[str, str] | None:
        on_command = [each.key for each in given if each.looks_at is Aspect.COMMAND]
        if on_command and not globs.names_match(when.tools, "bash"):
            return f"only bash has `{on_command[0]}`", "Add bash to `tools`."
        return None

    def samples(self, when: When, so_far: list[Example]) -> list[Example]:
        tool = globs.sample(when.tools[0])
        made = [replace(each, tool=tool) if each.path else each for each in so_far]
        return made if made or tool == "bash" else [Example(tool=tool)]


class Input(Condition):
    key = "input"
    looks_at = Aspect.CALL

    def holds(self, when: When, subject: Subject) -> bool:
        arguments = subject.call.raw.input
        return all(
            any(regexes.found(regex, regexes.encode(text)) for text in _texts_at(arguments, name))
            for name, regex in when.input.items()
        )

    def covers(self, new: When, old: When) -> bool:
        return new.input.items() <= old.input.items()

    def faults(self, when: When, at: KeyPath) -> Iterator[Fault]:
        for name, regex in when.input.items():
            yield from bad_regex(regex, (*at, name))

    def samples(self, when: When, so_far: list[Example]) -> list[Example]:
        return []  # no text can be made up from a regex


def _texts_at(value: object, path: str) -> Iterator[str]:
    """Yield the texts at a dotted path. A list stands for each item, unless an index follows."""
    head, _, rest = path.partition(".")
    if isinstance(value, list):
        indexed = {str(index): item for index, item in enumerate(value)}
        for item, inner in (
            [(indexed[head], rest)] if head in indexed else [(v, path) for v in value]
        ):
            yield from _texts_at(item, inner)
    elif not path:
        if value is not None:
            yield value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    elif isinstance(value, Mapping):
        # A name may have a dot of its own.
        yield from _texts_at(value[path], "") if path in value else _texts_at(value.get(head), rest)


def example_tool(when: When) -> str:
    """Return the tool for an example that is no command, or "" if `when` names none."""
    return next((globs.sample(tool) for tool in when.tools if tool != "bash"), "")
