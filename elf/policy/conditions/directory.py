"""`directory`: a condition on where the command runs, or where the file lies."""

from dataclasses import replace

from elf.model.entries import Example, When
from elf.policy.conditions.base import AnyOf, Aspect, Subject
from elf.policy.values import bad_directory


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
