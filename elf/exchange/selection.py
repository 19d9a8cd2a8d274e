"""Choose and read an import's files, in the light of what earlier imports have recorded."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from elf.exchange.gathering import Gatherer
from elf.exchange.imported import RowState
from elf.exchange.ledger import Ledger
from elf.exchange.pieces import pieces_of
from elf.exchange.reading import InputFile, Reading
from elf.exchange.report import FileReport
from elf.model.entries import PROJECT
from elf.model.progress import Progress


class Selection:
    def __init__(self, ledgers: Mapping[str, Ledger], *, managed: bool) -> None:
        self._ledgers = ledgers
        self._project = ledgers[PROJECT]
        rows = [row for ledger in ledgers.values() for row in ledger.rows.values()]
        remembered = {row.source for row in rows if row.managed}
        self._gatherer = Gatherer(
            self._project.workspace, lambda source: managed or source in remembered
        )

    def named(self, paths: Sequence[Path]) -> list[InputFile]:
        """Return these files. An included one stands for its rule, which has the trigger."""
        rows = self._project.rows.values()
        includers = {row.source: row.via for row in rows if row.via and row.state.follows}
        sources = list(self._gatherer.named(paths))
        roots = self._recorded(includers.get(source.identity, "") for source in sources)
        return _once([*(source for source in sources if source.identity not in includers), *roots])

    def followed(self) -> list[InputFile]:
        """Return the project's files that entries follow."""
        return self._recorded(row.root for row in self._project.rows.values() if row.state.follows)

    def everything(self) -> list[InputFile]:
        return _once([*self._gatherer.discovered(), *self.followed()])

    def read(self, sources: Sequence[InputFile], progress: Progress) -> list[Reading]:
        return self._gatherer.readings(sources, progress)

    def named_earlier(self, readings: Sequence[Reading]) -> list[Reading]:
        """Read the other files of an older import, which did not record how it came by them."""
        rows, read = self._project.rows, {each.source.identity for each in readings}
        older = {
            row.source for row in rows.values() if row.state in (RowState.OLDER, RowState.LEFTOVER)
        }
        return [
            reading
            for reading in self._gatherer.readings(self._recorded(older - read))
            # One that was only included would now be read without its trigger.
            if not reading.passages or any(piece.digest in rows for piece in pieces_of(reading))
        ]

    def without_detached(self, readings: Sequence[Reading]) -> list[Reading]:
        def is_detached(source: InputFile) -> bool:
            ledger = self._ledgers.get(source.origin)
            return any(
                row.state is RowState.DETACHED
                and (row.source == source.identity or row.root == source.via)
                for row in (ledger.rows.values() if ledger else ())
            )

        return [_left(each) if is_detached(each.source) else each for each in readings]

    def _recorded(self, sources: Iterable[str]) -> list[InputFile]:
        paths = filter(None, map(self._project.path_of, sorted(set(sources))))
        return [self._gatherer.recorded(path) for path in paths if path.is_file()]


def _once(sources: Collection[InputFile]) -> list[InputFile]:
    return list({source.path: source for source in sources}.values())


def _left(reading: Reading) -> Reading:
    old = reading.report
    report = FileReport(old.file, old.format, old.unit, old.total)
    report.account_for_rest("left", "detached: its entries no longer follow it (see --again)")
    return Reading(reading.source, report, is_whole=False)
