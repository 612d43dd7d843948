"""Columns cut into at most 64 bins, so that any condition is a set of bits in one word."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints
from ellipsa.algorithms.common.kernels import kernel

from .conditions import Between, Columns, Condition, NoNumber, OneOf

BINS = 64
BLANK = BINS - 1
UNNAMED = BINS - 2
"""The bin of the categories that found no bin of their own. No condition has it."""


@dataclass(frozen=True, eq=False)
class Bins:
    codes: NDArray[np.uint8]
    """(n, d) each cell's bin."""
    ordered: Bools
    """(d,) which columns are numbers."""
    sizes: Ints
    """(d,) how many bins each column has, not counting `BLANK` and `UNNAMED`."""
    marks: list[Floats | Ints]
    """For a number, where each bin but the first starts. For a category, each bin's code."""

    def condition(self, column: int, bits: int) -> Condition:
        """What a set of a column's bins means in the column's own values."""
        marks, chosen = self.marks[column], [place for place in range(BINS) if bits >> place & 1]
        if not self.ordered[column]:
            return OneOf(column, tuple(sorted(-1 if b == BLANK else int(marks[b]) for b in chosen)))
        if chosen == [BLANK]:
            return NoNumber(column)
        low = float(marks[chosen[0] - 1]) if chosen[0] else -math.inf
        high = math.nextafter(marks[chosen[-1]], -math.inf) if chosen[-1] < len(marks) else math.inf
        return Between(column, low, high)


def bin_columns(columns: Columns, rows: Ints, guides: Ints, cut: Callable[[Floats], Floats]) -> Bins:
    """The bins of `rows`, placed to suit the rows `guides`.

    `cut` takes the guides' sorted numbers, and gives at most 62 ascending starts of bins.
    """
    codes = np.empty((len(columns), len(rows)), np.uint8)
    ordered = np.array([values.dtype.kind == "f" for values in columns])
    marks: list[Floats | Ints] = []
    for values, is_number, own in zip(columns, ordered, codes, strict=True):
        seen = values[guides]
        if is_number:
            numbers = np.sort(seen[~np.isnan(seen)]).astype(float, copy=False)
            marks.append(cut(numbers) if len(numbers) else numbers)
            starts = np.full(BINS, np.nan)
            starts[: len(marks[-1])] = marks[-1]
            _bin_numbers(values[rows].astype(float, copy=False), starts, own)
        else:
            cells = values[rows].astype(np.intp)
            counts = np.bincount(seen[seen >= 0].astype(np.intp), minlength=max(int(cells.max()) + 1, 1))
            marks.append(commonest := np.argsort(-counts, kind="stable")[:UNNAMED])
            lookup = np.full(len(counts) + 1, UNNAMED, np.uint8)
            lookup[commonest], lookup[-1] = np.arange(len(commonest)), BLANK
            own[:] = lookup[cells]
    return Bins(np.ascontiguousarray(codes.T), ordered, np.array([*map(len, marks)]) + ordered, marks)


@kernel
def _bin_numbers(values: Floats, starts: Floats, codes: NDArray[np.uint8]) -> None:
    """A binary search without branches, several times as fast as `searchsorted`. NaN pads `starts`."""
    for row in range(len(values)):
        value, place = values[row], np.uint64(0)
        for step in (32, 16, 8, 4, 2, 1):
            place += np.uint64(step) * np.uint64(starts[place + np.uint64(step - 1)] <= value)
        codes[row] = BLANK if np.isnan(value) else place
