"""A quick estimate of how well a column follows from the others, in a few milliseconds."""

from collections.abc import Sequence

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.data.table import Column

BINS = 6
MOST_COLUMNS = 32
TWINS = 0.9
"""The share of a column's variation that a twin or a leak explains alone."""
FEWEST_ROWS = 30
RIDGE = 5.0


class Associations:
    """Ridge regressions between binned columns, all from one matrix of their co-occurrences."""

    def __init__(self, candidates: Sequence[Column], columns: Sequence[Column], rows: Ints) -> None:
        """Candidates are referred to by their place."""
        others = [column for column in columns if column not in candidates]
        step = len(others) // MOST_COLUMNS + 1
        codes = np.column_stack([_binned(column.take(rows)) for column in (*candidates, *others[::step])])
        indicators = (codes[:, :, None] == np.arange(BINS + 1)).reshape(len(rows), -1)
        used = indicators.any(axis=0)
        centred = indicators[:, used] - indicators[:, used].mean(axis=0)
        self._owners = np.flatnonzero(used) // (BINS + 1)
        self._n_rows, self._n_columns = codes.shape
        self._gram = centred.T @ centred

    def are_twins(self, one: int, other: int) -> bool:
        return min(self._explained(one, [other], 1e-6), self._explained(other, [one], 1e-6)) > TWINS

    def predictability(self, place: int) -> float:
        """From 0 to 1, by the columns that do not give it away alone."""
        others = (other for other in range(self._n_columns) if other != place)
        honest = [other for other in others if self._explained(place, [other], 1e-6) <= TWINS]
        return float(np.sqrt(self._explained(place, honest, RIDGE)))

    def _explained(self, place: int, predictors: Sequence[int], ridge: float) -> float:
        """The adjusted R squared of a column's indicators."""
        own, given = self._owners == place, np.isin(self._owners, predictors)
        spare = self._n_rows - 1 - np.count_nonzero(given) + len(predictors)
        total = self._gram[own, own].sum()
        if self._n_rows < FEWEST_ROWS or spare < self._n_rows / 2 or not (total and predictors):
            return 0.0
        cross = self._gram[np.ix_(given, own)]
        weights = np.linalg.solve(self._gram[np.ix_(given, given)] + ridge * np.eye(len(cross)), cross)
        return max(0.0, 1 - (1 - float(np.vdot(weights, cross)) / total) * (self._n_rows - 1) / spare)


def _binned(column: Column) -> Ints:
    """(n,) quantiles of many numbers, or else the commonest values. `BINS` stands for missing."""
    present = column.values[~column.absent]
    distinct, inverse, counts = np.unique(present, return_inverse=True, return_counts=True)
    ranks: Floats | Ints
    if column.kind == "number" and len(distinct) > BINS:
        ranks = BINS * (np.cumsum(counts) - counts) // len(present)
    else:
        ranks = np.minimum(np.argsort(np.argsort(-counts, kind="stable")), BINS - 1)
    codes = np.full(len(column.values), BINS)
    codes[~column.absent] = ranks[inverse]
    return codes
