"""Find the step of a command line that failed, and the word of it that the error blames."""

import re

from elf.learning.fixes import programs
from elf.learning.fixes.steps import CommandStep, main_steps, steps
from elf.learning.fixes.symptoms import (
    cannot_be_called,
    headline,
    is_usage_error,
    mentions,
    missing_program,
    unsigned,
)
from elf.shell.commands import program_name


def failed_steps(command: str, error: str) -> list[CommandStep]:
    """Return the one step that the error points to, or else all that may have failed."""
    line, found = headline(error), [step for step in steps(command) if step.core]
    if len(found) == 1:
        return found
    signing = [step for step in found if is_signed_by(step, line)]
    blamed = [step for step in signing or found if blamed_word(step, line) is not None]
    if named := [step for step in blamed if step.program not in ("echo", "printf")] or signing:
        return named[:1]
    main = main_steps(command)
    acting = [step for step in main if not step.starts_with(*programs.READ_ONLY)] or main
    # A task runner ends by naming the task that failed.
    ending = error.rstrip().rpartition("\n")[2]
    named = [step for step in acting if step.operands and mentions(ending, step.operands[-1])]
    return named if len(named) == 1 else acting


def blamed_word(step: CommandStep, line: str) -> int | None:
    """Return the position of the word that the error says is missing or not understood."""
    if missing := missing_program(line):
        places = [n for n, word in enumerate(step.words) if program_name(word) == missing]
        return places[0] if places else None
    if not is_usage_error(line):
        return None
    said = re.sub(r"option -- '?(\w)\b", r"-\1", unsigned(line, step.program))
    for place, word in reversed(list(enumerate(step.words))):
        is_its_own_name = word == step.program and "No module named" not in said and "/" not in word
        if not (is_its_own_name and place == 0) and mentions(said, word.partition("=")[0]):
            return place
    return None


def is_signed_by(step: CommandStep, line: str) -> bool:
    signer = re.match(r"(?:\S*sh: (?:line )?\d*:? ?)?(?:\S*/)?([\w.-]+): ", line)
    return bool(signer and signer[1] == step.program)


def is_misused(step: CommandStep, line: str) -> bool:
    """Return whether this line of output is the step's own complaint about how it was called."""
    is_complaint = re.match(r"(?i)(?:\S+ ){0,2}\S+: |npm err|err_|unknown |'", line)
    is_search_hit = re.match(r"\S+\.\w{1,4}[:-]\d*[:-]?\D|\d+[:-]", line) and "python" not in line
    if not is_complaint or is_search_hit or not cannot_be_called(line):
        return False
    return blamed_word(step, line) is not None
