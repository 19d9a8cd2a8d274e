"""Recognise commands that may remove a failure's cause: installing, starting, migrating."""

import re

from elf.learning.fixes import programs
from elf.learning.fixes.steps import Step, main_steps, steps
from elf.learning.fixes.symptoms import is_usage_error, mentions, reports_missing

_REGENERATED = r"node_modules|lock|cache|venv|^(?:dist|build|target|\.next)/?$"


def is_remedy(failed: str, worked: str, error: str) -> bool:
    """Return whether `worked` could have removed the cause, should `failed` now work."""
    quoted = (" ".join(step.core) for step in _acting_steps(worked) if step.operands)
    return is_usual_remedy(failed, worked, error) or any(mentions(error, each) for each in quoted)


def is_usual_remedy(failed: str, worked: str, error: str) -> bool:
    """Return whether `worked` is the kind of command that prepares for another."""
    return any(_could_remedy(step, failed, error) for step in _acting_steps(worked))


def is_named_remedy(worked: str, error: str) -> bool:
    """Return whether `worked` installs what the error says is missing, or runs what it advises."""
    for step in _acting_steps(worked):
        operands = step.operands
        if len(step.core) > 1 and re.search(advice_pattern("run|try|running", step), error):
            return True
        names = (re.split(r"(?<=.)[@=<>\[]", operand)[0] for operand in operands[1:])
        if _installs(step) and any(_is_said_missing(name, error) for name in names):
            return True
    return False


def advice_pattern(verbs: str, step: Step) -> str:
    """Return a regex for one of these verbs before the step's words, as in "run `npm ci`"."""
    words = re.escape(" ".join(step.core))
    return rf"(?i)\b(?:{verbs}):?\s+[`'\"]?(?:\w+ |\S{{0,99}}/)?{words}(?![\w-])"


def _is_said_missing(name: str, error: str) -> bool:
    spellings = {name, name.replace("-", "_"), re.sub(r"^(?:python3?-|py)", "", name.lower())}
    lines = [line for line in error.splitlines() if reports_missing(line)]
    return any(mentions(line, spelling) for line in lines for spelling in spellings)


def _acting_steps(command: str) -> list[Step]:
    acting = (step for step in steps(command) if step.core and not step.only_asks)
    return [step for step in acting if not step.starts_with(*programs.READ_ONLY, "cd")]


def _installs(step: Step) -> bool:
    is_bare_yarn = step.core == ("yarn",)
    verbs = step.operands[:2]
    return is_bare_yarn or (step.program != "git" and any(v in programs.INSTALLING for v in verbs))


def _could_remedy(step: Step, failed: str, error: str) -> bool:
    operands = step.operands
    if _installs(step):
        return is_usage_error(error) or bool(re.search(r"(?i)version|depend|install|lock", error))
    if step.program in programs.CHANGING_FILES:
        names = (operand.rstrip("/").rpartition("/")[2] for operand in operands)
        return any(mentions(f"{failed}\n{error}", n) or re.search(_REGENERATED, n) for n in names)
    if step.program == "git" and operands[:1] and operands[0] in programs.SETTING_UP_GIT:
        return operands[0] == "submodule" or any(s.program == "git" for s in main_steps(failed))
    words = re.split(r"[ :_./]", " ".join([step.program, *operands[:3]]))
    return any(word in programs.SETTING_UP for word in words)
