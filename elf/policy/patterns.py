"""Parse and match the first words of a command, as a trigger or a rewrite gives them."""

import shlex
from functools import cache
from typing import NamedTuple

from elf.shell.commands import Command, program_name


class Pattern(NamedTuple):
    program: str
    words: tuple[str, ...]  # its subcommands and first operands
    flags: tuple[str, ...]  # written among the words, but found wherever the command has them

    def end_in(self, command: Command) -> int | None:
        """Return the argument position that follows these words, or None if they do not match."""
        end = command.after(self.words) if command.program == self.program else None
        if end is None or not all(has_flag(command.flags(end), flag) for flag in self.flags):
            return None
        return end


def split(text: str) -> list[str]:
    return shlex.split(text) if "'" in text or '"' in text else text.split()


@cache
def pattern(text: str) -> Pattern:
    program, *rest = split(text)
    name = program_name(program)
    if not any(word.startswith("-") for word in rest):
        return Pattern(name, tuple(rest), ())
    written = Command(argv=[name, *rest], source=text, cwd="")
    flags = [o.name if o.value is None else f"{o.name}={o.value}" for o in written.parsed.options]
    return Pattern(name, tuple(written.operands()), tuple(flags))


def has_flag(flags: frozenset[str], flag: str) -> bool:
    """Return whether `flag` is among `flags`. `-rf` is when `-r` and `-f` are."""
    if flag in flags:
        return True
    return len(flag) > 2 and flag[1] != "-" and all(f"-{letter}" in flags for letter in flag[1:])


def has_any_flag(flags: frozenset[str], wanted: tuple[str, ...]) -> bool:
    return any(has_flag(flags, flag) for flag in wanted)
