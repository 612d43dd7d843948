"""The columns in which some rows differ most from others."""

from collections.abc import Sequence

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows
from ellipsa.data.table import Column

_CELLS = 100_000
_FEWEST_ROWS, _MOST_ROWS = 200, 3_000
_BY_CHANCE = 1.25
"""The mean Kuiper distance between two samples of one column, in standard errors."""


def differences(columns: Sequence[Column], rows: Ints, others: Ints) -> Floats:
    """For each column, the share of rows that one cut or set of values tells apart, beyond chance."""
    at_most = int(np.clip(_CELLS // len(columns), _FEWEST_ROWS, _MOST_ROWS))
    rows, others = (side[sample_rows(len(side), at_most)] for side in (rows, others))
    if not (len(rows) and len(others)):
        return np.zeros(len(columns))
    error = np.sqrt(1 / len(rows) + 1 / len(others))
    return np.array(
        [_difference(column, column.values[rows], column.values[others], error) for column in columns]
    )


def _difference(column: Column, first: Floats | Ints, second: Floats | Ints, error: float) -> float:
    distinct, places = np.unique(np.concatenate([first, second]), return_inverse=True)
    own, other = (np.bincount(side, minlength=len(distinct)) for side in np.split(places, [len(first)]))
    gaps = own / len(first) - other / len(second)
    if column.kind == "number":
        # The highest less the lowest running gap also sees rows that lie in the middle of the others.
        return float(np.ptp(np.cumsum(gaps)) - _BY_CHANCE * error)
    shares = (own + other) / len(places)
    return float((np.abs(gaps) - error * np.sqrt(2 / np.pi * shares * (1 - shares))).sum() / 2)
