"""How many foreign rows an ellipsoid may hold when the user does not say."""

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows

from .scales import column_units

_SHARE_OF_OVERLAP = 0.12
_SMALLEST_SHARE = 0.003
_LARGE = 20_000
_TAIL_POWER = 0.2
_FEWEST = 2
_NEIGHBOURS = 2000
_QUERIES = 500
_QUERIES_AT_ONCE = 100


def auto_impurities(n_rows: int, n_columns: int, overlap: float) -> int:
    """An allowance that keeps the number of ellipsoids steady as a table grows or its classes mix.

    The ellipsoids must between them hold all rows of the overlap, so their number goes with the
    size of the overlap divided by the allowance. In few columns they have less room to pass between
    foreign rows, and so are allowed more. So are those of a large table, which reach far into the tails.
    """
    share = _SHARE_OF_OVERLAP * overlap * (1 + 2 / n_columns) * max(n_rows / _LARGE, 1) ** _TAIL_POWER
    return max(round(n_rows * max(share, _SMALLEST_SHARE)), _FEWEST)


def class_overlap(X: Floats, y: Ints) -> float:
    """The share of rows whose nearest neighbour, in a sample, is of another class."""
    own, nearest = nearest_classes(X, y, sample_rows(len(X), _NEIGHBOURS), _QUERIES)
    return float(np.mean(own != nearest))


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
