"""`adds` and `removes`: conditions on what a write changes in a file."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from elf.model.entries import Example, When
from elf.model.errors import Fault, KeyPath
from elf.policy import globs, regexes
from elf.policy.changes import BeforeAndAfter, FileChange, surplus
from elf.policy.conditions.base import Aspect, Condition, Evidence, RegexCondition, Subject
from elf.policy.conditions.paths import WRITING_TOOLS
from elf.policy.patterns import pattern
from elf.policy.state import MAX_FILE_BYTES
from elf.policy.values import bad_regex
from elf.policy.writes import WRITING_PROGRAMS
from elf.workspace.paths import is_absolute
from elf.workspace.project import ENTRIES_FOLDER

_OVERSIZED = ""  # the index key under which every such guard gets to give its notice
_REGEX_SYNTAX = frozenset("\\^$.|?*+()[]{}")


def _matches_nothing(regex: str, at: KeyPath) -> Iterator[Fault]:
    if not regex:
        yield Fault(at, "empty-value", "The regex is empty.", "For any text, write `.+`.")


class _Content(RegexCondition):
    looks_at = Aspect.FILE
    checks = (bad_regex, _matches_nothing)
    ignore_case = False
    is_split_in_diff = True
    is_removal = False

    def patterns(self, when: When) -> list[str]:
        return list(map(regexes.by_line, self.value(when)))

    def texts(self, subject: Subject) -> tuple[bytes, ...]:
        contents = subject.call.changes[subject.path].contents
        return (contents.before if self.is_removal else contents.after,)

    def holds(self, when: When, subject: Subject) -> bool | Evidence:
        call, path = subject.call, subject.path
        change = None if subject.is_read else call.changes.get(path)
        if change is None or not _is_code(path, subject.held or when) or change.is_binary:
            return False
        if change.is_oversized:
            if not call.is_ignored(path):
                limit = f"{MAX_FILE_BYTES // 10**6} MB"
                call.notices.append(f"ELF did not check the text of {path}: it is over {limit}.")
            return False
        found = subject.search(self, self.texts(subject))
        patterns = [each for each in self.value(when) if regexes.by_line(each) in found]
        if not patterns:
            return False
        lines = surplus(patterns, _in_scope(change, when, subject), removed=self.is_removal)
        return bool(lines) and not call.is_ignored(path) and Evidence(lines=lines)

    def index_keys(self, when: When) -> list[str]:
        return [*self.patterns(when), _OVERSIZED]

    def lookup_keys(self, subject: Subject) -> Iterable[str]:
        change = None if subject.is_read else subject.call.changes.get(subject.path)
        if change is None or change.is_binary:
            return ()
        return [_OVERSIZED] if change.is_oversized else subject.search(self, self.texts(subject))

    def conflict(self, when: When, given: Sequence[Condition]) -> tuple[str, str] | None:
        if when.tools and not any(globs.names_match(when.tools, tool) for tool in WRITING_TOOLS):
            because = f"`{self.key}` sees only what {', '.join(WRITING_TOOLS)} write"
            return because, "Remove `tools`. For another tool's arguments, use `input`."
        commands = [pattern(text) for text in when.command if text.strip()]
        if commands and not any(
            each.program in WRITING_PROGRAMS
            or (each.program == "git" and each.words in ((), ("commit",)))
            for each in commands
        ):
            because = f"`{self.key}` sees writes and commits, and not `{when.command[0]}`"
            return because, "Remove `command`, or make it `git commit`."
        return None

    def samples(self, when: When, so_far: list[Example]) -> list[Example]:
        """Make up a write where the regex is plain text, and otherwise nothing."""
        texts = [text for text in self.value(when) if _REGEX_SYNTAX.isdisjoint(text)][:1]
        files = [each for each in so_far if each.path] or [Example(path="FILE")]
        return [
            replace(each, old=text) if self.is_removal else replace(each, new=text)
            for each in files
            for text in texts
        ]


class Adds(_Content):
    key = "adds"


class Removes(_Content):
    key = "removes"
    is_removal = True


def _is_code(path: str, when: When) -> bool:
    """Leave out scratch files elsewhere, and ELF's entries, which quote what they forbid.

    `paths` can still reach out to either.
    """
    if f"/{ENTRIES_FOLDER}/" in f"/{path}":
        return any(ENTRIES_FOLDER in glob for glob in when.paths)
    return bool(when.paths) or not is_absolute(path)


def _in_scope(change: FileChange, when: When, subject: Subject) -> BeforeAndAfter:
    """Return the contents, where a move into or out of `paths` adds or removes everything."""
    contents, watched = change.contents, (subject.held or when).paths
    moved_to = subject.call.moves.get(change.path)
    if moved_to and (not watched or subject.call.matches_any(watched, moved_to)):
        return BeforeAndAfter(b"", b"")  # it is judged under its new name
    if change.moved_from and watched and not subject.call.matches_any(watched, change.moved_from):
        return contents._replace(before=b"")
    return contents
