"""Finding rows by what their cells hold."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Bools
from ellipsa.algorithms.common.progress import Progress, silent
from ellipsa.data.table import Column


@dataclass(frozen=True, eq=False)
class Filter:
    """Numbers or dates within bounds, both included, or else some of a column's levels."""

    column: Column
    low: float = -math.inf
    high: float = math.inf
    codes: tuple[int, ...] | None = None
    """-1 stands for blank, in a column of any kind."""

    @staticmethod
    def like(column: Column, row: int) -> Filter:
        """Holds for the cells that equal one row's."""
        value = column.values[row].item()
        if column.kind != "number":
            return Filter(column, codes=(value,))
        return Filter(column, codes=(-1,)) if math.isnan(value) else Filter(column, value, value)

    def holds(self) -> Bools:
        if self.codes is None:
            keys = self.column.sort_keys()
            return (self.low <= keys) & (keys <= self.high)
        return self.column.absent if self.column.kind == "number" else np.isin(self.column.values, self.codes)

    def __str__(self) -> str:
        name = self.column.name
        if self.codes is not None:
            levels = [
                wording.quoted(self.column.levels[code]) if code >= 0 else "blank" for code in self.codes
            ]
            return f"{name} is " + (
                " or ".join(levels) if 0 < len(levels) <= 3 else f"one of {len(levels)} values"
            )
        low, high = (self._bound(value) for value in (self.low, self.high))
        if self.low == self.high:
            return f"{name} = {low}"
        if low and high:
            return f"{low} ≤ {name} ≤ {high}"
        return f"{name} ≥ {low}" if low else f"{name} ≤ {high}" if high else f"{name} is not blank"

    def _bound(self, value: float) -> str:
        if math.isinf(value):
            return ""
        return (
            str(np.datetime64(int(value), "s"))[:10]
            if self.column.kind == "date"
            else wording.number(value, 15)
        )


def containing(columns: Iterable[Column], text: str, progress: Progress = silent) -> Bools:
    """The rows with a cell that holds `text` in any letter case, or that is the number which it spells."""
    wanted = text.strip().casefold()
    try:
        number = float(wanted)
    except ValueError:
        number = math.nan
    found: Bools = np.zeros(1, bool)
    for column in columns:
        progress(0)
        if column.kind == "number":
            found = found | (column.values == number)
        else:
            found = (
                found
                | np.array([*(wanted in level.casefold() for level in column.levels), False])[column.values]
            )
    return found
