"""Render the golden rules: in the system prompt, and afterwards whatever a host had no room for."""

from bisect import bisect_right
from collections.abc import Sequence

from elf.hosts.instructions import LoadedInstructions
from elf.model.items import Item
from elf.policy.budget import fit_rules
from elf.runtime.context import item_of, read_as_one
from elf.runtime.notices import Notices
from elf.runtime.outcome import Context
from elf.runtime.rendering import Renderer
from elf.runtime.snapshot import Snapshot
from elf.workspace.project import Workspace

_GAP = "\n\n"


class GoldenRules:
    def __init__(self, workspace: Workspace, renderer: Renderer, notices: Notices) -> None:
        self._workspace = workspace
        self._renderer = renderer
        self._notices = notices

    def split(self, now: Snapshot) -> tuple[Context, list[Item]]:
        """Return the system prompt's block, and the rules that the host's limit keeps out of it."""
        rules = self._in_force(now)
        first = self._fitting(rules, _limit(now))
        return first, rules[len(first.items) :]

    def overflow(self, now: Snapshot) -> tuple[Sequence[Item], Sequence[Item]]:
        """Return the rules in the system prompt and those that follow it, if any do."""
        limit, rules = _limit(now), now.rulebook.rules
        # One project's own rules have a budget that is within the limit.
        if limit is None or not any(rule.imported_from or rule.base for rule in rules):
            return (), ()
        if 4 * sum(len(rule.body.text + rule.body.why) for rule in rules) < limit:
            return (), ()  # spares most results the reading and rendering below
        first, later = self.split(now)
        return first.items, later

    def added_to(
        self, context: Context, rules: Sequence[Item], earlier: Sequence[Item], now: Snapshot
    ) -> Context:
        """Put as many of `rules` before `context` as the host's limit leaves room for."""
        room = (_limit(now) or 0) - (_length(context.text + _GAP) if context.text else 0)
        block = self._fitting(rules, room, earlier)
        text = _GAP.join(filter(None, (block.text, context.text)))
        return Context(text, block.items + context.items)

    def _in_force(self, now: Snapshot) -> list[Item]:
        if not now.settings.system:
            return []
        loaded = LoadedInstructions(self._workspace, now.client.host)
        rules = [
            rule
            for rule in now.rulebook.rules
            if rule.id not in now.muted and not loaded.contains(rule.body.text, rule.body.why)
        ]
        kept, left_out = fit_rules(rules, now.settings.max_chars)
        if left_out:
            self._notices.add(
                f"ELF left out golden rules that do not fit in {now.settings.max_chars} "
                f"characters (max_chars): {', '.join(rule.id for rule in left_out)}."
            )
        return [item for item in map(item_of, kept) if self._can_fit(item, _limit(now))]

    def _can_fit(self, rule: Item, limit: int | None) -> bool:
        is_short = limit is None or 4 * len(rule.text + rule.why) < limit
        if not (fits := is_short or bool(self._fitting([rule], limit).items)):
            self._notices.add(
                f"ELF left out the golden rule {rule.id}: it is longer than the host's limit of "
                f"{limit:,} characters. Split it in two."
            )
        return fits

    def _fitting(
        self, rules: Sequence[Item], room: int | None, earlier: Sequence[Item] = ()
    ) -> Context:
        """Render the first rules, as many as fit."""
        values = list(map(vars, read_as_one(rules, earlier)))

        def rendered(count: int) -> str:
            return self._renderer.render("rules", rules=values[:count]) if count else ""

        count, text = len(rules), rendered(len(rules))
        if room is not None and _length(text) > room:
            count = bisect_right(range(1, count), room, key=lambda n: _length(rendered(n)))
            text = rendered(count)
        return Context(text, tuple(rules[:count]))


def _limit(now: Snapshot) -> int | None:
    return now.client.max_chars or now.client.host.max_chars


def _length(text: str) -> int:
    """Measure as the hosts' JavaScript does: an emoji counts twice."""
    return len(text.encode("utf-16-le", "replace")) // 2
