"""Find the guards or heuristics whose `when` holds for a message or a call."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from elf.model.entries import Entry, Guard, Heuristic, When
from elf.model.events import ToolCall
from elf.policy.conditions import conditions_of
from elf.policy.conditions.base import Aspect, Condition, RegexCondition, Subject
from elf.policy.parsed_call import ParsedCall
from elf.policy.regexes import RegexSet

Triggered = TypeVar("Triggered", Guard, Heuristic)


class _Trigger(NamedTuple):
    position: int  # of its entry
    when: When
    conditions: list[Condition]


class _Index:
    """Triggers by their conditions' index keys, so that a subject meets only a few of them."""

    def __init__(self) -> None:
        self._keyed: dict[Condition, dict[Hashable, list[_Trigger]]] = defaultdict(dict)
        self._others: list[_Trigger] = []

    def add(self, trigger: _Trigger, aspect: Aspect) -> None:
        for condition in trigger.conditions:
            if condition.looks_at is aspect and (keys := condition.index_keys(trigger.when)):
                for key in keys:
                    self._keyed[condition].setdefault(key, []).append(trigger)
                return
        self._others.append(trigger)

    def candidates(self, subject: Subject) -> Iterator[_Trigger]:
        for condition, by_key in self._keyed.items():
            for key in condition.lookup_keys(subject):
                yield from by_key.get(key, ())
        yield from self._others


class Triggers(Generic[Triggered]):
    """Matches entries. `path_tools` are those whose files count when a `when` names no tool."""

    def __init__(self, entries: Sequence[Entry[Triggered]], path_tools: Collection[str]) -> None:
        self._entries: Sequence[Entry[Triggered]] = entries
        self._path_tools = path_tools
        self._regexes: dict[RegexCondition, RegexSet] = {}
        self._indexes: dict[Aspect, _Index] = defaultdict(_Index)
        for position, entry in enumerate(entries):
            for when in entry.body.when:
                conditions = conditions_of(when)
                aspect = min((each.looks_at for each in conditions), default=Aspect.CALL)
                self._indexes[aspect].add(_Trigger(position, when, conditions), aspect)

    def on_prompt(self, text: str, root: Path) -> list[Entry[Triggered]]:
        subject = Subject(ParsedCall(ToolCall(tool=""), root), cache(self._search), message=text)
        return [entry for entry, _, _ in self._matches([(Aspect.MESSAGE, subject, text)])]

    def on_call(self, call: ParsedCall) -> list[tuple[Entry[Triggered], str, str]]:
        """Return each entry that holds, with the first command or path that matched, and why."""
        subject = Subject(call, cache(self._search), self._path_tools)
        return self._matches(self._subjects(subject)) if self._indexes else []

    def _subjects(self, whole: Subject) -> Iterator[tuple[Aspect, Subject, str]]:
        """Yield each command, each file and then the whole call, with its aspect and its name."""
        call, needs_files = whole.call, Aspect.FILE in self._indexes
        for command in call.commands:
            # A `when` on a command is about bash, whether or not it names that tool.
            on_command = whole._replace(command=command, path_tools=(*whole.path_tools, "bash"))
            yield Aspect.COMMAND, on_command, command.source
            for path, is_read in call.opened_by(command) if needs_files else ():
                yield Aspect.FILE, whole._replace(command=command, path=path, is_read=is_read), path
        for path in call.files:
            yield Aspect.FILE, whole._replace(path=path), path
        for aspect in (Aspect.RESULT, Aspect.CALL):
            yield aspect, whole, call.raw.command or next(iter(call.files), call.tool)

    def _matches(
        self, subjects: Iterable[tuple[Aspect, Subject, str]]
    ) -> list[tuple[Entry[Triggered], str, str]]:
        found: dict[int, tuple[str, str]] = {}
        for aspect, subject, name in subjects:
            index = self._indexes.get(aspect)
            for trigger in index.candidates(subject) if index else ():
                if (why := _judge(trigger.when, trigger.conditions, subject)) is not None:
                    found.setdefault(trigger.position, (name, why))
        return [(self._entries[at], name, why) for at, (name, why) in sorted(found.items())]

    def _search(self, condition: RegexCondition, texts: tuple[str, ...]) -> set[str]:
        if condition not in self._regexes:
            whens = (when for entry in self._entries for when in entry.body.when)
            regexes = (regex for when in whens for regex in condition.value(when))
            self._regexes[condition] = RegexSet(regexes, ignore_case=condition.ignore_case)
        return {found for text in set(texts) for found in self._regexes[condition].found_in(text)}


def _judge(when: When, conditions: list[Condition], subject: Subject) -> str | None:
    """Return None unless all conditions hold, and otherwise their sentences on why, if any."""
    details, on_file = [], []
    for condition in conditions:
        if condition.looks_at is Aspect.FILE and not subject.path:
            on_file.append(condition)
        elif not (result := condition.holds(when, subject)):
            return None
        elif isinstance(result, str):
            details.append(result)
    if not on_file:
        return " ".join(details)
    # The keys on files must all hold for the same file of the command.
    for path, is_read in subject.call.named_by(subject.command) if subject.command else ():
        why = _judge(when, on_file, subject._replace(path=path, is_read=is_read))
        if why is not None:
            return " ".join(filter(None, [*details, why]))
    return None
