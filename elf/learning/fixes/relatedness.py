"""Decide whether a command that worked is a retry of one that failed."""

import re

from elf.learning.fixes import programs
from elf.learning.fixes.arguments import are_alike, has_same_subject
from elf.learning.fixes.remedies import advice_pattern, is_usual_remedy
from elf.learning.fixes.steps import Step, command_key, last_chain, main_steps, steps
from elf.learning.fixes.symptoms import mentions, missing_program, reports_missing
from elf.shell.commands import program_name

_INTERPRETERS = ("python", "node", "ruby", "perl", "php")
_REFUSAL = (
    r"\b(?:unknown|invalid|unsupported|unrecogni[sz]ed|bad|wrong|no such|missing|deprecated"
    r"|no longer|not (?:a )?(?:valid|supported|allowed|available))\b"
)
_CHOICE = r"(?:argument|option|choice|mode|target|command|profile|channel|environment|platform)"


def is_same_call(failed: str, worked: str, error: str) -> bool:
    """Return whether two lines differ only in read-only steps, filters and verbosity."""
    before, after = (
        [s.words for s in steps(line) if not (s.is_piped or s.starts_with(*programs.READ_ONLY))]
        for line in (failed, worked)
    )
    added = {flag for flag in programs.VERBOSE_FLAGS if flag not in error}.difference(*before)
    after = [tuple(word for word in words if word not in added) for words in after]
    return command_key(failed) == command_key(worked) or (bool(before) and before == after)


def is_another_try(failed: str, worked: str, error: str) -> bool:
    """Return whether `worked` retries `failed` with a typo mended, or a flag or tool changed."""
    before, after = main_steps(failed), main_steps(worked)
    proven = last_chain(steps(worked))
    if not before or not any(step in proven for step in after):
        return False
    if _is_recommended(after[-1], error) and not is_usual_remedy(failed, worked, error):
        return True
    return all(any(_is_same_aim(old, new, error) for new in after) for old in before)


def _is_recommended(step: Step, error: str) -> bool:
    """Return whether the error recommends the step, as in "moved: use ./new.sh"."""
    if step.starts_with(*programs.READ_ONLY) or step.only_asks:
        return False
    forms = (
        advice_pattern("use|did you mean", step),
        advice_pattern("run|try", step) + r"\W{1,3}instead",
    )
    return any(re.search(form, error) for form in forms)


def _is_same_aim(old: Step, new: Step, error: str) -> bool:
    if new.only_asks and not old.only_asks:
        return False
    if len(new.core) == 1 and new.starts_with(*programs.READ_ONLY):
        return False
    (old_program, *old_rest), (new_program, *new_rest) = _canonical(old), _canonical(new)
    if old_program == new_program:
        return _is_refused_choice(old, new, error) or has_same_subject(old_rest, new_rest, error)
    if _is_interpreted(old, new) or _is_interpreted(new, old):
        return True
    if not (missing_program(error) or (reports_missing(error) and mentions(error, old.program))):
        return False
    if are_alike(old.program, new.program):
        return has_same_subject(old_rest, new_rest, error)
    return _is_substitute(old, new)


def _is_refused_choice(old: Step, new: Step, error: str) -> bool:
    """Return whether one rejected argument was replaced, as `prod` in `./deploy.sh prod`."""
    changed = [pair for pair in zip(old.core, new.core, strict=False) if pair[0] != pair[1]]
    if len(changed) != 1 or len(old.core) != len(new.core) or old.program == "git":
        return False
    [(wrong, right)] = changed
    refusals = (line for line in error.splitlines() if re.search(_REFUSAL, line.lower()))
    is_named = any(mentions(line, wrong) for line in refusals)
    if not _script_of(old) or _script_of(old) != _script_of(new):
        # A task runner's other tasks are other things, unless its error points to them.
        return is_named and mentions(error, right)
    # Another file is another job, unless the error is about the first.
    is_choice = not re.search(r"[./]", wrong + right) and right not in programs.REPORTING
    is_suggested = mentions(error, right) and "usage:" not in error.lower()
    is_refused = re.search(rf"{_REFUSAL} {_CHOICE}|{_CHOICE} (?:is )?{_REFUSAL}", error.lower())
    return is_named or (is_choice and (is_suggested or bool(is_refused)))


def _script_of(step: Step) -> str:
    """Return the file that `./tool`, `sh tool.sh` or `python tool.py` runs."""
    name = step.core[1] if _canonical(step)[0] in _INTERPRETERS and step.operands else step.program
    return name if "." in name or "/" in step.words[0] else ""


def _is_interpreted(script: Step, called: Step) -> bool:
    """Return whether `called` runs `script` by an interpreter: `python tool.py` for `./tool.py`."""
    is_interpreter = _canonical(called)[0] in (*_INTERPRETERS, "npm")
    given = (*map(program_name, called.core[1:2]), *called.core[2:])
    return is_interpreter and given == script.core


def _is_substitute(old: Step, new: Step) -> bool:
    """Return whether `new` replaces a program that is not installed, as grep does rg."""
    subject = old.operands
    if not subject or not set(subject) <= set(new.core):
        return False
    # Every build tool has a `build`.
    if new.program in programs.FAMILIES and not re.search(r"[./]", "".join(subject)):
        return False
    takes_any_file = (*programs.READ_ONLY, *programs.CHANGING_FILES, "git", "vim", "code")
    is_search = old.starts_with("rg", "ag", "fd") and new.starts_with("grep", "find", "git grep")
    return is_search or not new.starts_with(*takes_any_file)


def _canonical(step: Step) -> list[str]:
    """Return the step's words with one spelling for programs and verbs that do the same job."""
    program, *rest = step.core
    if program.endswith("-compose"):
        program, rest = "docker", ["compose", *rest]
    family = programs.FAMILIES.get(re.sub(r"(?<=\d)\.\d+$", "", program), program)
    if rest[:1] == ["pip" if family == "pip" else "run"] and family in ("npm", "pip") and rest[1:]:
        rest = rest[1:]
    if program == "yarn" and not rest:
        rest = ["install"]
    if family in ("npm", "pip", "apt", "git", "make"):
        rest = [programs.SYNONYMS.get(word, word) for word in rest]
    return [family, *rest]
