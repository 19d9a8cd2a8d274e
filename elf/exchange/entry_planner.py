"""Bring entries in line with their sources: once each, and never over a person's edit."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from elf.exchange.comparing import rows_by_root, standing_of
from elf.exchange.entry_batch import EntryBatch, following, only
from elf.exchange.imported import LedgerRow, RowState
from elf.exchange.ledger import Ledger, body_fingerprint
from elf.exchange.pairing import pair
from elf.exchange.pieces import Piece, digest_of, distinct_pieces
from elf.exchange.reading import Reading
from elf.exchange.report import Change, ImportReport, SourceDrift, Step
from elf.model.entries import Body, Entry, full_id
from elf.model.errors import ElfError
from elf.model.settings import Settings


class Choices(NamedTuple):
    again: bool = False  # also import what a person has since edited, removed or detached
    prune: bool = False  # remove the leftovers of an older import


class EntryPlanner:
    """Decides which entries of one origin are written, kept and deleted."""

    def __init__(
        self,
        ledger: Ledger,
        settings: Settings,
        entries: Sequence[Entry[Body]],
        choices: Choices,
        report: ImportReport,
    ) -> None:
        own = [entry for entry in entries if entry.origin == ledger.origin]
        recorded = {name for row in ledger.rows.values() for name in row.entries}
        self._ledger = ledger
        self._settings = settings
        self._choices = choices
        self._report = report
        self._batch = EntryBatch(ledger, (entry.name for entry in own))
        self._unrecorded = {digest_of(e.body): e for e in own if e.name not in recorded}
        self._followed = {row.root for row in ledger.rows.values() if row.state.follows}
        self._withheld: dict[str, set[str]] = {}  # ids, by the rules file that no longer has them
        self._to_write: list[tuple[Piece, LedgerRow | None]] = []

    def place(self, readings: Sequence[Reading], step: Step) -> None:
        rows, pieces = self._ledger.rows, distinct_pieces(readings)
        examined, wanted = self._examined(readings), {piece.digest for piece in pieces}
        stale = {digest: row for digest, row in examined.items() if digest not in wanted}
        pairs = pair(self._ledger, [piece for piece in pieces if piece.digest not in rows], stale)
        for piece in pieces:
            digest = pairs.get(piece, piece.digest)
            if digest not in rows:
                self._add(piece)
            elif digest in examined or self._is_adoptable(rows[digest]):
                self._follow(piece, digest)
            else:
                piece.account("unchanged", "imported before", self._ids(rows[digest].entries))
            step()
        for digest in stale:
            if digest not in pairs.values():
                self._let_go(digest)
        for piece, old in self._to_write:
            self._write(piece, old)
        if not self._report.dry_run:
            self._batch.apply()
        self._report.entries += self._ids(self._batch.written)
        self._report.removed += self._ids(self._batch.deleted)

    def _examined(self, readings: Sequence[Reading]) -> dict[str, LedgerRow]:
        """Return the rows on which these files have the last word."""
        read = {each.source.identity for each in readings if each.is_whole}
        unread = {each.source.identity for each in readings} - read
        return {
            digest: row
            for digest, row in self._ledger.rows.items()
            if row.root in read and row.source not in unread
            if row.state not in (RowState.MOVED_IN, RowState.DETACHED)
            if not self._ledger.absent_sources(row)
        }

    def _is_adoptable(self, row: LedgerRow) -> bool:
        """Return whether the row has lost its source, as when its file or its section is moved."""
        if not row.state.follows:
            return row.state in (RowState.MOVED_IN, RowState.LEFTOVER)
        if row.root not in self._withheld:
            rows = rows_by_root(self._ledger)[row.root]
            standing = standing_of(self._ledger, row.root, rows)
            self._withheld[row.root] = {each.id for each in standing.withheld.values()}
        return not self._withheld[row.root].isdisjoint(self._ids(row.entries))

    def _add(self, piece: Piece) -> None:
        if not (equal := self._equal_entries(piece)):
            if (piece.source.via or piece.source.identity) in self._followed:
                self._note("added", piece.source.name, (), piece)
            self._to_write.append((piece, None))
            return
        piece.account("unchanged", "already an entry", [entry.id for entry in equal])
        # They came from here, and only their row was lost.
        if all(entry.imported_from == piece.source.name and not entry.via for entry in equal):
            self._adopt(piece, equal)

    def _adopt(self, piece: Piece, entries: Sequence[Entry[Body]]) -> None:
        bodies = {entry.name: body_fingerprint(entry.body) for entry in entries}
        self._ledger.rows[piece.digest] = following(piece, dict.fromkeys(bodies, ""), bodies)

    def _equal_entries(self, piece: Piece) -> list[Entry[Body]]:
        """Return the entries outside the ledger that say all that the piece says."""
        if whole := self._unrecorded.get(piece.digest):
            return [whole]
        digests = [digest_of(body) for body in self._bodies(piece)] if self._unrecorded else []
        found = [self._unrecorded[digest] for digest in digests if digest in self._unrecorded]
        return found if len(found) == len(digests) else []

    def _follow(self, piece: Piece, digest: str) -> None:
        """Bring the entries of a row in line with the piece that it is now about."""
        ledger, old = self._ledger, self._ledger.rows[digest]
        is_unfinished = old.state is RowState.UNFINISHED
        is_changed = digest != piece.digest or old.text not in ("", piece.text) or is_unfinished
        is_intact = is_unfinished or len(ledger.untouched(old)) == len(old.entries)
        if is_intact and not is_changed and self._is_current(piece, old):
            self._keep(piece, digest)
        elif not is_intact and self._says_the_same(piece, entries := ledger.entries_of(old)):
            del ledger.rows[digest]  # the same edit was made in both places
            self._adopt(piece, entries)
            piece.account("unchanged", "already an entry", self._ids(old.entries))
        elif self._choices.again or (is_intact and not self._would_revive(piece, old)):
            if is_changed:
                self._note("changed", old.source, old.entries, piece)
            self._batch.retire(digest)
            if is_intact or not self._equal_entries(piece):
                self._to_write.append((piece, old))
            else:
                self._add(piece)
        elif is_changed and (present := ledger.present(old)):
            piece.account("skipped", "changed in both places", self._ids(present))
            self._note("conflict", old.source, ledger.edited(old) or present, piece)
            ledger.rows[digest] = replace(old, state=piece.state)
        else:
            self._keep(piece, digest)

    def _says_the_same(self, piece: Piece, entries: Sequence[Entry[Body]]) -> bool:
        planned = list(map(body_fingerprint, self._bodies(piece)))
        return planned == [body_fingerprint(entry.body) for entry in entries]

    def _is_current(self, piece: Piece, old: LedgerRow) -> bool:
        """Return whether the entries are of the right kind, and name the right source."""
        return all(
            type(entry.body) is type(piece.whole) and entry.imported_from in ("", piece.source.name)
            for entry in self._ledger.entries_of(old)
        )

    def _would_revive(self, piece: Piece, old: LedgerRow) -> bool:
        """Return whether an entry in `disable` would come back under another id."""
        if not any(map(self._settings.disables, self._ids(old.entries))):
            return False
        before = [type(entry.body) for entry in self._ledger.entries_of(old)]
        return before != list(map(type, self._bodies(piece)))

    def _keep(self, piece: Piece, digest: str) -> None:
        old = self._ledger.rows.pop(digest)
        untouched = self._ledger.entries_of(only(old, self._ledger.untouched(old)))
        bodies = old.bodies | {entry.name: body_fingerprint(entry.body) for entry in untouched}
        self._ledger.rows[piece.digest] = following(piece, old.entries, bodies)
        if len(self._ledger.present(old)) == len(old.entries):
            piece.account("unchanged", "imported before", self._ids(old.entries))
        else:
            piece.account("unchanged", "imported before, and since moved or removed (see --again)")

    def _let_go(self, digest: str) -> None:
        """Remove the entries of a section that is gone, unless they are edited or older."""
        ledger, row = self._ledger, self._ledger.rows[digest]
        if row.state is RowState.COPIED:
            return
        untouched, edited = ledger.untouched(row), ledger.edited(row)
        if not row.state.follows and not self._choices.prune:
            ledger.rows[digest] = replace(row, state=RowState.LEFTOVER)
            self._report.leftovers += self._ids(untouched)
            return
        self._batch.retire(digest)
        if untouched:
            self._note("removed", row.source, untouched)
        if edited and row.state.follows and not self._choices.again:
            ledger.rows[digest] = only(row, edited)
            self._note("conflict", row.source, edited)
        elif edited:
            self._report.notes.append(f"Edited, and so kept: {', '.join(self._ids(edited))}.")

    def _write(self, piece: Piece, old: LedgerRow | None) -> None:
        try:
            row = self._batch.add(piece, self._bodies(piece), old)
        except ElfError as error:
            piece.account("skipped", str(error))
            piece.reading.report.fail(piece.passage.lines[0], str(error))
        else:
            reason = "updated from its source" if old else ""
            piece.account("imported", reason, self._ids(row.entries))

    def _note(
        self, change: Change, source: str, names: Iterable[str], piece: Piece | None = None
    ) -> None:
        line = piece.passage.lines[0] if piece else None
        self._report.drift.append(SourceDrift(change, source, line, self._ids(names)))

    def _bodies(self, piece: Piece) -> Sequence[Body]:
        return piece.bodies(self._settings.max_item_chars)

    def _ids(self, names: Iterable[str]) -> list[str]:
        return [full_id(self._ledger.origin, name) for name in names]
