"""Parse a command's arguments into options, their values and operands."""

from collections.abc import Sequence
from typing import NamedTuple

from elf.shell.programs import ONE_DASH, has_subcommands, takes_value, unabbreviated

_LONGEST_BUNDLE = 32


class Option(NamedTuple):
    name: str  # "-f", also out of a bundle, or "--force"
    value: str | None
    position: int


class Arguments(NamedTuple):
    options: list[Option]
    operands: list[int]  # positions
    unsure: set[int]  # operands that may be an option of sorts, or the value of an unknown one
    dashes: int | None  # the position of `--`


def parse_arguments(program: str, args: Sequence[str]) -> Arguments:
    options: list[Option] = []
    operands: list[int] = []
    unsure: set[int] = set()
    level = program  # or with its subcommands so far, such as "docker compose"
    position = 0
    while position < len(args):
        arg = args[position]
        if arg == "--":
            operands += range(position + 1, len(args))
            return Arguments(options, operands, unsure, position)
        if not _is_option(level, arg):
            operands.append(position)
            if position == 0 and program in ("cargo", "rustup") and arg.startswith("+"):
                unsure.add(position)  # a toolchain, which is a global option in all but form
            if program in ("make", "gmake", "just") and "=" in arg:
                unsure.add(position)  # a variable, and no target
            if has_subcommands(level):
                level = f"{level} {arg}"
        else:
            *switches, (name, value) = _split(program, level, arg)
            options += [Option(switch, None, position) for switch, _ in switches]
            takes_next = value is None and takes_value(level, name)
            if takes_next and position + 1 < len(args):
                value = args[position + 1]
            elif value is None and not name.startswith("--no-"):
                unsure.add(position + 1)
            options.append(Option(name, value, position))
            position += takes_next
        position += 1
    return Arguments(options, operands, unsure, None)


def _is_option(level: str, arg: str) -> bool:
    if len(arg) < 2 or arg[0] != "-":
        return False
    # Text such as "- fix it" is no option, but a joined value may have blanks: -m"fix it".
    name = arg.partition("=")[0]
    return name.split() == [name] or any(
        takes_value(level, f"-{c}") for c in arg.split()[0][1:_LONGEST_BUNDLE]
    )


def _split(program: str, level: str, arg: str) -> list[tuple[str, str | None]]:
    name, equals, value = arg.partition("=")
    if arg.startswith("--") or program in ONE_DASH:
        return [(unabbreviated(level, name), value if equals else None)]
    found: list[tuple[str, str | None]] = []
    for index, letter in enumerate(arg[1:], 2):
        rest = arg[index:]
        if takes_value(level, f"-{letter}") or not rest[:1].isalnum() or index > _LONGEST_BUNDLE:
            return [*found, (f"-{letter}", rest.removeprefix("=") if rest else None)]
        found.append((f"-{letter}", None))
    return found
