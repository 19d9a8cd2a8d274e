"""Decide which entries are in force."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from elf.model.entries import BUILTIN, GLOBAL, PROJECT, Body, Entry, Guard, Kind
from elf.model.errors import Problem
from elf.model.rulebook import Parsed, Rulebook
from elf.model.settings import Configuration, Settings

_ORIGIN_ORDER = {PROJECT: 0, GLOBAL: 2, BUILTIN: 3}  # sources come second


def assemble(
    parsed: Iterable[Parsed],
    configuration: Configuration,
    committed: Iterable[Parsed] = (),
    problems: Iterable[Problem] = (),
) -> Rulebook:
    """Build a rulebook from parsed files. The guards in `committed`, HEAD's files, apply too."""
    files, settings = list(parsed), configuration.settings
    entries = sorted((entry for file in files for entry in file.entries), key=precedence)
    replacing = {entry.name.casefold() for entry in entries if entry.origin == PROJECT}
    in_force: dict[Kind, list[Entry[Any]]] = {kind: [] for kind in Kind}
    for entry in entries:
        replaced = entry.origin == GLOBAL and entry.name.casefold() in replacing
        if _allowed(entry, settings) and not (replaced and in_scope(PROJECT, settings)):
            in_force[entry.kind].append(entry)
    at_head = (entry for file in committed for entry in file.entries)
    return Rulebook(
        settings=_no_looser(settings, configuration.committed),
        rules=tuple(in_force[Kind.RULE]),
        heuristics=tuple(in_force[Kind.HEURISTIC]),
        guards=tuple(_guards(_only_guards(entries), _only_guards(at_head), configuration)),
        rewrites=tuple(in_force[Kind.REWRITE]) if settings.guard else (),
        on_file=tuple(entries),
        problems=(*problems, *(problem for file in files for problem in file.problems)),
    )


def precedence(entry: Entry[Body]) -> tuple[int, str]:
    return _ORIGIN_ORDER.get(entry.origin, 1), entry.id


def in_scope(origin: str, settings: Settings) -> bool:
    return origin == BUILTIN or (GLOBAL if origin == GLOBAL else PROJECT) in settings.scopes


def _allowed(entry: Entry[Body], settings: Settings) -> bool:
    return (
        entry.body.enabled and in_scope(entry.origin, settings) and not settings.disables(entry.id)
    )


def _no_looser(settings: Settings, committed: Settings) -> Settings:
    """Hold back an uncommitted change that would let the built-in guards pass more."""
    return replace(
        settings,
        own_work="block" if committed.own_work == "block" else settings.own_work,
        disposable=tuple(glob for glob in settings.disposable if glob in committed.disposable),
    )


def _only_guards(entries: Iterable[Entry[Any]]) -> list[Entry[Guard]]:
    return [entry for entry in entries if isinstance(entry.body, Guard)]


def _guards(
    current: list[Entry[Guard]], at_head: list[Entry[Guard]], configuration: Configuration
) -> list[Entry[Guard]]:
    """Return the guards in force. They add up, and an uncommitted change can only tighten them."""

    def applies(guard: Entry[Guard], settings: Settings) -> bool:
        return settings.guard and _allowed(guard, settings)

    def settings_for(guard: Entry[Guard]) -> Settings:
        return configuration.personal if guard.origin == GLOBAL else configuration.settings

    guards = [guard for guard in current if applies(guard, settings_for(guard))]
    present = {(guard.id, guard.body) for guard in guards}
    for guard in (*at_head, *(guard for guard in current if guard.origin == BUILTIN)):
        if applies(guard, configuration.committed) and (guard.id, guard.body) not in present:
            guards.append(replace(guard, via="head"))
    return guards
