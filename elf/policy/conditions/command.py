"""`command`, the flag keys, `args` and `builtin`: conditions on each command of a line."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from elf.model.entries import Example, When
from elf.policy.conditions.base import (
    AnyOf,
    Aspect,
    Condition,
    Evidence,
    RegexCondition,
    Subject,
    Texts,
)
from elf.policy.parsed_call import ParsedCall
from elf.policy.patterns import has_any_flag, pattern, program_names
from elf.policy.predicates import PREDICATES
from elf.policy.values import bad_command, bad_flag, bad_regex
from elf.shell.commands import Command

_MESSAGE_FILE_OPTIONS = {"gh": ("-F", "--body-file", "--notes-file"), "git": ("-F", "--file")}


class Words(Condition):
    key = "command"
    looks_at = Aspect.COMMAND
    checks = (bad_command,)
    is_split_in_diff = True

    def holds(self, when: When, subject: Subject) -> bool:
        return bool(_ends(when, subject))

    def covers(self, new: When, old: When) -> bool:
        starts = [text.split() for text in new.command]
        return all(any(text.split()[: len(s)] == s for s in starts) for text in old.command)

    def index_keys(self, when: When) -> set[tuple[str, str]]:
        patterns = (each for p in map(pattern, when.command) for each in (p, *p.others))
        return {(p.program, "".join(p.words[-1:]).removeprefix("./")) for p in patterns}

    def lookup_keys(self, subject: Subject) -> list[tuple[str, str]]:
        if not (command := subject.command):
            return []
        words = dict.fromkeys(("", *(arg.removeprefix("./") for arg in command.args)))
        return [(name, word) for name in program_names(command.program) for word in words]

    def samples(self, when: When, so_far: list[Example]) -> list[Example]:
        return [*so_far, *(Example(command=text) for text in when.command)]


class _FlagCondition(Condition):
    """The flag keys are judged together, as they must hold after the same words of `command`."""

    looks_at = Aspect.COMMAND
    checks = (bad_flag,)

    def holds(self, when: When, subject: Subject) -> bool:
        return subject.command is not None and any(
            not has_any_flag(flags, when.unless_flags)
            and all(has_any_flag(flags, spellings) for spellings in _required(when))
            for flags in map(subject.command.flags, _ends(when, subject))
        )

    def index_keys(self, when: When) -> set[str]:
        flags = next(iter(_required(when)), ())
        # A command has -rf also when it has -r and -f.
        return {*flags, *(flag[:2] for flag in flags if not flag.startswith("--"))}

    def lookup_keys(self, subject: Subject) -> frozenset[str]:
        return subject.command.flags() if subject.command else frozenset()


class Flags(_FlagCondition, AnyOf):
    key = "flags"
    option = "--flag"

    def samples(self, when: When, so_far: list[Example]) -> list[Example]:
        return _with_words(so_far, when.flags[:1])


class AllFlags(_FlagCondition):
    key = "all_flags"

    def covers(self, new: When, old: When) -> bool:
        return all(any(set(had) <= set(group) for had in old.all_flags) for group in new.all_flags)

    def samples(self, when: When, so_far: list[Example]) -> list[Example]:
        return _with_words(so_far, [spellings[0] for spellings in when.all_flags if spellings])


class UnlessFlags(_FlagCondition):
    key = "unless_flags"
    option = "--unless-flag"

    def covers(self, new: When, old: When) -> bool:
        return set(new.unless_flags) <= set(old.unless_flags)

    def conflict(self, when: When, given: Sequence[Condition]) -> tuple[str, str] | None:
        if any(set(spellings) <= set(when.unless_flags) for spellings in _required(when)):
            return "it needs a flag that it also rules out", "Remove one."
        return None


class Args(RegexCondition):
    key = "args"
    looks_at = Aspect.COMMAND
    checks = (bad_regex,)
    ignore_case = False

    def texts(self, subject: Subject) -> Texts:
        command = subject.command
        return (*command.args, *_messages(command, subject.call)) if command else ()


class Operands(Condition):
    key = "operands"
    looks_at = Aspect.COMMAND

    def holds(self, when: When, subject: Subject) -> bool:
        return subject.command is not None and any(
            bool(subject.command.operands(end)) == (when.operands == "required")
            for end in _ends(when, subject)
        )

    def covers(self, new: When, old: When) -> bool:
        # They are counted from the end of `command`: `git` with none is not `git push` with none.
        has_same_start = new.operands == "required" or new.command == old.command
        return has_same_start and super().covers(new, old)

    def samples(self, when: When, so_far: list[Example]) -> list[Example]:
        return _with_words(so_far, ["NAME"] if when.operands == "required" else [])


class Builtin(Condition):
    key = "builtin"
    looks_at = Aspect.COMMAND

    def holds(self, when: When, subject: Subject) -> bool | Evidence:
        if subject.command is None:
            return False
        details = [PREDICATES[name](subject.command, subject.call) for name in when.builtin]
        return None not in details and Evidence(" ".join(filter(None, details)))

    def covers(self, new: When, old: When) -> bool:
        return set(new.builtin) <= set(old.builtin)


def _messages(command: Command, call: ParsedCall) -> Iterator[str | bytes]:
    """Yield the text of a commit or a pull request that is given as a file, or as input."""
    options = _MESSAGE_FILE_OPTIONS.get(command.program, ())
    for option in command.parsed.options if options else ():
        if option.name in options:
            name = option.value or "".join(command.args[option.position + 1 :][:1])
            if name in ("-", "/dev/stdin"):
                yield command.stdin or ""
            elif name:
                yield call.text_of(name, command)


def _ends(when: When, subject: Subject) -> list[int]:
    """Return the argument position that follows each matching item of `command`."""
    # An `unless` that names no command goes on from the words of the `when`.
    texts = when.command or (subject.held.command if subject.held else ())
    if subject.command is None:
        return []
    ends = [pattern(text).end_in(subject.command) for text in texts] or [0]
    return [end for end in ends if end is not None]


def _required(when: When) -> list[tuple[str, ...]]:
    """Return the groups of flags of which the command needs one each."""
    return [spellings for spellings in (when.flags, *when.all_flags) if spellings]


def _with_words(examples: list[Example], words: Sequence[str]) -> list[Example]:
    return [replace(e, command=" ".join([e.command, *words])) for e in examples if e.command]
