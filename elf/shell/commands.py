"""The parsed command that guards and learning work with."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from elf.model.events import Shell
from elf.model.regex import lazy_regex
from elf.shell.options import Arguments, parse_arguments
from elf.shell.programs import has_subcommands
from elf.shell.scope import join
from elf.shell.syntax import Assignment, Joins, Word

_DECORATION = lazy_regex(r"(?<=.)(?:@[^@]*|\.(?:exe|cmd|bat))$", re.IGNORECASE)
_DIRECTORY_OPTIONS = {
    "git": ("-C",),
    "make": ("-C", "--directory"),
    "npm": ("-C", "--prefix"),
    "pnpm": ("-C", "--dir"),
    "yarn": ("--cwd",),
    "bun": ("--cwd",),
    "uv": ("--directory",),
    "env": ("-C", "--chdir"),
    "sudo": ("-D", "--chdir"),
    "terraform": ("-chdir",),
    "tofu": ("-chdir",),
}


class Argument(str):
    """An expanded argument that keeps the source word it came from."""

    word: Word

    @classmethod
    def of(cls, value: str, word: Word) -> "Argument":
        argument = cls(value)
        argument.word = word
        return argument


def program_name(path: str) -> str:
    """Strip the folder, a Windows extension and a package runner's `@version` from a program."""
    return _DECORATION.sub("", path.replace("\\", "/").rpartition("/")[2][-255:])


class Redirected(NamedTuple):
    """The output that a command is predicted to send to a file."""

    path: str
    text: str
    appends: bool


@dataclass(kw_only=True)
class Command:
    """One program that a line would run, with its expanded arguments."""

    argv: Sequence[str]  # empty for redirects that belong to no single command
    source: str  # the simple command, as written, of which this is all or the wrapped part
    cwd: str
    shell: Shell = "bash"  # the one that runs it
    stdin: str | None = None  # None unless it is fed by a pipe or a redirect
    writes: tuple[str, ...] = ()  # targets of redirects, in full
    redirected: Redirected | None = None
    reads: tuple[str, ...] = ()
    wrappers: tuple[str, ...] = ()  # the programs that it runs through, outermost first
    remote: bool = False  # in a container or on another machine
    on_path: bool = True  # looked up as at the prompt, not by a package runner or elsewhere
    is_nested: bool = False  # in a script that is given to a shell as text
    is_doubtful: bool = False  # salvaged from a line that has no valid parse
    follows_guess: bool = False  # an expansion up to here may have another value when it runs
    wraps_from: int | None = None  # for a wrapper, where in `args` the wrapped command starts
    wrapped: "Command | None" = None  # what a wrapper runs, unless it is given a script as text
    assignments: tuple[Assignment, ...] = ()  # as written
    joins: Joins = Joins()  # noqa: RUF009 (it is immutable)

    @property
    def innermost(self) -> "Command":
        """The command behind all wrappers: `pytest` in `sudo -u app uv run --with rich pytest`."""
        return self.wrapped.innermost if self.wrapped else self

    @cached_property
    def program(self) -> str:
        return program_name(self.argv[0]) if self.argv else ""

    @cached_property
    def args(self) -> Sequence[str]:
        return self.argv[1:]

    @cached_property
    def parsed(self) -> Arguments:
        return parse_arguments(self.program, self.args)

    @cached_property
    def directory(self) -> str:
        """The working folder: `cwd`, or the one that an option such as git's `-C` names."""
        folder = self.cwd
        names = _DIRECTORY_OPTIONS.get(self.program, ())
        first_operand = next(iter(self.parsed.operands), None)
        end = first_operand if has_subcommands(self.program) else self.wraps_from
        for option in self.parsed.options if names else ():
            if option.name in names and option.value and (end is None or option.position < end):
                folder = join(folder, option.value)
        return folder

    def operands(self, start: int = 0) -> list[str]:
        return [self.args[position] for position in self.parsed.operands if position >= start]

    def values(self, *names: str) -> list[str]:
        return [o.value for o in self.parsed.options if o.name in names and o.value is not None]

    def has(self, *names: str) -> bool:
        return any(option.name in names for option in self.parsed.options)

    def after(self, words: Sequence[str]) -> int | None:
        """Return the position in `args` after these leading operands, or None if they differ."""
        end = 0
        operands = iter(self.parsed.operands)
        for word in words:
            for position in operands:
                if self.args[position].removeprefix("./") == word.removeprefix("./"):
                    end = position + 1
                    break
                if position not in self.parsed.unsure:
                    return None
            else:
                return None
        return end

    def flags(self, after: int = 0) -> frozenset[str]:
        """Return every spelling of the flags of the (sub)command whose words end at `after`.

        `-rf` gives `-r`, `-f` and `-rf`, and `--to x` gives `--to` and `--to=x`. A wrapped
        command's flags are its own, and a short global option is not the subcommand's:
        `docker compose -f x.yml rm` is not forced.
        """
        is_wrapper = self.wraps_from is not None and after <= self.wraps_from
        end = self.wraps_from if is_wrapper else None
        start = after if has_subcommands(self.program) else 0
        if (start, end) not in self._flags:
            self._flags[start, end] = self._spellings(start, len(self.args) if end is None else end)
        return self._flags[start, end]

    @cached_property
    def _flags(self) -> dict[tuple[int, int | None], frozenset[str]]:
        return {}

    def _spellings(self, start: int, end: int) -> frozenset[str]:
        found: set[str] = set() if self.parsed.dashes is None else {"--"}
        for name, value, position in self.parsed.options:
            is_global = position < start and len(name) == 2 and value is not None
            if position < end and not is_global:
                written = self.args[position]
                found.add(written)
                if value is not None:
                    found.add(f"{name}={value}")
                elif position + 1 in self.parsed.unsure and position + 1 < end:
                    found.add(f"{written}={self.args[position + 1]}")  # it may be its value
                if not written.endswith("=false"):
                    found.update((name, written.partition("=")[0]))
        return frozenset(found)
