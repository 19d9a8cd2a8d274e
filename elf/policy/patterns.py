"""Parse and match the first words of a command, as a trigger or a rewrite gives them."""

import shlex
from functools import cache, lru_cache
from typing import NamedTuple

from elf.model.regex import lazy_regex
from elf.model.text import name_set
from elf.shell.commands import Command, program_name

_VERSIONED = lazy_regex(r"(python|pip)(\d)(\.\d+)?")
_SCRIPT_RUNNERS = ("npm", "pnpm", "yarn", "bun")
# With `run` before them, these words name a script, and without it something else.
_OWN_COMMANDS = name_set("add audit ci exec install link pack publish remove run update version")
_BUN_COMMANDS = name_set("build test")


class Pattern(NamedTuple):
    program: str
    words: tuple[str, ...]  # its subcommands and first operands
    flags: tuple[str, ...]  # written among the words, but found wherever the command has them
    others: tuple["Pattern", ...] = ()  # other spellings of the same

    def end_in(self, command: Command) -> int | None:
        """Return the argument position that follows these words, or None if they do not match."""
        if self.program not in program_names(command.program):
            return None
        for _, words, flags, _ in (self, *self.others):
            end = command.after(words)
            if end is not None and all(has_flag(command.flags(end), flag) for flag in flags):
                return end
        return None


@lru_cache(maxsize=256)
def program_names(program: str) -> tuple[str, ...]:
    """Return the names that a program answers to: python3.12 is also python3 and python."""
    versioned = _VERSIONED.fullmatch(program)
    return (program, versioned[1] + versioned[2], versioned[1]) if versioned else (program,)


def split(text: str) -> list[str]:
    return shlex.split(text) if "'" in text or '"' in text else text.split()


@cache
def pattern(text: str) -> Pattern:
    program, *rest = split(text)
    name = program_name(program)
    if not any(word.startswith("-") for word in rest):
        return _with_others(Pattern(name, tuple(rest), ()))
    written = Command(argv=[name, *rest], source=text, cwd="")
    flags = [o.name if o.value is None else f"{o.name}={o.value}" for o in written.parsed.options]
    # The word after an unknown option may be its value, as in `--env production`.
    values = [
        at
        for at in written.parsed.operands
        if at in written.parsed.unsure and rest[at - 1].startswith("-") and "=" not in rest[at - 1]
    ]
    joined = Pattern(
        name,
        tuple(rest[at] for at in written.parsed.operands if at not in values),
        (*flags, *(f"{rest[at - 1]}={rest[at]}" for at in values)),
    )
    return _with_others(
        Pattern(name, tuple(written.operands()), tuple(flags)), *[joined][: len(values)]
    )


def _with_others(first: Pattern, *others: Pattern) -> Pattern:
    """Add the spellings with and without `run`, if the words name a package's script."""
    respelt = []
    for each in (first, *others) if first.program in _SCRIPT_RUNNERS else ():
        script = each.words[1:] if each.words[:1] == ("run",) else each.words
        own = _OWN_COMMANDS | _BUN_COMMANDS if each.program == "bun" else _OWN_COMMANDS
        if script and script[0] not in own:
            respelt.append(
                each._replace(words=("run", *script) if script == each.words else script)
            )
    return first._replace(others=(*others, *respelt))


def has_flag(flags: frozenset[str], flag: str) -> bool:
    """Return whether `flag` is among `flags`. `-rf` is when `-r` and `-f` are."""
    if flag in flags:
        return True
    return len(flag) > 2 and flag[1] != "-" and all(f"-{letter}" in flags for letter in flag[1:])


def has_any_flag(flags: frozenset[str], wanted: tuple[str, ...]) -> bool:
    return any(has_flag(flags, flag) for flag in wanted)
