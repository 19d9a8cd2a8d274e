"""Recognise another command that did a failed one's job. It is advice, and never a rewrite."""

import re
from itertools import pairwise, takewhile

from elf.learning.fixes import programs
from elf.learning.fixes.blame import blamed_word
from elf.learning.fixes.remedies import is_fixer
from elf.learning.fixes.steps import CommandStep
from elf.learning.fixes.symptoms import cannot_be_called, is_withdrawn

_ANY_VALUE = "…"


def stand_in(old: CommandStep, new: CommandStep, line: str) -> tuple[list[str], list[str]] | None:
    """Return both steps' general forms, if `new` stands in for `old`, which gave the error."""
    if new.only_asks or new.starts_with(*programs.READ_ONLY):
        return None
    return _tool_for_task(old, new, line) or _other_subcommand(old, new, line)


def _tool_for_task(
    old: CommandStep, new: CommandStep, line: str
) -> tuple[list[str], list[str]] | None:
    """Match a task that the project lacks with a tool for it, as `npm run lint` with `eslint`."""
    if old.program not in programs.TASK_RUNNERS or not cannot_be_called(line):
        return None
    if not (place := blamed_word(old, line)) or old.words[place] == old.program:
        return None
    task = old.words[place]
    tools = programs.TOOLS_BY_TASK.get(re.sub(r"\W", "", task), ())
    if is_fixer(new) != is_fixer(old) or not new.starts_with(task, *tools):
        return None
    pairs = pairwise(("-", *new.words))
    general = [word for last, word in pairs if last[:1] == "-" or not re.search(r".\.\w+$", word)]
    return list(old.words[: place + 1]), general


def _other_subcommand(
    old: CommandStep, new: CommandStep, line: str
) -> tuple[list[str], list[str]] | None:
    """Match a withdrawn subcommand with another of its program that was given all its values."""
    if old.program != new.program or old.operands[:1] == new.operands[:1] or not is_withdrawn(line):
        return None
    name = list(takewhile(str.isalpha, old.core[1:]))
    values = [pair for pair in pairwise(old.core[len(name) :]) if not pair[1].startswith("-")]
    given = " ".join(new.core)
    if len(values) < 2 or not all(v in given or f" {f.lstrip('-')}=" in given for f, v in values):
        return None
    varying = "|".join(rf"\b{value}\b" for _, value in values if value.isdigit()) or "$^"
    general = (re.sub(rf"(?s)(?<==).+|^[^=]*\s.*|{varying}", _ANY_VALUE, w) for w in new.core)
    return [old.program, *name], list(general)
