"""`paths`: a condition on each file that is touched."""

from elf.model.entries import Example, When
from elf.model.events import EDITING_TOOLS
from elf.policy import globs
from elf.policy.conditions.base import AnyOf, Aspect, Subject
from elf.policy.values import bad_glob

WRITING_TOOLS = (*EDITING_TOOLS, "bash")


class Paths(AnyOf):
    key = "paths"
    looks_at = Aspect.FILE
    checks = (bad_glob,)
    option = "--path"
    is_split_in_diff = True

    def holds(self, when: When, subject: Subject) -> bool:
        tools = [*when.tools, *subject.path_tools]
        # An `unless` is about the file that its `when` has counted already.
        counts = subject.held is not None or (
            globs.names_match(tools, subject.call.tool)
            and (not subject.is_read or globs.names_match(tools, "read"))
        )
        if subject.command and not counts:  # `cat` is a read, and `sed -i` a write
            counts = ("read" if subject.is_read else "write") in subject.path_tools
        return counts and bool(subject.path) and subject.call.matches_any(when.paths, subject.path)

    def covers(self, new: When, old: When) -> bool:
        # Paths alone guard only writes, so naming no tool does not mean every tool.
        keeps_tools = bool(new.tools) or set(old.tools).issubset(WRITING_TOOLS)
        return keeps_tools and super().covers(new, old)

    def index_keys(self, when: When) -> set[str]:
        return set(map(globs.anchor, when.paths))

    def lookup_keys(self, subject: Subject) -> frozenset[str]:
        return globs.anchors(subject.path)

    def samples(self, when: When, so_far: list[Example]) -> list[Example]:
        return [*so_far, *(Example(path=glob.replace("**", "*")) for glob in when.paths)]
