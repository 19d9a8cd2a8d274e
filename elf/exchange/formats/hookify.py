"""Read a hookify rule. It is one person's and it may block, so it only ever becomes a draft."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import product, takewhile
from typing import NamedTuple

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
_ADDED, _REMOVED = ("new_text", "new_string", "content"), ("old_text", "old_string")
_OPERATORS = {"contains": "{}", "equals": "^{}$", "starts_with": "^{}", "ends_with": "{}$"}
_ANYTHING = re.compile(r"\^?(\.[*+]?)?\$?")
_FLAG = re.compile(r"--?\w[\w-]*(=[\w./:@-]+)?")
_LONGEST_PATTERN = 500


class _UntranslatableError(ElfError):
    """ELF's triggers cannot express the rule. The message says why."""


class _Condition(NamedTuple):
    field: str
    regex: str
    is_negated: bool
    ignores_case: bool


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
    event = frontmatter.text("event").lower()
    default = {"field": _DEFAULT_FIELDS.get(event, event), "pattern": frontmatter.text("pattern")}
    conditions = list(map(_condition, frontmatter.get("conditions") or [default]))
    when, unless = _at_finish(conditions) if event == "stop" else _on_event(conditions)
    action = Action.BLOCK if frontmatter.text("action").lower() == "block" else Action.WARN
    entry = (
        Heuristic(text=text, when=when, unless=unless)
        if any(each.prompt for each in when)
        else Guard(text=text, when=when, unless=unless, action=action)
    )
    if fault := next(faults(entry, PROJECT), None):
        raise _UntranslatableError(fault.message.rstrip("."))
    return entry


def _condition(written: object) -> _Condition:
    if not isinstance(written, dict):
        raise _UntranslatableError("its `conditions` are not a list of fields and patterns")
    field, pattern = written.get("field", ""), written.get("pattern", "")
    operator = written.get("operator", "regex_match")
    if operator == "not_contains":  # hookify's own example lists alternatives here
        return _Condition(field, "|".join(map(re.escape, pattern.split("|"))), True, False)
    if operator in _OPERATORS:
        return _Condition(field, _OPERATORS[operator].format(re.escape(pattern)), False, False)
    if operator != "regex_match":
        raise _UntranslatableError(f"ELF has no equivalent of `{operator}`")
    if "\\" not in pattern.replace("\\\\", ""):  # written for YAML, which hookify does not read
        pattern = re.sub(r"\\\\(?=[bsSdwW.()|$*+?{}\[\]/-])", r"\\", pattern)
    return _Condition(field, pattern, False, True)


def _at_finish(conditions: Sequence[_Condition]) -> tuple[tuple[When, ...], tuple[When, ...]]:
    """Translate a stop rule. It holds when files have changed, unless a command has passed."""
    given = [each for each in conditions if not _ANYTHING.fullmatch(each.regex)]
    if any(each.field != "transcript" or not each.is_negated for each in given):
        raise _UntranslatableError("ELF judges the finish by files, and not by what was said")
    commands = tuple(word.strip() for each in given for word in _literals(each.regex))
    return (When(changed=("**",)),), (When(passed=commands),) if commands else ()


def _on_event(conditions: Sequence[_Condition]) -> tuple[tuple[When, ...], tuple[When, ...]]:
    """Translate conditions that must all hold. One that is negated becomes an exception."""
    given = [each for each in conditions if not each.is_negated]
    if len(on_command := [each for each in given if each.field == "command"]) > 1:
        regex = ".*".join(f"(?:{each.regex})" for each in on_command)
        given = [each for each in given if each not in on_command]
        given.append(on_command[0]._replace(regex=regex))
    when = tuple(map(_all_of, product(*map(_triggers, given))))
    return when, tuple(w for each in conditions if each.is_negated for w in _exceptions(each))


def _all_of(triggers: Sequence[When]) -> When:
    keys = [(key, value) for each in triggers for key, value in vars(each).items() if value]
    if len(dict(keys)) < len(keys):
        raise _UntranslatableError("it has two conditions on one field")
    return replace(When(), **dict(keys))


def _triggers(condition: _Condition) -> list[When]:
    """Return triggers of which one holds where the condition does."""
    field, regex = condition.field, condition.regex
    if field in ("user_prompt", "prompt"):
        return [When(prompt=(regex,))]
    if field == "command":
        return list(map(_command_trigger, _literals(regex)))
    if field != "file_path" and field not in (*_ADDED, *_REMOVED):
        raise _UntranslatableError(f"ELF's triggers do not look at `{field}`")
    if field == "file_path":
        return [When(paths=tuple(glob for each in _literals(regex) for glob in path_globs(each)))]
    if condition.ignores_case and not regex.startswith("(?i"):
        regex = f"(?i){regex}"
    return [When(adds=(regex,)) if field in _ADDED else When(removes=(regex,))]


def _exceptions(condition: _Condition) -> list[When]:
    if condition.field != "command":
        return _triggers(condition)
    words = [each.strip() for each in _literals(condition.regex)]
    return [When(flags=(w,)) if _FLAG.fullmatch(w) else When(args=(re.escape(w),)) for w in words]


def _literals(regex: str) -> list[str]:
    if literals := expansions(regex) if len(regex) < _LONGEST_PATTERN else None:
        return literals
    raise _UntranslatableError(f"the regex `{regex}` is more than plain words")


def _command_trigger(expansion: str) -> When:
    """Convert text such as `git push *--force` to a command trigger with its flags."""
    start, _, later = expansion.strip("^$* ").partition("*")
    leading = list(takewhile(lambda word: not word.startswith("-"), start.split()))
    rest = [*start.split()[len(leading) :], *later.replace("*", " ").split()]
    flags = [word for word in rest if word.startswith("-")]
    arguments = [word for word in rest if word not in flags]
    if len(arguments) > 1 or not (leading and re.fullmatch(r"\w[\w.-]*", leading[0])):
        raise _UntranslatableError(f"`{expansion}` is not the start of one command")
    for word in (*leading, *flags):
        if not (_FLAG.fullmatch(word) if word in flags else re.fullmatch(r"[\w./:@=~+-]+", word)):
            raise _UntranslatableError(f"`{word}` is neither a plain word nor a flag")
    return When(
        command=(" ".join(leading),),
        all_flags=tuple((flag,) for flag in flags),
        args=tuple(map(re.escape, arguments)),
    )
