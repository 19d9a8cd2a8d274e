"""The agent's own tools: `elf`, `mem_search` and `mem_save`. Their arguments arrive unchecked."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any, TypeVar, get_args

from elf.learning.reports.extract import extract
from elf.learning.reports.metrics import metrics
from elf.model.entries import GLOBAL, PROJECT, Entry, Heuristic, Kind, MemoryType, Rule
from elf.model.errors import ElfError, UsageError
from elf.model.items import Item
from elf.runtime.advisor import SearchSource
from elf.runtime.blocks import compose, item_of
from elf.runtime.services import Moment, Services
from elf.store.database import StoreDamagedError

T = TypeVar("T", bound=str)

_SEARCH_LIMIT, _LIST_LIMIT, _HIGHEST_LIMIT = 5, 50, 200
_TRIGGERS = {"pattern": "prompt", "keywords": "keywords", "paths": "paths"}
_TRIGGERS |= {"command": "command", "flags": "flags", "output": "output"}


def run_tool(services: Services, now: Moment, name: str, args: Mapping[str, Any]) -> str:
    """The tool's answer. A mistake is explained to the model, which can then try again."""
    tools = _Tools(
        services, now, {key: value for key, value in args.items() if value not in ("", [])}
    )
    named = {"elf": tools.elf, "mem_search": tools.search, "mem_save": tools.save}
    try:
        return named[_one_of(name, list(named), "The tool")]()
    except StoreDamagedError:
        raise
    except ElfError as error:
        return f"Error: {error}"


class _Tools:
    def __init__(self, services: Services, now: Moment, args: Mapping[str, Any]) -> None:
        self._services = services
        self._now = now
        self._args = args

    def elf(self) -> str:
        book = self._now.rulebook
        modes: dict[str, Callable[[], str]] = {
            "list-rules": lambda: self._list(book.rules),
            "list-heuristics": lambda: self._list(book.heuristics),
            "list-learnings": self._learnings,
            "add-rule": lambda: self._add(Kind.RULE, self._given("text", "why")),
            "add-heuristic": lambda: self._add(Kind.HEURISTIC, self._triggered()),
            "add-guard": lambda: self._add(Kind.GUARD, self._triggered("action", "instead")),
            "add-rewrite": lambda: self._add(Kind.REWRITE, self._mapping()),
            "search": self.search,
            "metrics": self._metrics,
            "extract": self._extract,
            "help": lambda: self._services.renderer.render("help"),
        }
        return modes[_one_of(self._args.get("mode", "help"), list(modes), "`mode`")]()

    def search(self) -> str:
        source: SearchSource = _one_of(
            self._args.get("source", "both"), get_args(SearchSource), "`source`"
        )
        limit = self._limit(_SEARCH_LIMIT)
        wanted = _HIGHEST_LIMIT if "scope" in self._args else limit
        found = self._services.advisor.search(self._text("query"), wanted, self._now, source)
        return self._results(self._in_scope(found)[:limit])

    def save(self) -> str:
        kind: MemoryType = _one_of(
            self._args.get("type", "semantic"), get_args(MemoryType), "`type`"
        )
        id = self._services.learner.save(self._text("text"), kind, _listed(self._args.get("tags")))
        self._services.journal.require_on_disk()
        return f"Saved privately as {id}." if id else "Skipped: the text is wholly private."

    def _list(self, entries: Sequence[Entry[Rule | Heuristic]]) -> str:
        items = self._in_scope([replace(item_of(entry), note=_trigger(entry)) for entry in entries])
        return self._results(items[: self._limit(_LIST_LIMIT)], of=len(items))

    def _learnings(self) -> str:
        return self._results(self._services.learner.recent(self._limit(_LIST_LIMIT)))

    def _metrics(self) -> str:
        services = self._services
        services.learner.flush()
        counted = metrics(services.workspace, services.journal, self._now.settings, entries=())
        return services.renderer.render("metrics", **asdict(counted))

    def _extract(self) -> str:
        services = self._services
        found = extract(services.workspace, services.journal, all_projects=False)
        return services.renderer.render("extract", **asdict(found))

    def _add(self, kind: Kind, data: Mapping[str, Any]) -> str:
        from elf.compiler.writer import add_entry, body_from

        origin = _one_of(self._args.get("scope", PROJECT), (PROJECT, GLOBAL), "`scope`")
        body = body_from(kind, {**data, "tags": _listed(self._args.get("tags"))})
        entry = add_entry(self._services.workspace, body, origin=origin)
        pending = ", which is not committed" if origin == PROJECT else ""
        self._services.notices.add(f"The agent added {entry.id} in {entry.file}{pending}.")
        return f"Added {entry.id} in {entry.file}{pending}. It is in force from now on."

    def _triggered(self, *others: str) -> dict[str, Any]:
        when = {key: self._args[name] for name, key in _TRIGGERS.items() if name in self._args}
        for key in when.keys() & {"keywords", "flags"}:
            when[key] = _listed(when[key])
        if not when:
            raise UsageError(f"It needs a trigger: one of {', '.join(_TRIGGERS)}.")
        return {**self._given("text", "why", *others), "when": when}

    def _mapping(self) -> dict[str, Any]:
        given = self._given("from", "to", "text", "why", "operands", "directory")
        return {**given, "mode": self._args.get("action")}

    def _results(self, items: Sequence[Item], of: int = 0) -> str:
        renderer = self._services.renderer
        if not items:
            return renderer.render("results", advice=[], claims=[])
        block = compose(renderer, "results", items, self._now.settings)
        more = max(of, len(items)) - len(block.items)
        return f"{block.text}\n{more} more not shown." if more else block.text

    def _in_scope(self, items: Sequence[Item]) -> list[Item]:
        scope = _one_of(self._args.get("scope", "all"), (PROJECT, GLOBAL, "all"), "`scope`")
        return [i for i in items if scope == "all" or (i.origin == GLOBAL) == (scope == GLOBAL)]

    def _given(self, *names: str) -> dict[str, Any]:
        return {name: self._args.get(name) for name in names}

    def _text(self, name: str) -> str:
        value = self._args.get(name)
        if not isinstance(value, str | int | float) or not str(value).strip():
            raise UsageError(f"`{name}` is needed, as text.")
        return str(value)

    def _limit(self, default: int) -> int:
        try:
            return max(1, min(int(self._args.get("limit", default)), _HIGHEST_LIMIT))
        except (TypeError, ValueError, OverflowError):
            raise UsageError("`limit` must be a number.") from None


def _one_of(value: object, choices: Sequence[T], what: str) -> T:
    spelled = str(value).strip().lower().replace("_", "-")
    for choice in choices:
        if choice.replace("_", "-") == spelled:
            return choice
    raise UsageError(f"{what} must be one of {', '.join(choices)}.")


def _listed(value: object) -> list[str]:
    """A list, or one comma-separated text."""
    parts = value if isinstance(value, list) else str(value or "").split(",")
    return [text for part in parts if (text := str(part).strip())]


def _trigger(entry: Entry[Rule | Heuristic]) -> str:
    whens = entry.body.when if isinstance(entry.body, Heuristic) else ()
    return "; or ".join(
        " and ".join(
            f"{key}: {' | '.join(map(str, values))}" for key, values in vars(when).items() if values
        )
        for when in whens
    )
