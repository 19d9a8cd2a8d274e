"""State a fix in general terms, without the arguments of the call in which it was found."""

import re
import shlex
from collections.abc import Sequence
from typing import Literal, NamedTuple

from elf.learning.fixes import programs
from elf.learning.fixes.blame import blamed_word, failed_steps
from elf.learning.fixes.relatedness import corrected_name, is_another_try
from elf.learning.fixes.remedies import is_fixer, is_lint_result
from elf.learning.fixes.stand_ins import stand_in
from elf.learning.fixes.steps import CommandStep, main_steps, steps
from elf.learning.fixes.symptoms import cannot_be_called, headline


class Way(NamedTuple):
    """Use `new` instead of the failing form or the wrong name `old`, or run `new` first."""

    how: Literal["instead", "name", "first"]
    old: str
    new: str


def way_of(command: str, error: str, fix: str) -> Way:
    failed, tried = failed_steps(command, error), main_steps(fix)
    if not failed or not tried:
        return Way("instead", command, fix)
    old, new = failed[-1], tried[-1]
    if is_lint_result(old, error) and (fixer := next(filter(is_fixer, tried), None)):
        return Way("first", "", _joined([w for w in fixer.words if not re.search(r".\.\w+$", w)]))
    # A retry with the same arguments keeps its exact words, since a rewrite may be made of them.
    if (forms := stand_in(old, new, headline(error))) and not is_another_try(old, new, error):
        return Way("instead", _joined(forms[0]), _moving(old, new) + _joined(forms[1]))
    known = {step.words for step in steps(command)}
    added = [step for step in steps(fix) if step.words not in known and not step.is_piped]
    added = [step for step in added if step.program != "cd" and step != new]
    if added and new.words in known:
        return Way("first", "", " && ".join(_in_folder(step, old) for step in added))
    if len(failed) > 1 or added:
        return Way("instead", command, fix)
    if names := corrected_name(old, new, headline(error)):
        return Way("name", *names)
    before, after = _differing_starts(old, new, headline(error))
    return Way("instead", _joined(before), _moving(old, new) + _joined(after))


def _moving(old: CommandStep, new: CommandStep) -> str:
    return f"cd {shlex.quote(new.cwd)} && " if new.cwd != old.cwd else ""


def _differing_starts(
    old: CommandStep, new: CommandStep, line: str
) -> tuple[Sequence[str], Sequence[str]]:
    """Return both steps' words without the arguments that they end with alike."""
    before, after = list(old.words), list(new.words)
    if (blamed := blamed_word(old, line)) is not None:
        kept = blamed + 1
        rest = before[kept:]
        if rest and after[-len(rest) :] != rest and cannot_be_called(line):
            # What follows the blamed word was never looked at, so it may differ.
            end = next((n for n, word in enumerate(after) if n and word in rest), len(after))
            if after[:end] != before[:kept]:
                return before[:kept], after[:end]
    else:
        # `npm test` failing says nothing of `npm publish`.
        has_tasks = old.program in programs.TASK_RUNNERS
        kept = len(before) - len(old.core) + 1 + has_tasks + (has_tasks and "run" in old.core[:2])
    while len(before) > kept and len(after) > 1 and before[-1] == after[-1]:
        before.pop()
        after.pop()
    return before, after


def _in_folder(step: CommandStep, failed: CommandStep) -> str:
    words = _joined(step.words)
    return words if step.cwd == failed.cwd else f"(cd {shlex.quote(step.cwd)} && {words})"


def _joined(words: Sequence[str]) -> str:
    """Join words as they would be typed. `./bin/x` and `bin/x` are one spelling."""
    plain = (re.sub(r"^\./(?=.+/)", "", word) for word in words)
    return " ".join(shlex.quote(word) if re.search(r"\s|^$", word) else word for word in plain)
