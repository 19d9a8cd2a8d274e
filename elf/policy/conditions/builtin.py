"""`builtin`: the predicates on a command that only ELF's own guards may name."""

from elf.model.entries import When
from elf.policy.conditions.base import Aspect, Condition, Subject
from elf.policy.predicates import PREDICATES


class Builtin(Condition):
    key = "builtin"
    looks_at = Aspect.COMMAND

    def holds(self, when: When, subject: Subject) -> bool | str:
        if subject.command is None:
            return False
        details = [PREDICATES[name](subject.command, subject.call.root) for name in when.builtin]
        return None not in details and (" ".join(filter(None, details)) or True)

    def covers(self, new: When, old: When) -> bool:
        return set(new.builtin) <= set(old.builtin)
