"""Build the entries that a lesson could become, with examples from commands that were run."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from elf.learning.capture.corrections import term_of
from elf.learning.capture.excerpts import LEFT_OUT
from elf.learning.fixes import programs
from elf.learning.fixes.steps import main_steps, steps
from elf.learning.fixes.symptoms import (
    ERROR_CODE,
    headline,
    is_about_a_file,
    missing_program,
    refused_port,
)
from elf.model.entries import (
    Body,
    Example,
    Examples,
    Heuristic,
    Memory,
    MemoryType,
    Rewrite,
    RewriteExample,
    When,
)
from elf.model.learnings import Learning
from elf.privacy.identity import HOST
from elf.privacy.redaction import MARKER

_REDACTIONS = (MARKER, HOST, LEFT_OUT)
_PLAIN_WORD = r"(?:\./)?[a-z][a-z0-9:_+-]*|python[\d.]+|-m"
_PLAIN_COMMAND = rf"(?:{_PLAIN_WORD})(?: (?:{_PLAIN_WORD})){{0,3}}"
_FOLDER, _FILE_NAME = r"[^\s'\"`(]*[/\\]", r"[^\s'\"`)]*"


def for_fix(fix: Learning) -> list[Body]:
    """Return the entries that a fix could become, best first."""
    rewrite = _rewrite_between(fix.command, fix.fix, fix.error)
    memory = Memory(text=_wording(fix), type="procedural")
    return [*([rewrite] if rewrite else []), *_heuristics(fix), memory]


def for_correction(correction: Learning, commands: Sequence[str]) -> list[Body]:
    """Return a correction's candidates, best first. `commands` have been run in this project."""
    old, new = term_of(correction.original), term_of(correction.corrected)
    real = [command for command in commands if f"{command} ".startswith(f"{old} ")]
    real = [
        command for command in real if len(steps(command)) == 1 and not _has_redaction(command)
    ][:3]
    is_command = bool(real) or old.split()[0] in programs.FAMILIES
    candidates: list[Body] = []
    if is_command and (rewrite := _rewrite_of_words(old, new, real)):
        candidates.append(replace(rewrite, why="The agent was corrected on this."))
    if is_command and re.fullmatch(_PLAIN_COMMAND, old):
        examples = Examples(match=tuple(Example(command=command) for command in real or [old]))
        when = (When(command=(old,)),)
        candidates.append(Heuristic(text=correction.text, when=when, examples=examples))
    return [*candidates, Memory(text=correction.text, type="procedural")]


def for_memory(memory: Learning) -> list[Body]:
    type_ = cast(MemoryType, memory.type)
    return [
        Memory(text=memory.text, type=type_, tags=memory.tags, paths=memory.paths, cues=memory.cues)
    ]


def for_workflow(commands: Sequence[str]) -> Memory:
    sequence = ", then ".join(f"`{command}`" for command in commands)
    return Memory(text=f"A usual sequence in this project: {sequence}.", type="procedural")


def _has_redaction(text: str) -> bool:
    return any(gap in text for gap in _REDACTIONS)


def _rewrite_between(failed: str, worked: str, error: str) -> Rewrite | None:
    """Return a rewrite if only the first words differ, and they name no file."""
    before, after = steps(failed), steps(worked)
    if len(before) != 1 or len(after) != 1 or _has_redaction(failed + worked):
        return None
    old, new = list(before[0].words), list(after[0].words)
    rest: list[str] = []
    # `npm test` failing says nothing of `npm publish`, unless it is npm that is missing.
    kept = 2 if before[0].program in programs.FAMILIES and not missing_program(error) else 1
    while len(old) > kept and len(new) > 1 and old[-1] == new[-1]:
        rest.append(old.pop())
        new.pop()
    from_, to = " ".join(old), " ".join(new)
    if not _can_map(from_, to) or _differs_in_subject(old, new):
        return None
    rewrite = Rewrite(
        from_=(from_,),
        to=to,
        why=f"`{from_}` fails here" + (f": {headline(error)}" if error else "."),
        examples=(RewriteExample(command=failed, becomes=worked),),
    )
    if old[-1] not in programs.INSTALLING:
        return rewrite
    # To most package managers, installing a package and installing the project are two commands.
    has_operands = any(not word.startswith("-") for word in rest)
    return replace(rewrite, operands="required" if has_operands else "none")


def _differs_in_subject(old: Sequence[str], new: Sequence[str]) -> bool:
    """Return whether the subject changed (`git checkout master`, `main`), which makes no rule."""
    return old[0] == new[0] and (old[0] not in programs.FAMILIES or "install" in old[:-1])


def _rewrite_of_words(old: str, new: str, real: Sequence[str]) -> Rewrite | None:
    if not _can_map(old, new):
        return _rewrite_between(old, new, "")
    # `pip install x` does not become `uv install x`.
    is_drop_in = programs.DROP_INS.get(old, old) == programs.DROP_INS.get(new, new)
    if new in programs.NO_DROP_INS or not (is_drop_in or " " in new):
        return None
    examples = (RewriteExample(command=c, becomes=new + c[len(old) :]) for c in real or [old])
    return Rewrite(from_=(old,), to=new, examples=tuple(examples))


def _can_map(from_: str, to: str) -> bool:
    are_plain = all(re.fullmatch(_PLAIN_COMMAND, side) for side in (from_, to))
    return are_plain and not f"{to} ".startswith(f"{from_} ") and not to.startswith("sudo ")


def _heuristics(fix: Learning) -> list[Heuristic]:
    line, called = headline(fix.error), main_steps(fix.command)
    if fix.tool != "bash" or not called:
        return []
    when = When(output=(_pattern_for(line),) if line else ())
    if not fix.error_key:  # the error alone is too plain to mean this
        words = (word for word in called[-1].core[:3] if not _has_redaction(word))
        when = replace(when, command=(shlex.join(words),))
    example = Example(command=fix.command, output=line)
    return [Heuristic(text=_wording(fix), when=(when,), examples=Examples(match=(example,)))]


def _wording(fix: Learning) -> str:
    error = f' with "{headline(fix.error)}"' if fix.error else ""
    return f"If `{fix.command}` fails{error}, run `{fix.fix}`."


def _pattern_for(line: str) -> str:
    """Return a regex for this error, whatever its paths, numbers and addresses."""
    if missing := missing_program(line):
        name = _escaped(missing)
        return rf"\b{name}\b.*(not found|not recognized)|(not found|failed to spawn): .?{name}\b"
    if port := refused_port(line):
        return rf"refused.*\b{port}\b|\b{port}\b.*refused"
    path = _FOLDER if is_about_a_file(line) else _FOLDER + _FILE_NAME
    varying = "|".join((*map(re.escape, _REDACTIONS), path, r"\b0x\w+|\b\d[\d.:]*\b"))
    marked = re.sub(rf"(?i){ERROR_CODE}|{varying}", lambda found: found[1] or "\n", line[:200])
    fixed = (part.strip() for part in marked.split("\n"))
    return ".*".join(_escaped(part) for part in fixed if part) or _escaped(line)


def _escaped(text: str) -> str:
    return re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", text)  # re.escape would escape spaces too
