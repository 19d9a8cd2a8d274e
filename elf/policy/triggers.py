"""Whether the `when` of a guard or a heuristic holds."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

from elf.model.entries import Entry, Guard, Heuristic, When
from elf.policy import globs
from elf.policy.keywords import fold, has_keyword
from elf.policy.parsed_call import ParsedCall
from elf.policy.patterns import has_any_flag, pattern
from elf.policy.predicates import PREDICATES
from elf.policy.regexes import RegexSet
from elf.policy.trigger_index import Trigger, TriggerIndex
from elf.shell.commands import Command
from elf.shell.touched import read_by, written_by

Triggered = TypeVar("Triggered", Guard, Heuristic)


class Firing(NamedTuple):
    """A trigger that holds, and what for."""

    position: int  # of the entry
    subject: str
    detail: str = ""


class Triggers(Generic[Triggered]):
    """`path_tools` are those whose files count for a `when` that names no `tools`."""

    def __init__(self, entries: Sequence[Entry[Triggered]], path_tools: Collection[str]) -> None:
        self._entries: Sequence[Entry[Triggered]] = entries
        self._path_tools = path_tools
        self._all = [
            Trigger(position, when)
            for position, entry in enumerate(entries)
            for when in entry.body.when
        ]
        self._prompts = RegexSet((p for t in self._all for p in t.when.prompt), ignore_case=True)

    def on_prompt(self, text: str) -> list[Entry[Triggered]]:
        found, folded = self._prompts.found_in(text), fold(text)
        positions = {
            position
            for position, when in self._all
            if (when.prompt or when.keywords)
            and (not when.prompt or not found.isdisjoint(when.prompt))
            and (not when.keywords or any(has_keyword(folded, word) for word in when.keywords))
        }
        return [self._entries[position] for position in sorted(positions)]

    def on_call(self, situation: ParsedCall) -> list[tuple[Entry[Triggered], Firing]]:
        """Each entry that holds, once, with the first thing that it holds for."""
        if not self._all:
            return []
        firings: dict[int, Firing] = {}
        for firing in _Evaluation(self._index, situation, self._path_tools).firings():
            firings.setdefault(firing.position, firing)
        return [(self._entries[position], firings[position]) for position in sorted(firings)]

    @cached_property
    def _index(self) -> TriggerIndex:
        return TriggerIndex(self._all)


class _Evaluation:
    """One call, put to the triggers that the index picks for it."""

    def __init__(
        self, index: TriggerIndex, situation: ParsedCall, path_tools: Collection[str]
    ) -> None:
        self._index = index
        self._situation = situation
        self._path_tools = path_tools

    def firings(self) -> Iterator[Firing]:
        situation = self._situation
        for command in situation.commands:
            yield from self._command_firings(command)
        for path in situation.files:
            yield from self._path_firings(path, path)
        for position, when in self._index.for_any_call:
            if self._fits_call(when) and (not when.directory or self._is_in(when.directory)):
                subject = situation.call.command or next(iter(situation.files), situation.tool)
                yield Firing(position, subject)

    def _command_firings(self, command: Command) -> Iterator[Firing]:
        in_args: set[str] | None = None  # looked for only when needed: RE2 is slow to import
        for position, when in self._index.for_command(command):
            if when.args:
                in_args = self._found_in(command.args) if in_args is None else in_args
                if in_args.isdisjoint(when.args):
                    continue
            if self._fits_command(when, command) and self._fits_call(when):
                details = [PREDICATES[name](command, self._situation.root) for name in when.builtin]
                if None not in details:
                    yield Firing(position, command.source, " ".join(filter(None, details)))
        if self._index.has_paths:
            for paths, is_read in ((written_by(command), False), (read_by(command), True)):
                for path in self._opened(paths, command):
                    yield from self._path_firings(path, self._directory(command), is_read=is_read)

    def _path_firings(self, path: str, place: str, *, is_read: bool = False) -> Iterator[Firing]:
        for position, when in self._index.for_path(path):
            if (
                (when.tools or self._situation.tool in self._path_tools)
                and (not is_read or self._counts_reads(when))
                and self._fits_call(when)
                and (not when.directory or self._situation.is_under(place, when.directory))
                and _matches(when, path)
            ):
                yield Firing(position, path)

    def _fits_call(self, when: When) -> bool:
        if when.tools and self._situation.tool not in map(str.lower, when.tools):
            return False
        return not when.output or not self._found_in_output.isdisjoint(when.output)

    def _fits_command(self, when: When, command: Command) -> bool:
        ends = [pattern(text).end_in(command) for text in when.command] or [0]
        if not any(end is not None and _fits_flags(when, command, end) for end in ends):
            return False
        if when.directory and not self._situation.is_under(
            self._directory(command), when.directory
        ):
            return False
        return not when.paths or any(_matches(when, path) for path in self._touched(when, command))

    def _touched(self, when: When, command: Command) -> list[str]:
        """For a `when` that names a command, its operands count too: `git add .env`."""
        read = read_by(command)
        operands = [] if command.program in ("echo", "printf") else command.operands()
        named = [operand for operand in operands if operand not in read]
        opened = [*written_by(command), *(read if self._counts_reads(when) else ())]
        local = [] if command.remote else self._situation.paths(named, command.directory)
        return [*self._opened(opened, command), *local]

    def _counts_reads(self, when: When) -> bool:
        return "read" in map(str.lower, when.tools) or "read" in self._path_tools

    def _opened(self, paths: list[str], command: Command) -> list[str]:
        return [] if command.remote else self._situation.opened(paths, command.directory)

    def _directory(self, command: Command) -> str:
        return self._situation.path(".", command.directory)

    def _is_in(self, folders: tuple[str, ...]) -> bool:
        return any(self._situation.is_under(place, folders) for place in self._places)

    @cached_property
    def _places(self) -> set[str]:
        """Where the call does its work."""
        situation = self._situation
        working = (command for command in situation.commands if command.program != "cd")
        places = {*situation.files, *map(self._directory, working)}
        return places or {situation.path(".", situation.call.cwd)}

    @cached_property
    def _found_in_output(self) -> set[str]:
        call = self._situation.call
        texts = filter(None, (call.output, call.error))
        return {found for text in texts for found in self._index.outputs.found_in(text)}

    def _found_in(self, args: Sequence[str]) -> set[str]:
        return {found for arg in set(args) for found in self._index.args.found_in(arg)}


def _fits_flags(when: When, command: Command, end: int) -> bool:
    if not (when.flags or when.all_flags or when.unless_flags):
        return True
    flags = command.flags(end)
    if has_any_flag(flags, when.unless_flags):
        return False
    return all(has_any_flag(flags, each) for each in (when.flags, *when.all_flags) if each)


def _matches(when: When, path: str) -> bool:
    return any(globs.matches(glob, path) for glob in when.paths)
