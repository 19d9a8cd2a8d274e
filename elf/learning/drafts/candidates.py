"""Build the entries that a correction, a memory or a workflow could become."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from elf.learning.capture.corrections import term_of
from elf.learning.capture.excerpts import LEFT_OUT
from elf.learning.fixes import programs
from elf.learning.fixes.steps import steps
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

REDACTIONS = (MARKER, HOST, LEFT_OUT)
_PLAIN_WORD = r"(?:[\w.-]*/)*[a-z][a-z0-9:_+-]*|python[\d.]+|-m"
_PLAIN_COMMAND = rf"(?:{_PLAIN_WORD})(?: (?:{_PLAIN_WORD})){{0,3}}"


def for_correction(correction: Learning, commands: Sequence[str]) -> list[Body]:
    """Return a correction's candidates, best first. `commands` have been run in this project."""
    old, new = term_of(correction.original), term_of(correction.corrected)
    real = [command for command in commands if f"{command} ".startswith(f"{old} ")]
    real = [command for command in real if len(steps(command)) == 1 and not has_redaction(command)][
        :3
    ]
    is_command = bool(real) or old.split()[0] in programs.FAMILIES
    candidates: list[Body] = []
    if is_command and (rewrite := _rewrite_of_words(old, new, real)):
        candidates.append(replace(rewrite, why="The agent was corrected on this."))
    if is_command and re.fullmatch(_PLAIN_COMMAND, old):
        examples = Examples(match=tuple(Example(command=command) for command in real or [old]))
        when = (When(command=(old,)),)
        candidates.append(Heuristic(text=correction.text, when=when, examples=examples))
    return [*candidates, Memory(text=correction.text, type="procedural", cues=correction.cues)]


def for_memory(memory: Learning) -> list[Body]:
    type_ = cast(MemoryType, memory.type or "episodic")
    return [
        Memory(text=memory.text, type=type_, tags=memory.tags, paths=memory.paths, cues=memory.cues)
    ]


def for_workflow(commands: Sequence[str]) -> Memory:
    sequence = ", then ".join(f"`{command}`" for command in commands)
    return Memory(text=f"A usual sequence in this project: {sequence}.", type="procedural")


def has_redaction(text: str) -> bool:
    return any(gap in text for gap in REDACTIONS)


def _rewrite_of_words(old: str, new: str, real: Sequence[str]) -> Rewrite | None:
    if not can_map(old, new):
        return None
    # `pip install x` does not become `uv install x`.
    is_drop_in = programs.DROP_INS.get(old, old) == programs.DROP_INS.get(new, new)
    if new in programs.NO_DROP_INS or not (is_drop_in or " " in new):
        return None
    examples = (RewriteExample(command=c, becomes=new + c[len(old) :]) for c in real or [old])
    return Rewrite(from_=(old,), to=new, examples=tuple(examples))


def can_map(from_: str, to: str) -> bool:
    """Return whether a rewrite could put the one in place of the other."""
    are_plain = all(re.fullmatch(_PLAIN_COMMAND, side) for side in (from_, to))
    is_prefix = f"{to} ".startswith(f"{from_} ") or f"{from_} ".startswith(f"{to} ")
    return are_plain and not is_prefix and not to.startswith("sudo ")
