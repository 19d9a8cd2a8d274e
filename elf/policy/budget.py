"""Measure the golden rules against their budget, for both `elf check` and the runtime.

Imported rules are outside it. They applied always before ELF came, and must go on doing so.
"""

from collections import defaultdict
from collections.abc import Iterable

from elf.model.entries import Entry, Rule

# What templates/rules.j2 adds around the text; a test keeps the two in step.
_FRAME = 80
_PER_RULE = len("- \n")
_PER_REASON = len(" (Why: )")


def rules_size(rules: Iterable[Entry[Rule]]) -> int:
    """Return how much of the budget these rules use."""
    total = sum(map(_size, rules))
    return total + _FRAME if total else 0


def fit_rules(
    rules: Iterable[Entry[Rule]], max_chars: int
) -> tuple[list[Entry[Rule]], list[Entry[Rule]]]:
    """Return the rules that fit, earlier ones first, and those left out. None is truncated."""
    kept, left_out = [], []
    # In a monorepo each project has its own budget, as it does when it is checked alone.
    room: dict[str, int] = defaultdict(lambda: max(max_chars - _FRAME, 0))
    for rule in rules:
        if (size := _size(rule)) <= room[rule.base]:
            kept.append(rule)
            room[rule.base] -= size
        else:
            left_out.append(rule)
    return kept, left_out


def _size(rule: Entry[Rule]) -> int:
    if rule.imported_from:
        return 0
    why = rule.body.why.strip()
    return _PER_RULE + len(rule.body.text.strip()) + (_PER_REASON + len(why) if why else 0)
