"""A command line as the steps that its author meant, so that two tries at one thing compare equal.

Guards need to know everything that could run. Learning needs the opposite: what the line was for.
"""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from elf.learning.fixes import programs

_SEPARATORS = ("&&", "||", "|", "|&", ";", "&", "\n")
_REDIRECT = r"(?<=\s)(?:\d?>&\d|[\d&]?>>? ?[^\s;&|]{1,200})"
_TRIMMING = r"(?:\s2>&1|\s?\| ?(?:head|tail)(?: -[\w ]{1,12})?|\s?\| ?cat)$"
_ONLY_ASKING = frozenset(("--help", "--version", "--dry-run", "--collect-only", "--list"))
_LONGEST = 1000


@dataclass(frozen=True)
class Step:
    words: tuple[str, ...]  # as written
    follows: str = ""  # the operator before it

    @property
    def core(self) -> tuple[str, ...]:
        """Without variables and runners: `CI=1 uv run .venv/bin/pytest -q` is `pytest -q`."""
        return _core(self.words)

    @property
    def program(self) -> str:
        return self.core[0] if self.core else ""

    @property
    def operands(self) -> list[str]:
        return [word for word in self.core[1:] if not word.startswith("-")]

    @property
    def only_asks(self) -> bool:
        """Whether it does no work. A `-h` that is not last names a host."""
        return self.core[-1:] == ("-h",) or not _ONLY_ASKING.isdisjoint(self.core)

    @property
    def is_piped(self) -> bool:
        return self.follows in ("|", "|&")

    def starts_with(self, *beginnings: str) -> bool:
        return f"{' '.join(self.core[:4])} ".startswith(tuple(f"{each} " for each in beginnings))


@lru_cache(maxsize=64)
def steps(command: str) -> tuple[Step, ...]:
    found, words, follows = [], list[str](), ""
    for token in (*_tokens(command), ";"):
        operator = token.strip("()\n") or ";"
        if token and operator in _SEPARATORS:
            if words:
                found.append(Step(tuple(words), follows))
            follows = operator if words or operator != ";" else follows
            words = []
        else:
            words.append(token)
    return tuple(found)


def main_steps(command: str) -> list[Step]:
    """Without those that only prepare the shell, or filter another's output."""
    first = [step for step in steps(command) if not step.is_piped and step.core]
    return [step for step in first if not step.starts_with(*programs.PREPARING)] or first


def last_chain(all_steps: Sequence[Step]) -> Sequence[Step]:
    """The steps after the last `;` or `||`. The exit code says nothing of those before."""
    breaks = [n for n, step in enumerate(all_steps) if step.follows != "&&" and not step.is_piped]
    return all_steps[max(breaks, default=0) :]


def program_of(command: str) -> str:
    return next((step.program for step in reversed(main_steps(command))), "")


def command_key(command: str) -> str:
    """The same for two spellings that differ only in spacing, or in how much output they show."""
    key = " ".join(command.split())
    while key.endswith(("2>&1", "cat")) or "|" in key[-24:]:
        key, trimmed = re.subn(_TRIMMING, "", key)
        if not trimmed:
            break
    return key


def shows_files(command: str) -> bool:
    """Whether its output may well be a file's contents, or a diff."""
    return any(step.starts_with(*programs.VIEWERS) for step in main_steps(command))


def may_drop_errors(command: str, output: str) -> bool:
    """Whether it ends by sending its errors down a pipe that may not have let them through."""
    last = re.split(r"&&|;|\n", command[-_LONGEST:])[-1]
    if not re.search(r"2>&1 *\||\|&", last):
        return False
    return any(_may_drop(step, output) for step in steps(last) if step.is_piped)


def _may_drop(step: Step, output: str) -> bool:
    written = " ".join(step.core)
    if step.program == "head":
        limit = re.search(r"\d{1,9}", written)
        return "-c" in step.core or len(output.splitlines()) >= (int(limit[0]) if limit else 10)
    keeps_errors = re.search(r" -\w{0,9}v|(?i:err|fail)", written)
    return step.program in ("grep", "egrep", "rg", "wc") and not keeps_errors


def _tokens(command: str) -> list[str]:
    text = re.sub(_REDIRECT, "", command[:_LONGEST].replace("\\\n", " "))
    if not re.search(r"""[^\w ./=:@,+-]""", text):
        return text.split()
    lexer = shlex.shlex(text, posix=True, punctuation_chars="();|&\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        return list(lexer)
    except ValueError:  # an unclosed quote
        return text.split()


@lru_cache(maxsize=256)
def _core(words: tuple[str, ...]) -> tuple[str, ...]:
    while words:
        words = (words[0].rpartition("/")[2] if "=" not in words[0] else words[0], *words[1:])
        if not (skipped := _runner_length(words)):
            break
        words = words[skipped:]
    while words[:1] == ("git",) and words[1:2] in (("-C",), ("-c",), ("--no-pager",)):
        words = ("git", *words[2 if words[1] == "--no-pager" else 3 :])
    return words


def _runner_length(words: tuple[str, ...]) -> int:
    if re.match(r"[A-Za-z_]\w*=", words[0]):
        return 1
    name = re.sub(r"^(?:python[\d.]*|py)$", "python", words[0])
    if name == "timeout" and len(words) > 2:
        return 2
    for length in (2, 1):
        if " ".join((name, *words[1:length])) in programs.RUNNERS:
            flags = next((n for n, word in enumerate(words[length:]) if word[:1] != "-"), None)
            return 0 if flags is None or words[length] == "-c" else length + flags
    return 0
