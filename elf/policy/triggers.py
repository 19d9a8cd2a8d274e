"""Find the guards or heuristics whose `when` holds for a message or a call."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from functools import cache
from typing import Generic, NamedTuple, TypeVar

from elf.model.entries import Entry, Guard, Heuristic, When
from elf.policy.conditions import aspect_of, conditions_of
from elf.policy.conditions.base import Aspect, Condition, Evidence, RegexCondition, Subject, Texts
from elf.policy.globs import names_match
from elf.policy.judging import judge
from elf.policy.parsed_call import ParsedCall
from elf.policy.patterns import pattern
from elf.policy.regexes import RegexSet

Triggered = TypeVar("Triggered", Guard, Heuristic)
_Part = tuple[Aspect, Subject]
_Split = Callable[[Subject, Collection[Aspect]], Iterable[_Part]]


class _Trigger(NamedTuple):
    position: int  # of its entry
    when: When
    conditions: list[Condition]


class _Index:
    """Triggers by their conditions' index keys, so that a subject meets only a few of them."""

    def __init__(self) -> None:
        self._keyed: dict[Condition, dict[Hashable, _Index]] = {}
        self._others: list[_Trigger] = []

    def add(self, trigger: _Trigger, conditions: Sequence[Condition]) -> None:
        """Index by the first of `conditions` that has keys, and below that by the regexes."""
        for at, condition in enumerate(conditions):
            if keys := condition.index_keys(trigger.when):
                below = [c for c in conditions[at + 1 :] if isinstance(c, RegexCondition)]
                for key in keys:
                    self._keyed.setdefault(condition, defaultdict(_Index))[key].add(trigger, below)
                return
        self._others.append(trigger)

    def candidates(self, subject: Subject) -> Iterator[_Trigger]:
        for condition, by_key in self._keyed.items():
            for key in condition.lookup_keys(subject):
                if key in by_key:
                    yield from by_key[key].candidates(subject)
        yield from self._others


class Match(NamedTuple, Generic[Triggered]):
    entry: Entry[Triggered]
    subject: str  # the command or the path on which it holds
    evidence: Evidence


class Triggers(Generic[Triggered]):
    """Matches entries. `path_tools` are those whose files count when a `when` names no tool."""

    def __init__(self, entries: Sequence[Entry[Triggered]], path_tools: Collection[str]) -> None:
        self._entries: Sequence[Entry[Triggered]] = entries
        self._path_tools = path_tools
        self._file_tools = set(path_tools)  # whose files any `when` may look at
        self._regexes: dict[RegexCondition, RegexSet] = {}
        self._indexes: dict[str, dict[Aspect, _Index]] = defaultdict(lambda: defaultdict(_Index))
        for position, entry in enumerate(entries):
            for when in entry.body.when:
                conditions = conditions_of(when)
                aspect = aspect_of(conditions)
                self._file_tools.update(when.tools if aspect is Aspect.FILE else ())
                own = [each for each in conditions if each.looks_at is aspect]
                self._indexes[entry.base][aspect].add(_Trigger(position, when, conditions), own)

    def looks_at(self, aspect: Aspect) -> bool:
        return any(aspect in indexes for indexes in self._indexes.values())

    def on_prompt(self, text: str, call: ParsedCall) -> list[Match[Triggered]]:
        return self._matches(
            call, lambda whole, _: [(Aspect.MESSAGE, whole._replace(message=text))]
        )

    def on_call(self, call: ParsedCall) -> list[Match[Triggered]]:
        """Return each entry that holds, with the first command or path that matched."""
        return self._matches(call, self._parts_of_call)

    def on_changes(self, call: ParsedCall) -> list[Match[Triggered]]:
        """Return a match for each entry and file of changes that are made, or being committed."""
        return self._matches(call, _parts_of_changes, by_file=True)

    def on_finish(self, call: ParsedCall) -> list[Match[Triggered]]:
        return self._matches(
            call, lambda whole, _: [(Aspect.FINISH, whole._replace(is_finish=True))]
        )

    def _parts_of_call(self, whole: Subject, aspects: Collection[Aspect]) -> Iterator[_Part]:
        """Yield each command, each file and then the whole call."""
        call, needs_files = whole.call, Aspect.FILE in aspects
        # A `when` on a command is about bash, whether or not it names that tool.
        with_bash = (*whole.path_tools, "bash")
        for command in call.commands:
            yield Aspect.COMMAND, whole._replace(command=command, path_tools=with_bash)
            for path, is_read in call.opened_by(command) if needs_files else ():
                yield Aspect.FILE, whole._replace(command=command, path=path, is_read=is_read)
        # Resolving links takes time, and most calls are reads, which few guards watch.
        if call.raw.edits or call.raw.patch or names_match(self._file_tools, call.tool):
            yield from ((Aspect.FILE, whole._replace(path=path)) for path in call.files)
        yield Aspect.RESULT, whole
        yield Aspect.CALL, whole

    def _matches(
        self, call: ParsedCall, split: _Split, *, by_file: bool = False
    ) -> list[Match[Triggered]]:
        found: dict[tuple[int, str], Match[Triggered]] = {}
        search = cache(self._search)
        for base, indexes in self._indexes.items():  # each project sees paths from its own root
            whole = Subject(call.seen_from(base), search, self._path_tools)
            for aspect, subject in split(whole, indexes):
                candidates = indexes[aspect].candidates(subject) if aspect in indexes else ()
                for position, when, conditions in candidates:
                    entry = self._entries[position]
                    key = position, subject.path if by_file else ""
                    if key not in found and (
                        why := judge(when, conditions, entry.body.unless, subject)
                    ):
                        found[key] = Match(entry, _name(subject, why), why)
        return [found[key] for key in sorted(found)]

    def _search(self, condition: RegexCondition, texts: Texts) -> set[str]:
        if condition not in self._regexes:
            bodies: list[Guard | Heuristic] = [entry.body for entry in self._entries]
            whens = (when for body in bodies for when in body.when + body.unless)
            regexes = (regex for when in whens for regex in condition.patterns(when))
            self._regexes[condition] = RegexSet(regexes, ignore_case=condition.ignore_case)
        return {found for text in set(texts) for found in self._regexes[condition].found_in(text)}


def _parts_of_changes(whole: Subject, _: Collection[Aspect]) -> Iterator[_Part]:
    """Yield each changed file, and each again with the command that commits it."""
    call = whole.call
    commits = [each for each in call.commands if pattern("git commit").end_in(each)]
    for path in call.changes if commits or not call.commands else ():
        yield Aspect.FILE, whole._replace(path=path)
        for commit in commits:
            yield Aspect.COMMAND, whole._replace(path=path, command=commit)


def _name(subject: Subject, why: Evidence) -> str:
    """Return the path or the command that a refusal says has matched."""
    call = subject.call
    command = subject.command.source if subject.command else call.raw.command
    return subject.path or command or next(iter((*call.files, *why.files)), call.tool)
