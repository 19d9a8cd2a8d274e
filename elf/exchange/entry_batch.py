"""Write and delete an import's entries so that, if it is killed, the next one can finish."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache

from elf.compiler.naming import names_in, numbered
from elf.compiler.writer import PreparedEntry, prepare_imported, safe_name
from elf.exchange.imported import LEDGER, LedgerRow, RowState
from elf.exchange.ledger import Ledger, body_fingerprint, fingerprint
from elf.exchange.pieces import Piece
from elf.model.entries import Body, Kind, Memory


class EntryBatch:
    """The changes to one origin's files. Retire entries before adding any, to reuse their names."""

    def __init__(self, ledger: Ledger, taken: Iterable[str]) -> None:
        self._ledger = ledger
        # A name stays taken after a person removes its entry, since its row still speaks of it.
        recorded = (name for row in ledger.rows.values() for name in row.entries)
        self._taken = {name.casefold() for name in (*taken, *recorded)}
        self._freed: set[str] = set()
        self._names_in = cache(names_in)
        self._unfinished: dict[str, LedgerRow] = {}
        self._retired: list[str] = []
        self._added: list[PreparedEntry[Body]] = []

    @property
    def written(self) -> list[str]:
        return [each.entry.name for each in self._added]

    @property
    def deleted(self) -> list[str]:
        written = set(self.written)
        return [name for name in self._retired if name not in written]

    def retire(self, digest: str) -> None:
        """Drop a row, and those of its entries that nobody has edited."""
        row = self._ledger.rows.pop(digest)
        untouched = self._ledger.untouched(row)
        self._retired += untouched
        kept = set(self._ledger.present(row)).difference(untouched)
        self._freed |= {name.casefold() for name in row.entries if name not in kept}
        leaving = replace(only(row, untouched), state=RowState.UNFINISHED)
        self._unfinished |= {f"{digest}-old": leaving} if untouched else {}

    def add(self, piece: Piece, bodies: Sequence[Body], old: LedgerRow | None) -> LedgerRow:
        """Prepare a piece's entries, with the name and the cues of those that they replace."""
        former = next(iter(old.entries), "") if old else ""
        stem = re.sub(r"-part-\d+$", "", former.partition("/")[2]) or piece.name
        prepared, total = [], len(bodies)
        for part, body in enumerate(self._with_cues(bodies, old), 1):
            ending = f"-part-{part:0{len(str(total))}}" if total > 1 else ""
            name = self._claim(f"{Kind.of(body).folder}/{safe_name(stem + ending)}")
            file = self._ledger.file(name)
            prepared.append(prepare_imported(file, body, piece.comment(part, total)))
        self._added += prepared
        row = following(
            piece,
            {each.entry.name: fingerprint(each.data.decode()) for each in prepared},
            {each.entry.name: body_fingerprint(each.entry.body) for each in prepared},
        )
        self._ledger.rows[piece.digest] = row
        self._unfinished[piece.digest] = replace(row, state=RowState.UNFINISHED)
        return row

    def apply(self) -> None:
        """Note in the ledger what is about to change, change it, and then note that it has."""
        self._ledger.save(self._ledger.rows | self._unfinished)
        for each in self._added:
            each.file.write(each.data)
        for name in self.deleted:
            self._ledger.file(name).delete()
        self._ledger.save()
        self._sweep()

    def _sweep(self) -> None:
        """Delete the temporary files that a killed import left of what this one has changed."""
        names = {LEDGER, *(self._ledger.file(name).path.name for name in self.written)}
        for draft in self._ledger.folder.rglob(".*.*.tmp") if self._unfinished else ():
            if draft.name[1:].rsplit(".", 2)[0] in names:
                draft.unlink(missing_ok=True)

    def _claim(self, wanted: str) -> str:
        name = next(filter(self._is_free, numbered(wanted)))
        self._freed.discard(name.casefold())
        self._taken.add(name.casefold())
        return name

    def _is_free(self, name: str) -> bool:
        path, folded = self._ledger.file(name).path, name.casefold()
        return folded in self._freed or not (
            folded in self._taken or path.stem.casefold() in self._names_in(path.parent)
        )

    def _with_cues(self, bodies: Sequence[Body], old: LedgerRow | None) -> list[Body]:
        """Keep each part's cues. If the parts no longer line up, each gets them all."""
        former = [entry.body for entry in self._ledger.entries_of(old)] if old else []
        cues = [body.cues if isinstance(body, Memory) else () for body in former]
        if len(cues) != len(bodies):
            cues = [tuple(cue for each in cues for cue in each)] * len(bodies)
        return [
            replace(body, cues=tuple(dict.fromkeys((*body.cues, *kept))))
            if isinstance(body, Memory)
            else body
            for body, kept in zip(bodies, cues, strict=True)
        ]


def following(piece: Piece, files: dict[str, str], bodies: dict[str, str]) -> LedgerRow:
    """Return the row for entries that follow `piece`, given their fingerprints by name."""
    source = piece.source
    return LedgerRow(
        source=source.identity,
        key=piece.key,
        entries=files,
        state=piece.state,
        bodies=bodies,
        text=piece.text,
        via=source.via,
        managed=source.with_managed,
    )


def only(row: LedgerRow, names: Collection[str]) -> LedgerRow:
    """Return the row with just these of its entries."""
    return replace(
        row,
        entries={name: seen for name, seen in row.entries.items() if name in names},
        bodies={name: seen for name, seen in row.bodies.items() if name in names},
    )
