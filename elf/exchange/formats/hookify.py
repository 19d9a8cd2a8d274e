"""Read a hookify rule. It is one person's and it may block, so it only ever becomes a draft."""

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

from elf.exchange.markdown.blocks import joined, numbered
from elf.exchange.markdown.frontmatter import Frontmatter, read_frontmatter
from elf.exchange.markdown.visible import visible_lines
from elf.exchange.patterns import expansions, path_globs
from elf.exchange.reading import ImportedDraft, Reading, Record
from elf.exchange.text import redacted
from elf.model.actions import Action
from elf.model.entries import PROJECT, Guard, Heuristic, Memory, When
from elf.model.errors import ElfError
from elf.policy.validity import faults

_DEFAULT_FIELDS = {"bash": "command", "file": "new_text", "prompt": "user_prompt"}
_OPERATORS = {"contains": "{}", "equals": "^{}$", "starts_with": "^{}", "ends_with": "{}$"}
_LONGEST_PATTERN = 500


class _UntranslatableError(ElfError):
    """ELF's triggers cannot express the rule. The message says why."""


def read(reading: Reading, lines: Sequence[str]) -> None:
    report = reading.report
    frontmatter = read_frontmatter(lines, verbatim=True)
    body = numbered(lines)[frontmatter.end :]
    if frontmatter.flag("enabled") is False:
        report.account_for_rest("skipped", "it is switched off (`enabled: false`)")
        return
    text = redacted(joined(visible_lines(body, report)), report, frontmatter.end + 1)
    if not (text := text or frontmatter.text("name")):
        raise ElfError("it has neither a message nor a name")
    try:
        reading.records.append(Record(reading.all_lines, ImportedDraft(_entry(text, frontmatter))))
    except _UntranslatableError as cause:
        report.note(f"It has no draft, since {cause}. Its message is kept as a private memory.")
        reading.records.append(Record(reading.all_lines, Memory(text=text)))


def _entry(text: str, frontmatter: Frontmatter) -> Guard | Heuristic:
    field, pattern = _condition(frontmatter)
    entry: Guard | Heuristic
    if field in ("user_prompt", "prompt"):
        entry = Heuristic(text=text, when=(When(prompt=(pattern,)),))
    elif field in ("command", "file_path"):
        literals = expansions(pattern) if len(pattern) < _LONGEST_PATTERN else None
        if not literals:
            raise _UntranslatableError(f"the regex `{pattern}` is more than plain words")
        if field == "command":
            when = tuple(map(_command_trigger, literals))
        else:
            when = (When(paths=tuple(glob for each in literals for glob in path_globs(each))),)
        blocks = frontmatter.text("action").lower() == "block"
        entry = Guard(text=text, when=when, action=Action.BLOCK if blocks else Action.WARN)
    else:
        raise _UntranslatableError(f"ELF's triggers do not look at `{field}`")
    if fault := next(faults(entry, PROJECT), None):
        raise _UntranslatableError(fault.message.rstrip("."))
    return entry


def _condition(frontmatter: Frontmatter) -> tuple[str, str]:
    """Return the field that the rule looks at, and a regex for it."""
    event = frontmatter.text("event").lower()
    listed = frontmatter.get("conditions") or [
        {"field": _DEFAULT_FIELDS.get(event, event), "pattern": frontmatter.text("pattern")}
    ]
    if len(listed) != 1 or not isinstance(listed[0], dict):
        raise _UntranslatableError("it joins several conditions")
    condition: Mapping[str, Any] = listed[0]
    operator, pattern = condition.get("operator", "regex_match"), condition.get("pattern", "")
    if operator in _OPERATORS:
        pattern = _OPERATORS[operator].format(re.escape(pattern))
    elif operator != "regex_match":
        raise _UntranslatableError(f"ELF has no equivalent of `{operator}`")
    return condition.get("field", ""), pattern


def _command_trigger(expansion: str) -> When:
    """Convert text such as `git push *--force` to a command trigger with its flags."""
    start, _, later = expansion.strip("^$* ").partition("*")
    leading = list(takewhile(lambda word: not word.startswith("-"), start.split()))
    rest = [*start.split()[len(leading) :], *later.replace("*", " ").split()]
    flags = [word for word in rest if word.startswith("-")]
    arguments = [word for word in rest if word not in flags]
    if len(arguments) > 1 or not (leading and re.fullmatch(r"\w[\w.-]*", leading[0])):
        raise _UntranslatableError(f"`{expansion}` is not the start of one command")
    return When(
        command=(" ".join(leading),),
        all_flags=tuple((flag,) for flag in flags),
        args=tuple(map(re.escape, arguments)),
    )
