"""Which rows the test takes, and the form in which it compares them."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints
from ellipsa.algorithms.common.hashing import rounded_mantissa

_CELLS_A_SIDE = 400_000
_MOST_CELLS_A_SIDE = 2_000_000
_FEWEST_ROWS, _ENOUGH_ROWS, _MOST_ROWS = 300, 2_000, 50_000
_DROPPED_BITS = 29  # from a float64's mantissa to a float32's
_LARGEST_OFFSET = 1e3
_LARGEST_VALUE = 1e300  # differences must not overflow


class RowSource(Protocol):
    """An (n, c) array, or anything that gives rows of one without holding them all."""

    def __len__(self) -> int: ...
    def __getitem__(self, positions: Ints, /) -> Floats: ...


def most_rows(n_columns: int) -> int:
    most = min(max(_CELLS_A_SIDE // n_columns, _ENOUGH_ROWS), _MOST_CELLS_A_SIDE // n_columns, _MOST_ROWS)
    return max(most, _FEWEST_ROWS)


def rows_to_test(n_rows: int, n_columns: int, seed: int) -> Ints:
    """As many rows of one side as the test takes, in random order. A copy of a table gives the same rows."""
    return np.random.default_rng(seed).choice(n_rows, min(n_rows, most_rows(n_columns)), replace=False)


def roundable_columns(rows: Floats) -> Bools:
    """The columns that vary enough, for their size, to lose nothing in single precision."""
    low, high = np.fmin.reduce(rows), np.fmax.reduce(rows)
    return (low == high) | (np.abs(low) / _LARGEST_OFFSET < high / 2 - low / 2)


@dataclass(frozen=True, eq=False)
class Cleaning:
    roundable: Bools
    clocks: Bools
    """The columns that only count time. They become 0."""

    def __call__(self, rows: Floats) -> Floats:
        """(n, c) rows in which equal values have equal bits, even if one side was in single precision."""
        rows = np.ascontiguousarray(rows, dtype=np.float64).clip(-_LARGEST_VALUE, _LARGEST_VALUE) + 0.0
        rows[:, self.clocks] = 0
        rounded = np.where(self.roundable, rounded_mantissa(rows, _DROPPED_BITS), rows)
        return np.where(np.isnan(rows), np.nan, rounded)
