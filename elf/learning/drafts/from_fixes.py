"""Group fixes into lessons, and build the entries that a lesson could become."""

import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from elf.learning.drafts.candidates import REDACTIONS, can_map, has_redaction
from elf.learning.fixes import programs
from elf.learning.fixes.blame import failed_steps
from elf.learning.fixes.known import margin, ranked_ways
from elf.learning.fixes.relatedness import is_another_try
from elf.learning.fixes.steps import main_steps, steps
from elf.learning.fixes.symptoms import (
    ERROR_CODE,
    REFS,
    cannot_be_called,
    headline,
    is_about_a_file,
    missing_program,
    refused_port,
    refuses_a_word,
    unsigned,
)
from elf.model.entries import Body, Example, Examples, Heuristic, Rewrite, RewriteExample, When
from elf.model.learnings import Learning

_FOLDER, _FILE_NAME = r"[^\s'\"`(]*[/\\]", r"[^\s'\"`)]*"
_OUTSIDE_PATH = r"(?:^|\s)(?:~|\.\.|/(?:home|Users|tmp|private|var)/)"
_MOST_LISTED = 3  # forms, errors or examples
_LONG_COMMAND = 100


def lessons_among(fixes: Iterable[Learning]) -> list[list[Learning]]:
    """Return the best way for each error, with errors that one way mends taken together."""
    by_error = defaultdict(list)
    lessons: dict[tuple[str, str], list[Learning]] = defaultdict(list)
    for fix in fixes:
        by_error[fix.error_key].append(fix)
    for known in by_error.values():
        ways = ranked_ways(known)
        best, runner_up = (*map(margin, ways), 0, 0)[:2]
        if best > runner_up or best > 1:  # one success each leaves the choice open
            lessons[ways[0][0].type, ways[0][0].corrected] += ways[0]
    return [sorted(each, key=lambda fix: (len(fix.command), fix.id)) for each in lessons.values()]


def is_lasting(fix: Learning) -> bool:
    """Return whether a fix is about the project's tools, and not about one file or one machine."""
    if fix.tool != "bash" or re.search(_OUTSIDE_PATH, fix.corrected):
        return False
    if fix.type == "first":
        return not all(step.starts_with("mkdir", "touch") for step in main_steps(fix.corrected))
    only_looks = all(s.starts_with(*programs.READ_ONLY, "cd") for s in main_steps(fix.command))
    return not only_looks or cannot_be_called(headline(fix.error))


def for_lesson(fixes: Sequence[Learning], has_worked: Callable[[str], bool]) -> list[Body]:
    """Return the entries that a lesson could become, best first."""
    forms = _forms(fixes)
    dead = {form for form in forms if can_map(form, fixes[0].corrected) and not has_worked(form)}
    mapped = [fix for fix in fixes if fix.original in dead and _does_the_same_job(fix)]
    return [*([_rewrite(mapped, _forms(mapped))] if mapped else []), _heuristic(fixes, forms)]


def varied(fixes: Sequence[Learning], limit: int) -> list[Learning]:
    """Return some of a lesson's fixes, with one for each error and form before any repeat."""
    firsts = {(fix.error_key, fix.original): fix.id for fix in reversed(fixes)}
    return sorted(fixes, key=lambda fix: fix.id not in firsts.values())[:limit]


def _forms(fixes: Sequence[Learning]) -> list[str]:
    return list(dict.fromkeys(fix.original for fix in fixes))


def _does_the_same_job(fix: Learning) -> bool:
    """Return whether the old words can never work, and the new take the same arguments."""
    if fix.type != "instead":
        return False
    old, new = failed_steps(fix.command, fix.error), main_steps(fix.fix)
    if len(old) != 1 or len(new) != 1 or has_redaction(old[0].source + fix.fix):
        return False
    is_another_task = fix.corrected.startswith(f"{fix.original}:")  # `test:unit` for `test`
    is_absent = cannot_be_called(headline(fix.error))
    return is_absent and not is_another_task and is_another_try(old[0], new[0], fix.error)


def _rewrite(fixes: Sequence[Learning], forms: Sequence[str]) -> Rewrite:
    to, examples, with_operands = fixes[0].corrected, {}, set()
    for fix in fixes:
        [step] = failed_steps(fix.command, fix.error)
        rest = step.words[len(fix.original.split()) :]
        with_operands.add(any(not word.startswith("-") for word in rest))
        command, becomes = (shlex.join((*start.split(), *rest)) for start in (fix.original, to))
        examples[command] = RewriteExample(command=command, becomes=becomes)
    rewrite = Rewrite(
        from_=tuple(forms),
        to=to,
        why=f"`{forms[0]}` fails here: {_stated(fixes[0])}",
        examples=tuple(examples.values())[:_MOST_LISTED],
    )
    # To most package managers, installing a package and installing the project are two commands.
    if forms[0].split()[-1] in programs.INSTALLING and len(with_operands) == 1:
        return replace(rewrite, operands="required" if with_operands.pop() else "none")
    return rewrite


def _heuristic(fixes: Sequence[Learning], forms: Sequence[str]) -> Heuristic:
    cases = list({fix.error_key: fix for fix in reversed(fixes)}.values())[::-1][:_MOST_LISTED]
    errors = " or ".join(dict.fromkeys(f'"{_stated(fix)}"' for fix in cases if fix.error))
    condition = f"If a command fails with {errors}" if errors else f"If `{forms[0]}` fails"
    examples = (Example(command=_called(fix), output=_stated(fix)) for fix in cases)
    return Heuristic(
        text=f"{condition}, {_advice(fixes[0], forms)}.",
        when=tuple(dict.fromkeys(map(_trigger, cases))),
        examples=Examples(match=tuple(examples)),
    )


def _advice(fix: Learning, forms: Sequence[str]) -> str:
    if fix.type == "first":
        return f"run `{fix.corrected}` and try again"
    old, new = (re.split(r"[ ,]", words) for words in (fix.original, fix.corrected))
    dropped, added = [word for word in old if word not in new], [w for w in new if w not in old]
    if added and not dropped and all(re.match(r"-|\w+=", word) for word in added):
        return f"add `{' '.join(added)}`"
    named = [word for word in dropped if word in headline(fix.error)]
    if named and not added:
        return f"leave out `{' '.join(named)}`"
    failing = " or ".join(f"`{form}`" for form in forms[:_MOST_LISTED])
    return f"use `{fix.corrected}` instead of {failing}"


def _trigger(fix: Learning) -> When:
    line, called = _stated(fix), steps(_called(fix))
    when = When(output=(_pattern_for(line),) if line else ())
    if not called or (fix.signature and not (refuses_a_word(line) and " -" in fix.signature)):
        return when
    # The error alone is too plain to mean this.
    words = (
        word for word in called[-1].core[: 1 if fix.signature else 3] if not has_redaction(word)
    )
    return replace(when, command=(shlex.join(words),))


def _called(fix: Learning) -> str:
    culprits = failed_steps(fix.command, fix.error)
    called = culprits[0].written if len(culprits) == 1 else fix.command
    return fix.original if fix.original and len(called) > _LONG_COMMAND else called


def _stated(fix: Learning) -> str:
    return unsigned(headline(fix.error))


def _pattern_for(line: str) -> str:
    """Return a regex for this error, whatever its paths, numbers and addresses."""
    if missing := missing_program(line):
        name = _escaped(missing)
        return rf"\b{name}\b.*(not found|not recognized)|(not found|failed to spawn): .?{name}\b"
    if port := refused_port(line):
        return rf"refused.*\b{port}\b|\b{port}\b.*refused"
    path = _FOLDER if is_about_a_file(line) else _FOLDER + _FILE_NAME
    varying = "|".join(
        (
            *map(re.escape, REDACTIONS),
            REFS,
            path,
            r"\\[xu]\w{2,8}|\b0x\w+|\b\d[\d.:-]*\b|(?<=character)s\b",
        )
    )
    marked = re.sub(rf"(?i){ERROR_CODE}|{varying}", lambda found: found[1] or "\n", line[:200])
    fixed = (part.strip() for part in marked.split("\n"))
    return ".*".join(_escaped(part) for part in fixed if part) or _escaped(line)


def _escaped(text: str) -> str:
    return re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", text)  # re.escape would escape spaces too
