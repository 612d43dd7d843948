"""Well-scaled coordinates in the flat that a set of rows spans, by elimination with full pivoting."""

from typing import NamedTuple

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.kernels import kernel

_FLAT = 1e-9  # a direction is dropped when no row leaves the others by this share of a column's unit
_SMALLEST_UNIT = 1e-5  # of a column's magnitude, so that the rounding of large values is not a direction


class AffineHull(NamedTuple):
    """Row i is `X[0] + coordinates[1:, i] @ basis`, up to a billionth of `units`."""

    coordinates: Floats
    """(r + 1, n): a row of ones, then values between -1 and 1."""
    basis: Floats
    """(r, d), upper triangular in the order of `columns`."""
    columns: Ints
    """(r,) the columns that determine all others."""
    corners: Ints
    """(r + 1,) rows that form a large simplex."""
    units: Floats
    """(d,) each column's positive scale."""


def affine_hull(X: Floats) -> AffineHull:
    """The hull of finite float64 rows (n, d)."""
    n, d = X.shape
    most = min(n - 1, d)
    coordinates, basis, units = np.empty((most + 1, n)), np.zeros((most, d)), np.empty(d)
    pivots = np.zeros((2, most + 1), dtype=np.int64)
    rank = _eliminate(np.array(X.T, order="C"), coordinates, basis, pivots, units, np.empty(d))
    return AffineHull(coordinates[: rank + 1], basis[:rank], pivots[0, :rank], pivots[1, : rank + 1], units)


@kernel
def _eliminate(
    rest: Floats, coordinates: Floats, basis: Floats, pivots: Ints, units: Floats, left: Floats
) -> int:
    """Fill the outputs from the rows in the columns of `rest` (d, n), and return the rank.

    `left[j]` is the squared length of what remains of column j in its own unit, and 0 once it is used.
    """
    d, n = rest.shape
    for j in range(d):
        origin, total, reach = rest[j, 0], 0.0, 0.0
        for i in range(n):
            rest[j, i] -= origin
            if abs(rest[j, i]) > reach:
                reach = abs(rest[j, i])
        units[j] = reach if reach > 0 else 1.0
        if units[j] < _SMALLEST_UNIT * abs(origin):
            units[j] = _SMALLEST_UNIT * abs(origin)
        for i in range(n):
            total += (rest[j, i] / units[j]) ** 2
        left[j] = total
    for i in range(n):
        coordinates[0, i] = 1.0
    for rank in range(len(basis)):
        column, row = 0, 0
        for j in range(d):
            if left[j] > left[column]:
                column = j
        if left[column] <= _FLAT**2:
            return rank
        for i in range(n):
            if abs(rest[column, i]) > abs(rest[column, row]):
                row = i
        pivots[0, rank], pivots[1, rank + 1] = column, row
        found = coordinates[rank + 1]
        pivot = rest[column, row]
        for i in range(n):
            found[i] = rest[column, i] / pivot
        for j in range(d):
            if left[j] > 0:
                values, total, inverse_unit = rest[j], 0.0, 1 / units[j]
                step = basis[rank, j] = values[row]
                for i in range(n):
                    values[i] -= step * found[i]
                    total += (values[i] * inverse_unit) ** 2
                left[j] = total
        left[column] = 0.0
    return len(basis)
