"""Decide whether a command that worked is a retry of one that failed."""

import posixpath
import re

from elf.learning.fixes import programs
from elf.learning.fixes.arguments import are_alike, has_same_subject
from elf.learning.fixes.blame import blamed_word
from elf.learning.fixes.remedies import fixes_the_findings, is_fixer, is_lint_result, prepares
from elf.learning.fixes.steps import CommandStep
from elf.learning.fixes.symptoms import (
    headline,
    is_usage_error,
    mentions,
    missing_program,
    refuses_a_word,
    reports_missing,
)
from elf.shell.commands import program_name

_LONG_CALL = 10  # words. A shorter call with another name in it is another job
_INTERPRETERS = ("python", "node", "ruby", "perl", "php")
_REFUSAL = (
    r"\b(?:unknown|invalid|unsupported|unrecogni[sz]ed|bad|wrong|no such|missing|deprecated"
    r"|no longer|not (?:a )?(?:valid|supported|allowed|available))\b"
)
_CHOICE = r"(?:argument|option|choice|mode|target|command|profile|channel|environment|platform)"


def is_same_call(old: CommandStep, new: CommandStep, error: str) -> bool:
    """Return whether two steps differ only in verbosity."""
    added = {flag for flag in programs.VERBOSE_FLAGS if flag not in error}.difference(old.words)
    return old.cwd == new.cwd and old.words == tuple(w for w in new.words if w not in added)


def is_wider_call(old: CommandStep, new: CommandStep) -> bool:
    """Return whether `new` is `old` with more operands, such as a second test file."""
    added = [word for word in new.core if word not in old.core]
    is_kept = tuple(word for word in new.words if word not in added) == old.words
    has_files = any(re.search(r"[./]", word) for word in old.operands)  # or else more is narrower
    return old.cwd == new.cwd and is_kept and has_files and set(added) <= set(new.operands)


def is_another_try(old: CommandStep, new: CommandStep, error: str) -> bool:
    """Return whether `new` does the job of `old` with a typo mended, or a flag or tool changed."""
    if corrected_name(old, new, headline(error)):
        return True
    if (new.only_asks and not old.only_asks) or _has_moved_on(old, new, error):
        return False
    if is_lint_result(old, error):
        return fixes_the_findings(new, old, error)
    if is_fixer(new) and not is_fixer(old):
        return False
    if _is_recommended(new, error) and not prepares(new, old, error):
        return True
    return _replaces_refused_word(old, new, headline(error)) or _is_same_aim(old, new, error)


def corrected_name(old: CommandStep, new: CommandStep, line: str) -> tuple[str, str] | None:
    """Return the wrong and right name, if a long call differs only in one that was not found."""
    before, after = (re.findall(r"[\w@.-]+", " ".join(step.core)) for step in (old, new))
    if len(before) != len(after) or len(before) < _LONG_CALL or old.folder != new.folder:
        return None
    changed = [pair for pair in zip(before, after, strict=True) if pair[0] != pair[1]]
    quoted = " ".join(re.findall(r"'[^'\s]+'", line))
    is_named = 0 < len(changed) <= 2 and all(mentions(quoted, wrong) for wrong, _ in changed)
    is_lookup = old.starts_with(*programs.READ_ONLY, "git") or not reports_missing(line)
    return changed[0] if is_named and not is_lookup and changed[0][0] != before[0] else None


def _has_moved_on(old: CommandStep, new: CommandStep, error: str) -> bool:
    """Return whether the folder or a value has changed in a way that the error does not explain."""
    if old.folder != new.folder:
        is_elsewhere = posixpath.isabs(new.folder) or mentions(error, old.folder)
        if is_elsewhere or not is_usage_error(error):
            return True
    dropped = [word for word in old.core[1:] if word not in new.core]
    is_another_script = any(re.search(r"[\s(]", word) for word in dropped)
    numbers = [word for word in dropped if word.isdigit() and word not in error]
    return is_another_script or bool(numbers)


def _is_recommended(step: CommandStep, error: str) -> bool:
    """Return whether the error recommends the step, as in "moved: use ./new.sh"."""
    words = " ".join(step.core)
    if step.starts_with(*programs.READ_ONLY) or words not in error:
        return False
    quoted = rf":?\s+[`'\"]?(?:\w+ |\S{{0,99}}/)?{re.escape(words)}(?![\w-])"
    forms = rf"(?i)\b(?:(?:use|did you mean){quoted}|(?:run|try){quoted}\W{{1,3}}instead)"
    return re.search(forms, error) is not None


def _replaces_refused_word(old: CommandStep, new: CommandStep, line: str) -> bool:
    """Return whether `new` gets round the very word that a program said it does not know."""
    if not refuses_a_word(line) or (place := blamed_word(old, line)) is None:
        return False
    word, rest = old.words[place], old.words[place:]
    if not word.startswith("-"):  # a wrapper refused the command, which now runs another way
        return len(rest) > 1 and new.words[-len(rest) :] == rest and new.words != old.words
    if word in new.words:
        return False
    if old.is_piped and new.is_piped:  # one filter for another
        return not new.starts_with("head", "tail", "sed", "grep", "wc")
    has_other_flag = any(each.startswith("-") and each not in old.words for each in new.core)
    return old.program == new.program and has_other_flag and new.is_piped


def _is_same_aim(old: CommandStep, new: CommandStep, error: str) -> bool:
    if len(new.core) == 1 and new.starts_with(*programs.READ_ONLY):
        return False
    (old_program, *old_rest), (new_program, *new_rest) = _canonical(old), _canonical(new)
    if old_program == new_program:
        is_retry = has_same_subject(old_rest, new_rest, error)
        is_typo = has_same_subject(list(old.core[1:]), list(new.core[1:]), error)
        return is_retry or is_typo or _is_refused_choice(old, new, error)
    if _is_interpreted(old, new) or _is_interpreted(new, old):
        return True
    line = headline(error)
    if not (missing_program(line) or reports_missing(line)) or not mentions(line, old.program):
        return False
    if are_alike(old.program, new.program):
        return has_same_subject(old_rest, new_rest, error)
    return _is_substitute(old, new)


def _is_refused_choice(old: CommandStep, new: CommandStep, error: str) -> bool:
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


def _script_of(step: CommandStep) -> str:
    """Return the file that `./tool`, `sh tool.sh` or `python tool.py` runs."""
    name = step.core[1] if _canonical(step)[0] in _INTERPRETERS and step.operands else step.program
    return name if "." in name or "/" in step.words[0] else ""


def _is_interpreted(script: CommandStep, called: CommandStep) -> bool:
    """Return whether `called` runs `script` by an interpreter: `python tool.py` for `./tool.py`."""
    is_interpreter = _canonical(called)[0] in (*_INTERPRETERS, "npm")
    given = (*map(program_name, called.core[1:2]), *called.core[2:])
    return is_interpreter and given == script.core


def _is_substitute(old: CommandStep, new: CommandStep) -> bool:
    """Return whether `new` replaces a program that is not installed, as grep does rg."""
    subject = old.operands
    if not subject or not set(subject) <= set(new.core[1:]):
        return False
    # Every build tool has a `build`.
    if new.program in programs.FAMILIES and not re.search(r"[./]", "".join(subject)):
        return False
    # An interpreter runs a test file without a complaint, and without running its tests.
    if _canonical(new)[0] in _INTERPRETERS and set(new.operands[:1]) <= set(subject):
        return False
    takes_any_file = (*programs.READ_ONLY, *programs.CHANGING_FILES, "git", "vim", "code")
    is_search = old.starts_with("rg", "ag", "fd") and new.starts_with("grep", "find", "git grep")
    return is_search or not new.starts_with(*takes_any_file)


def _canonical(step: CommandStep) -> list[str]:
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
