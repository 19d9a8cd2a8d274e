"""Find the hosts that a change disconnects from ELF."""

from collections.abc import Iterator
from itertools import starmap

from elf.hosts.table import wirings
from elf.review.diff.report import Weakening
from elf.review.diff.sides import Side


def unhookings(before: Side, after: Side) -> Iterator[Weakening]:
    for wiring in wirings().values():
        yield from starmap(Weakening, wiring.unhookings(before.files, after.files))
