"""The training rows nearest to a row, and what they say each of its columns should be."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..kernels import kernel

_NEIGHBOURS = 12
_CLOSEST = 3
_CELLS_AT_ONCE = 250_000
_STEPS_A_UNIT = 128
_SMALLEST_DISTANCE = 0.05


@dataclass(frozen=True, eq=False)
class Neighbours:
    points: Floats
    """(t, d) on the grid."""
    log_reach: Floats
    """(t,) how far each point's own neighbours are."""

    def measure(self, X: Floats) -> tuple[Floats, Floats]:
        """For (n, d) rows: (2, n) log distance, plain and against the neighbours' own; (d, n) residuals."""
        X = _on_grid(X)
        nearest, squared = _nearest(X, self.points, _NEIGHBOURS)
        log_reach = _log_reach(squared)
        oddness = np.array([log_reach, log_reach - self.log_reach[nearest].mean(axis=1)])
        return oddness, _residuals(X, self.points, nearest, squared).T


def fit_neighbours(X: Floats) -> Neighbours:
    points = _on_grid(X)
    _, squared = _nearest(points, points, _CLOSEST + 1)
    return Neighbours(points, _log_reach(squared[:, 1:]))


def _on_grid(X: Floats) -> Floats:
    """Products are exact on a coarse grid, so ties fall the same way whatever rows are measured together."""
    return (np.rint(X * _STEPS_A_UNIT) / _STEPS_A_UNIT).astype(np.float32)


def _log_reach(squared: Floats) -> Floats:
    return np.log(np.sqrt(squared[:, :_CLOSEST]).mean(axis=1) + _SMALLEST_DISTANCE)


def _residuals(X: Floats, points: Floats, nearest: Ints, squared: Floats) -> Floats:
    """Each coordinate less its mean among the neighbours, weighted by their nearness in all the others."""
    residuals = np.empty_like(X)
    step = max(1, _CELLS_AT_ONCE // (4 * nearest.shape[1] * X.shape[1]))
    for start in range(0, len(X), step):
        rows = slice(start, start + step)
        offsets = X[rows] - points[nearest[rows].T]
        weights = squared[rows].T[:, :, None] - np.square(offsets) + _SMALLEST_DISTANCE**2
        weights = np.reciprocal(np.square(weights, out=weights), out=weights)
        residuals[rows] = np.einsum("knd,knd->nd", weights, offsets) / weights.sum(axis=0)
    return residuals


def _nearest(X: Floats, points: Floats, k: int) -> tuple[Ints, Floats]:
    """(n, k) nearest points, and their squared distances."""
    k = min(k, len(points))
    nearest, squared = np.zeros((len(X), k), np.int64), np.full((len(X), k), np.inf, np.float32)
    lifted = np.column_stack([X, np.ones(len(X), np.float32)])
    targets = np.vstack([-2 * points.T, np.vecdot(points, points)])
    step = max(1, _CELLS_AT_ONCE // len(points))
    for start in range(0, len(X), step):
        rows = slice(start, start + step)
        _keep_smallest(lifted[rows] @ targets, nearest[rows], squared[rows])
    return nearest, np.maximum(squared + np.vecdot(X, X)[:, None], 0)


@kernel
def _keep_smallest(values: Floats, places: Ints, smallest: Floats) -> None:
    """Fill each row of `smallest` with that row's smallest values in order, and `places` with their columns."""
    last = smallest.shape[1] - 1
    for i in range(values.shape[0]):
        limit = smallest[i, last]
        for j in range(values.shape[1]):
            value = values[i, j]
            if value < limit:
                slot = last
                while slot > 0 and smallest[i, slot - 1] > value:
                    smallest[i, slot] = smallest[i, slot - 1]
                    places[i, slot] = places[i, slot - 1]
                    slot -= 1
                smallest[i, slot] = value
                places[i, slot] = j
                limit = smallest[i, last]
