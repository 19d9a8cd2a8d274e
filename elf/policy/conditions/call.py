"""`output`, `tools` and `directory`: conditions on a tool call as a whole."""

from collections.abc import Sequence
from dataclasses import replace

from elf.model.entries import Example, When
from elf.policy.conditions.base import AnyOf, Aspect, Condition, RegexCondition, Subject
from elf.policy.values import bad_directory, empty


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
    checks = (empty,)
    option = "--tool"

    def holds(self, when: When, subject: Subject) -> bool:
        return subject.call.tool in map(str.lower, when.tools)

    def conflict(self, when: When, given: Sequence[Condition]) -> tuple[str, str] | None:
        on_command = [each.key for each in given if each.looks_at is Aspect.COMMAND]
        if on_command and "bash" not in map(str.lower, when.tools):
            return f"only bash has `{on_command[0]}`", "Add bash to `tools`."
        return None

    def samples(self, when: When, so_far: list[Example]) -> list[Example]:
        return [replace(each, tool=when.tools[0]) if each.path else each for each in so_far]


def example_tool(when: When) -> str:
    """Return the tool for an example that is no command, or "" if `when` names none."""
    return next((tool for tool in when.tools if tool != "bash"), "")
