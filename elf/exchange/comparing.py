"""Compare imported entries with what their sources say now. Slow, so `following` caches it."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from elf.exchange.gathering import Gatherer
from elf.exchange.imported import LedgerRow
from elf.exchange.ledger import Ledger
from elf.exchange.pieces import Piece, applies_alike, pieces_of
from elf.exchange.standing import Standing, Withheld
from elf.hosts.contents import Contents
from elf.model.entries import Body
from elf.workspace.stamps import stamp, stamps_of


def rows_by_root(ledger: Ledger) -> dict[str, dict[str, LedgerRow]]:
    """Group the rows that follow a source by the rules file that leads to it."""
    groups: dict[str, dict[str, LedgerRow]] = {}
    for digest, row in ledger.rows.items():
        if row.state.follows:
            groups.setdefault(row.root, {})[digest] = row
    return groups


def standing_of(ledger: Ledger, root: str, rows: Mapping[str, LedgerRow]) -> Standing:
    """Read one rules file, with those that it includes, and place the entries that follow it."""
    sources = {root, *(row.source for row in rows.values())}
    watched = stamps_of(filter(None, map(ledger.path_of, sources)))
    path = ledger.path_of(root)
    if path is None or not path.is_file():
        return Standing(watched)
    managed = {row.source for row in rows.values() if row.managed}
    gatherer = Gatherer(ledger.workspace, managed.__contains__)
    readings = gatherer.readings([gatherer.recorded(path)])
    watched = stamps_of(each.source.path for each in readings) | watched
    unread = {each.source.identity for each in readings if not each.is_whole}
    pieces = [piece for reading in readings for piece in pieces_of(reading)]
    places = {piece.digest: place for place, piece in reversed(list(enumerate(pieces)))}
    positions: dict[str, int] = {}
    withheld: dict[str, Withheld] = {}
    for digest, row in rows.items():
        files = {name: str(ledger.file(name).path) for name in row.entries}
        if digest in places:
            positions |= dict.fromkeys(files.values(), places[digest])
            continue
        if unread & {root, row.source} or ledger.absent_sources(row):
            continue
        watched |= {file: stamp(file) for file in files.values()}
        untouched = ledger.untouched(row)
        for entry in ledger.entries_of(row):
            if (place := _place_of(entry.body, pieces)) is not None:
                positions[files[entry.name]] = place
            elif entry.name in untouched:
                withheld[files[entry.name]] = Withheld(entry.id, row.source, ledger.workspace.root)
    return Standing(watched, positions, withheld)


def _place_of(body: Body, pieces: Sequence[Piece]) -> int | None:
    """Find a section that has only grown, and so still says all that the entry says."""
    for place, piece in enumerate(pieces):
        text = piece.passage.text
        has_grown = applies_alike(body, piece.whole) and Contents(text).contains(body.text)
        if has_grown and not _has_new_lead_in(text, body.text):
            return place
    return None


def _has_new_lead_in(new: str, old: str) -> bool:
    """Return whether an old line is under a new lead-in, which may reverse it as "Never:" does."""
    known = {line.strip() for line in old.splitlines()}
    lines = filter(None, (line.strip() for line in new.splitlines()))
    return any(
        above.rstrip("*_").endswith(":") and above not in known and line in known
        for above, line in pairwise(lines)
        if not line.startswith(("```", "~~~"))
    )
