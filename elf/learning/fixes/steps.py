"""Reduce a parsed command line to the steps that its author meant, so that tries can be compared.

Guards need to know everything that could run. Learning needs the opposite: what the line was for.
"""

import posixpath
import re
from collections.abc import Sequence
from functools import lru_cache

from elf.learning.fixes import programs
from elf.model.frozen import frozen
from elf.shell.analysis import analyse
from elf.shell.commands import Argument, Command
from elf.shell.limits import TooComplexError
from elf.shell.scope import UNKNOWN
from elf.shell.syntax import Joins
from elf.shell.touched import read_by, written_by

_TRIMMING = r"(?:\s2>&1|\s?\| ?(?:head|tail)(?: -[\w ]{1,12})?|\s?\| ?cat)$"
_WRITING_A_FILE = r"cat +(?:<< ?\S+ +)?>>? ?(?!/dev/)[^&>\s]"
_LINES_OF_AN_ERROR = 3
_ONLY_ASKING = frozenset(("--help", "--version", "--dry-run", "--collect-only", "--list"))


@frozen()
class CommandStep:
    words: tuple[str, ...]  # with its variables and wrappers
    core: tuple[str, ...]  # without: `CI=1 uv run .venv/bin/pytest -q` is `pytest -q`
    joins: Joins
    source: str
    cwd: str = "."  # from the folder in which the line began
    folder: str = "."  # the same, or the one that an option such as git's `-C` names
    edits: bool = False  # whether it writes to a file that may be part of the project

    @property
    def program(self) -> str:
        return self.core[0] if self.core else ""

    @property
    def operands(self) -> list[str]:
        return [word for word in self.core[1:] if not word.startswith("-")]

    @property
    def only_asks(self) -> bool:
        """Whether it only asks for help or a dry run. A `-h` that is not last names a host."""
        return self.core[-1:] == ("-h",) or not _ONLY_ASKING.isdisjoint(self.core)

    @property
    def is_piped(self) -> bool:
        return self.joins.before == "|"

    @property
    def written(self) -> str:
        """The source, without a redirect that only joins its two outputs."""
        return self.source.removesuffix(" 2>&1")

    @property
    def sets_variables(self) -> bool:
        return self.program in ("", "export", "unset", "source", ".")

    def runs(self, task: str) -> bool:
        """Return whether it runs the task, as `npm run test:unit` and `./run-tests.sh` do."""
        names = [word.rpartition("/")[2] for word in self.core[:3] if not word.startswith("-")]
        if self.starts_with(*programs.READ_ONLY, *programs.CHANGING_FILES, "git", "cd", "psql"):
            return False
        pattern = rf"(?:run[-_]?)?{task}s?(?::[\w:-]+|-\w+|\.sh|\.py)?"
        return any(re.fullmatch(pattern, name) for name in names) and "install" not in names

    def starts_with(self, *beginnings: str) -> bool:
        return f"{' '.join(self.core[:4])} ".startswith(tuple(f"{each} " for each in beginnings))


def steps(command: str) -> list[CommandStep]:
    """Return the line's own commands in order, without those of substitutions and inner scripts."""
    return list(_steps(command))


def main_steps(command: str) -> list[CommandStep]:
    """Return the steps, without those that only prepare the shell or filter another's output."""
    first = [step for step in steps(command) if not step.is_piped and step.core]
    return [step for step in first if not step.starts_with(*programs.PREPARING)] or first


def last_chain(all_steps: Sequence[CommandStep]) -> Sequence[CommandStep]:
    """Return the steps after the last `;` or `||`. The exit code says nothing of those before."""
    breaks = [n for n, step in enumerate(all_steps) if step.joins.before not in ("&&", "|")]
    return all_steps[max(breaks, default=0) :]


def command_key(command: str) -> str:
    """Return a key that ignores spacing and output trimming. Journals store it: keep it stable."""
    key = " ".join(command.split())
    while key.endswith(("2>&1", "cat")) or "|" in key[-24:]:
        key, trimmed = re.subn(_TRIMMING, "", key)
        if not trimmed:
            break
    return key


def programs_in(command: str) -> set[str]:
    """Return every program that the line may run, wrappers included."""
    return {each.program for each in _commands(command)}


def shows_files(command: str) -> bool:
    """Return whether the output may hold a file's contents or a diff. True if it cannot be told."""
    found = _commands(command)
    echoes = any(each.program in ("echo", "printf") for each in found)
    printing = [c for c in found if not _is_captured(c) and (c.joins.before != "|" or read_by(c))]
    printing = [c for c in printing if read_by(c) or not re.match(_WRITING_A_FILE, c.source)]
    printing += [c for c in found if echoes and _is_captured(c) and read_by(c)]
    return not found or any(_step(each).starts_with(*programs.VIEWERS) for each in printing)


def may_drop_errors(command: str, output: str) -> bool:
    """Return whether the line sends errors where `output` may not show them."""
    if re.search(r"[2&]> ?[^&\s]|> ?\S+ 2>&1", command):
        return True
    if "|&" not in command and "2>&1" not in command:
        return False
    has_errors = False  # whether they flow through the present pipeline
    for step in steps(command):
        if step.is_piped and has_errors and _may_drop(step, output):
            return True
        has_errors = (has_errors and step.is_piped) or "|&" in command or "2>&1" in step.source
    return False


def _may_drop(step: CommandStep, output: str) -> bool:
    written = " ".join(step.core)
    if step.program in ("head", "tail"):
        limit = int(found[0]) if (found := re.search(r"\d{1,9}", written)) else 10
        is_cut = "-c" in step.core or len(output.splitlines()) >= limit
        return is_cut and (step.program == "head" or limit < _LINES_OF_AN_ERROR)
    keeps_errors = step.program in ("grep", "egrep", "rg") and re.search(
        r" -\w*v|(?i:err)", written
    )
    return not (keeps_errors or step.program in ("cat", "tee", "sort"))


@lru_cache(maxsize=128)
def _steps(line: str) -> tuple[CommandStep, ...]:
    own = (c for c in _commands(line) if not (c.wrappers or c.is_nested or _is_captured(c)))
    return tuple(_step(each) for each in own if each.argv or each.assignments)


@lru_cache(maxsize=64)
def _commands(line: str) -> Sequence[Command]:
    try:
        return analyse(line, ".", ".")
    except TooComplexError:
        return ()


def _is_captured(command: Command) -> bool:
    return "substitution" in command.joins.masked_by


def _step(command: Command) -> CommandStep:
    inner = command
    while inner.wrapped and not inner.wrapped.remote and not _has_own_job(inner):
        inner = inner.wrapped
    start = inner.parsed.operands[0] if inner.program == "git" and inner.parsed.operands else 0
    core = (inner.program, *map(_text, inner.args[start:])) if inner.argv else ()
    variables = (f"{a.name}={' '.join(v.source for v in a.values)}" for a in command.assignments)
    path = inner.argv[0] if inner.argv else ""
    if "/" in path and inner.program in ("test", "env") and not path.startswith(("/bin", "/usr")):
        core = (path.removeprefix("./"), *core[1:])  # a project's own script, and not the utility
    files = (path for path in written_by(inner) + list(command.writes) if not _is_scratch(path))
    edits = any(files) or " ".join(core[:2]).startswith(programs.PATCHING)
    cwd, folder = (_folder(each) for each in (command.cwd, inner.directory))
    words = (*variables, *map(_text, command.argv))
    return CommandStep(words, core, command.joins, command.source, cwd, folder, edits)


def _is_scratch(path: str) -> bool:
    return path.startswith(("/dev/", "/tmp/")) or path.endswith(".log")


def _folder(path: str) -> str:
    return "." if UNKNOWN in path else posixpath.normpath(path)


def _has_own_job(wrapper: Command) -> bool:
    """Return whether a wrapper is itself the step: `pnpm build` runs a script, not `build`."""
    if wrapper.program in ("pnpm", "yarn", "bun"):
        return wrapper.operands()[:1] not in (["exec"], ["dlx"], ["x"])
    return wrapper.program in ("git", "find", "fd")


def _text(argument: str) -> str:
    """Return the argument's value, or its source where the value is unknown."""
    if isinstance(argument, Argument) and UNKNOWN in argument:
        return argument.word.source
    return str(argument)
