"""`prompt` and `keywords`: conditions on the user's message."""

from functools import lru_cache

from elf.model.entries import When
from elf.policy.conditions.base import AnyOf, Aspect, RegexCondition, Subject
from elf.policy.keywords import fold, has_keyword
from elf.policy.values import empty

_folded_message = lru_cache(maxsize=1)(fold)


class Prompt(RegexCondition):
    key = "prompt"
    looks_at = Aspect.MESSAGE

    def texts(self, subject: Subject) -> tuple[str, ...]:
        return (subject.message,)


class Keywords(AnyOf):
    key = "keywords"
    looks_at = Aspect.MESSAGE
    checks = (empty,)
    option = "--keyword"

    def holds(self, when: When, subject: Subject) -> bool:
        folded = _folded_message(subject.message)
        return any(has_keyword(folded, word) for word in when.keywords)
