"""Hold back imported text that its source no longer has, and keep the rest in the source's order.

Every prompt and result asks, so a source is read only when it changes, and otherwise costs a stat.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from elf.compiler.catalog import Catalog
from elf.exchange.imported import LEDGER
from elf.exchange.standing import Standing
from elf.model.entries import GLOBAL, PROJECT, Entry
from elf.model.errors import ElfError
from elf.store.cache import digest
from elf.workspace.project import Workspace
from elf.workspace.stamps import StampCheck, stamp

_CACHE_WAIT = 0.05  # seconds


class Following:
    """Keeps the standing of every entry that a project has from an import."""

    def __init__(self, catalog: Catalog) -> None:
        self._workspace = catalog.workspace
        self._cache = catalog.cache
        self._latest: tuple[Standing, StampCheck] | None = None

    def current(self) -> Standing:
        """Return the standing, the same object while nothing changes. Raise on a broken ledger."""
        latest = self._latest
        if latest is None or not latest[1].is_intact():
            workspace = self._workspace
            parts = self._of_ledger(workspace, GLOBAL, workspace.home.entries)
            for project in (workspace, *map(workspace.at, workspace.bases)):
                parts += self._of_ledger(project, PROJECT, project.entries)
            standing = Standing.joined(parts)
            latest = self._latest = standing, StampCheck(standing.watched)
        return latest[0]

    def _of_ledger(self, workspace: Workspace, origin: str, folder: Path) -> list[Standing]:
        path = str(folder / LEDGER)
        own = Standing({path: stamp(path)})
        if not own.watched[path]:
            return [own]
        with self._cache.waiting(_CACHE_WAIT):
            seen, known = self._cache.product(path, "") or (None, dict[str, Standing]())
        if seen == own and all(each.is_fresh() for each in known.values()):
            return [own, *known.values()]
        from elf.exchange.comparing import rows_by_root, standing_of
        from elf.exchange.ledger import Ledger  # these bring the YAML and Markdown parsers

        ledger, found = Ledger(workspace, origin), {}
        for root, rows in rows_by_root(ledger).items():
            old = known.get(key := digest(rows))
            found[key] = old if old and old.is_fresh() else standing_of(ledger, root, rows)
        with self._cache.waiting(_CACHE_WAIT):
            self._cache.keep(path, "", (own, found))
        return [own, *found.values()]


def withheld_test(catalog: Catalog) -> Callable[[Entry[Any]], bool]:
    """Return a test of whether an entry is held back. With a broken ledger, none is."""
    standing = Standing()
    with suppress(ElfError):  # `elf check` reports it
        standing = Following(catalog).current()
    return partial(standing.withholds, root=catalog.workspace.root)
