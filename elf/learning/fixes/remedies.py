"""Recognise steps that may remove a failure's cause: installing, starting, migrating."""

import re

from elf.learning.fixes import programs
from elf.learning.fixes.steps import CommandStep
from elf.learning.fixes.symptoms import headline, is_fixable, is_usage_error, mentions

_REGENERATED = r"node_modules|lock|cache|venv|^(?:dist|build|target|\.next)/?$"
_BUILD_PRODUCT = r"\b(?:dist|build|generated)/"
_FIXING_TASK = r"(?:[\w-]+[:-])?(?:fix|format|fmt)"
_ENVIRONMENT = ("export", "unset", "source", ".")


def is_remedy(step: CommandStep, failed: CommandStep, error: str) -> bool:
    """Return whether `step` could have removed the cause, should `failed` now work."""
    if not step.core or step.only_asks or step.starts_with(*programs.READ_ONLY, "cd"):
        return False
    if is_lint_result(failed, error):
        return is_fixer(step)
    is_advised = len(step.core) > 1 and mentions(error, " ".join(step.core))
    return is_advised or prepares(step, failed, error)


def prepares(step: CommandStep, failed: CommandStep, error: str) -> bool:
    """Return whether `step` is the kind of command that prepares for `failed`."""
    operands = step.operands
    if _installs(step):
        return is_usage_error(error) or bool(re.search(r"(?i)version|depend|install|lock", error))
    if step.program in programs.CHANGING_FILES:
        is_reset = step.program == "rm" and any(re.search(_REGENERATED, each) for each in operands)
        return is_reset or supplies_what_is_named(step, error)
    if step.program == "git":
        is_catching_up = step.starts_with("git pull") and failed.starts_with("git push")
        return is_catching_up or (step.starts_with("git submodule") and is_usage_error(error))
    if step.program in _ENVIRONMENT:
        return True
    # A script such as `update_parser.py` may do anything, and mostly edits the code.
    names = (re.sub(r"^.*/|\.sh$", "", word) for word in (step.program, *operands[:3]))
    verbs = {part for name in names if "." not in name for part in name.split(":")}
    return failed.program != "git" and not verbs.isdisjoint(programs.SETTING_UP)


def supplies_what_is_named(step: CommandStep, error: str) -> bool:
    """Return whether `step` installs or makes the very thing that the error names."""
    line = headline(error)
    if _installs(step):
        names = [re.split(r"(?<=.)[@=<>\[]", operand)[0] for operand in step.operands[1:]]
        names += [re.sub(r"^(?:python3?-|py)", "", name).replace("-", "_") for name in names]
        return any(mentions(line, name) for name in names)
    if "build" in step.operands[:3] and re.search(_BUILD_PRODUCT, line):
        return is_usage_error(line)
    if step.program not in programs.CHANGING_FILES or not is_usage_error(line):
        return False
    return any(mentions(line, part) for path in step.operands for part in path.split("/")[-2:])


def outweighs_an_edit(step: CommandStep, error: str) -> bool:
    """Return whether `step` explains a success even though the code has changed meanwhile."""
    return supplies_what_is_named(step, error) or (_installs(step) and is_usage_error(error))


def is_lint_result(failed: CommandStep, error: str) -> bool:
    is_linter = failed.starts_with(*programs.LINTERS) or failed.runs("lint")
    return is_fixable(error) or (is_linter and not is_usage_error(headline(error)))


def is_fixer(step: CommandStep) -> bool:
    """Return whether the step has a linter or formatter change the files."""
    if "--check" in step.core or step.starts_with(*programs.READ_ONLY, "git"):
        return False
    is_task = any(re.fullmatch(_FIXING_TASK, word) for word in step.operands[:2])
    has_flag = not {"--fix", "--write", "--apply", "--autocorrect"}.isdisjoint(step.core)
    return is_task or has_flag or step.program in ("black", "isort")


def fixes_the_findings(step: CommandStep, failed: CommandStep, error: str) -> bool:
    """Return whether `step` is the failed check with its fixes applied, or its linter by name."""
    if not is_fixer(step):
        return False
    if " ".join(step.words).startswith(" ".join(failed.words)):
        return True
    named = (
        word in failed.core or mentions(error, word) for word in (step.program, *step.operands)
    )
    return is_fixable(error) and all(named)


def _installs(step: CommandStep) -> bool:
    is_bare_yarn = step.core == ("yarn",)
    verbs = programs.INSTALLING if step.program in programs.PACKAGE_MANAGERS else ("install",)
    return is_bare_yarn or (step.program != "git" and any(v in verbs for v in step.operands[:2]))
