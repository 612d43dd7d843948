"""How many foreign rows an ellipsoid may hold when the user does not say."""

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows

from .constants import SEPC
from .scales import column_units

_NEIGHBOURS = 2000
_QUERIES = 500
_QUERIES_AT_ONCE = 100


def auto_impurities(n_rows: int, n_columns: int, overlap: float) -> int:
    """An allowance that keeps the number of ellipsoids steady as a table grows or its classes mix.

    The ellipsoids must between them hold all rows of the overlap, so their number goes with the
    size of the overlap divided by the allowance. In few columns they have less room to pass between
    foreign rows, and so are allowed more. So are those of a large table, which reach far into the tails.
    """
    tails = max(n_rows / SEPC.large_table, 1) ** SEPC.tail_power
    fraction = SEPC.overlap_fraction * overlap * (1 + 2 / n_columns) * tails
    return max(round(n_rows * max(fraction, SEPC.min_allowance_fraction)), SEPC.min_allowance)


def class_overlap(X: Floats, y: Ints) -> float:
    """The fraction of rows whose nearest neighbour, in a sample, is of another class."""
    own, beside = nearest_classes(X, y, sample_rows(len(X), _NEIGHBOURS), _QUERIES)
    return float(np.mean(own != beside))


def nearest_classes(X: Floats, y: Ints, rows: Ints, n_queries: int) -> tuple[Ints, Ints]:
    """For up to `n_queries` of `rows`, their class and that of their nearest neighbour among `rows`."""
    sample = X[rows]
    sample = ((sample - sample.mean(axis=0)) / column_units(sample)).astype(np.float32)
    queries, lengths = sample_rows(len(rows), n_queries), np.square(sample).sum(axis=1) / 2
    nearest = []
    for some in np.array_split(queries, len(queries) // _QUERIES_AT_ONCE + 1):
        nearness = sample[some] @ sample.T - lengths
        nearness[np.arange(len(some)), some] = -np.inf
        nearest.append(nearness.argmax(axis=1))
    return y[rows[queries]], y[rows[np.concatenate(nearest)]]
