"""The geometry of a bar chart by day, in a square of 100 that the page stretches."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Column:
    day: str
    values: Sequence[float]  # one for each series
    heights: Sequence[float]


@dataclass(frozen=True)
class Chart:
    title: str
    series: Sequence[str]  # each is drawn over the one before, so the largest comes first
    columns: Sequence[Column]
    top: float  # the value at the top of the scale

    @property
    def peak(self) -> Column:
        return max(self.columns, key=lambda column: column.values[0])


def chart(title: str, days: Sequence[str], series: Mapping[str, Sequence[float]]) -> Chart:
    rows = list(zip(*series.values(), strict=True))
    top = _round_above(max(map(max, rows)))
    columns = [
        Column(day, values, [round(100 * value / top, 2) for value in values])
        for day, values in zip(days, rows, strict=True)
    ]
    return Chart(title, list(series), columns, top)


def _round_above(value: float) -> int:
    """Round up to a number that suits the top of a scale: its half is whole too."""
    unit = 10 ** max(0, len(str(int(value / 2))) - 1)
    return 2 * int(unit) * max(1, math.ceil(value / 2 / unit))
