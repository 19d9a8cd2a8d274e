"""Take out of force, until the next import, the imported text that its source no longer has."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from elf.compiler.catalog import Catalog
from elf.compiler.sources import Compiled
from elf.model.entries import Kind
from elf.runtime.notices import Notices

if TYPE_CHECKING:
    from elf.exchange.following import Following
    from elf.exchange.standing import Standing

_MOST_NAMED = 3


class Imports:
    def __init__(self, catalog: Catalog, notices: Notices) -> None:
        self._catalog = catalog
        self._notices = notices
        self._standing: Standing | None = None
        self._latest: tuple[Compiled, Standing, Compiled] | None = None
        self.memories: frozenset[str] = frozenset()  # the withheld ones, which no rulebook lists

    def applied_to(self, compiled: Compiled, *, look: bool) -> Compiled:
        """Return `compiled` as it is to be delivered. A guard need not `look` at sources."""
        if look:
            with self._notices.containing("could not compare imported entries with their sources"):
                self._take(self._following.current())
        standing, latest = self._standing, self._latest
        if standing is None:
            return compiled
        if latest is None or latest[0] is not compiled or latest[1] is not standing:
            book = standing.applied_to(compiled.rulebook, self._catalog.workspace.root)
            latest = self._latest = compiled, standing, replace(compiled, rulebook=book)
        return latest[2]

    @cached_property
    def _following(self) -> "Following":
        from elf.exchange.following import Following

        return Following(self._catalog)

    def _take(self, standing: "Standing") -> None:
        if standing is self._standing:
            return
        ids = [held.id for held in standing.withheld.values()]
        self._standing = standing
        self.memories = frozenset(
            id for id in ids if Kind.of_name(id.rpartition(":")[2]) is Kind.MEMORY
        )
        by_source = defaultdict(list)
        for id, source, project in sorted(standing.withheld.values()):
            by_source[source, project].append(id)
        for (source, project), own in by_source.items():
            more = f" and {len(own) - _MOST_NAMED} more" if own[_MOST_NAMED:] else ""
            where = "" if project == self._catalog.workspace.root else f", run in {project},"
            self._notices.add(
                f"ELF is holding back {', '.join(own[:_MOST_NAMED])}{more}: the text is no longer "
                f"the same in {source}. `elf import {source}`{where} brings the entries up to "
                "date, or with `--detach` keeps them as they are."
            )
