"""`output`: a condition on a tool's result."""

from elf.policy.conditions.base import Aspect, RegexCondition, Subject


class Output(RegexCondition):
    key = "output"
    looks_at = Aspect.RESULT

    def texts(self, subject: Subject) -> tuple[str, ...]:
        call = subject.call.raw
        return tuple(filter(None, (call.output, call.error)))
