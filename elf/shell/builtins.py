"""Apply the commands that change the shell's own state: assignments, `cd`, `read`, `set`."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from elf.shell.commands import Command
from elf.shell.expansion import Expander
from elf.shell.scope import UNKNOWN, Scope, home
from elf.shell.skeleton import DECLARATIONS
from elf.shell.syntax import Assignment
from elf.shell.touched import file_key
from elf.shell.wrappers import SHELLS


def keeps_assignments(argv: Sequence[str]) -> bool:
    return not argv or argv[0] in DECLARATIONS or argv[0] == "read"


def assign(assignments: Iterable[Assignment], scope: Scope, expander: Expander) -> None:
    for name, words, is_array, appends in assignments:
        before = (scope.lookup(name) or (UNKNOWN,)) if appends else ()
        if is_array:
            scope.variables[name] = (*before, *expander.arguments(words))
        else:
            scope.variables[name] = (" ".join(before) + expander.text(words[0].parts),)


def apply(command: Command, scope: Scope) -> bool:
    """Apply a builtin's effect, assuming that it succeeds. Return True if that is all it does."""
    match command.program:
        case "cd" | "pushd" | "popd":
            _move(command, scope)
        case "read":
            names = command.operands() or ["REPLY"]
            line = (command.stdin or UNKNOWN).partition("\n")[0]
            fields = line.split(maxsplit=len(names) - 1) + [UNKNOWN] * len(names)
            scope.variables.update({n: (field,) for n, field in zip(names, fields, strict=False)})
        case "unset" | "mapfile" | "readarray" | "getopts":
            scope.variables.update({name: (f"${{{name}}}",) for name in command.operands()})
        case "set" if "pipefail" in command.args:
            scope.pipefail = sets_pipefail(command.args)
        case "set" if command.parsed.dashes is not None:
            scope.variables["@"] = tuple(command.operands(command.parsed.dashes))
        case "shift" if "@" in scope.variables:
            scope.variables["@"] = scope.variables["@"][1:]
        case "tee" if command.stdin:
            for name in command.operands():
                scope.files[file_key(command.cwd, name)] = command.stdin
            return False
        case _:
            return command.program in DECLARATIONS
    return True


def sets_pipefail(args: Sequence[str]) -> bool:
    """Return whether the arguments of `set`, or of a shell, switch pipefail on."""
    return any(word == "pipefail" and option.startswith("-") for option, word in pairwise(args))


def runs_as_shell_script(command: Command, text: str) -> bool:
    """Return whether the command hands `text`, the content of the file it names, to a shell."""
    is_given_to_shell = any(wrapper in SHELLS for wrapper in command.wrappers[-1:])
    if is_given_to_shell or command.program in ("source", "."):
        return True
    return "/" in command.argv[0] and not re.match(r"#!(?!.*sh\b)", text)


def _move(command: Command, scope: Scope) -> None:
    target = next(iter(command.operands()), home())
    if command.program == "popd":
        *rest, target = scope.folders or (scope.cwd,)
        scope.folders = tuple(rest)
    elif command.program == "pushd":
        scope.folders += (scope.cwd,)
    elif target == "-":
        target = (scope.lookup("OLDPWD") or (UNKNOWN,))[0]
    scope.change_directory(target)
