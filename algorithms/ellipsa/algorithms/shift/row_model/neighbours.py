"""The training rows nearest to a row, and what they say each of its columns should be."""

from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.neighbours import nearest

_NEIGHBOURS = 12
_CLOSEST = 3
_STEPS_A_UNIT = 64
_SMALLEST_DISTANCE = 0.05
_SMALLEST_VARIANCE = 0.02


@dataclass(frozen=True, eq=False)
class Found:
    """The neighbours of n rows."""

    whitened: Floats
    nearest: Ints
    squared: Floats
    """(n, k) distances, rising."""
    oddness: Floats
    """(2, n) the log distance, plain and against the neighbours' own."""


@dataclass(frozen=True, eq=False)
class Neighbours:
    whitener: Floats
    """(d, d) symmetric, so that each whitened coordinate still stands for its own column."""
    points: Floats
    """(t, d) whitened."""
    log_reach: Floats
    """(t,) how far each point's own neighbours are."""

    def search(self, X: Floats) -> Found:
        whitened = _on_grid(X @ self.whitener)
        rows, distances = nearest(whitened, self.points, _NEIGHBOURS)
        log_reach = _log_reach(distances)
        oddness = np.array([log_reach, log_reach - self.log_reach[rows].mean(axis=1)])
        return Found(whitened, rows, np.square(distances), oddness)

    def residuals(self, found: Found) -> Floats:
        """(d, n) each coordinate less its mean among the neighbours, weighted by nearness in the others."""
        offsets = found.whitened - self.points.take(found.nearest.T, axis=0)
        weights = np.maximum(found.squared.T[:, :, None] - np.square(offsets), _SMALLEST_DISTANCE**2)
        weights = np.reciprocal(np.square(weights, out=weights), out=weights)
        return (np.einsum("knd,knd->nd", weights, offsets) / weights.sum(axis=0)).T


def fit_neighbours(X: Floats, variances: Floats, directions: Floats) -> Neighbours:
    """Index (t, d) rows with these principal axes. Few rows are whitened only a little."""
    ridge = _SMALLEST_VARIANCE + X.shape[1] / len(X)
    whitener = directions / np.sqrt(variances + ridge) @ directions.T
    points = _on_grid(X @ whitener)
    _, distances = nearest(points, points, _CLOSEST + 1)
    return Neighbours(whitener, points, _log_reach(distances[:, 1:]))


def _on_grid(X: Floats) -> Floats:
    """Products are exact on a coarse grid, so ties fall the same way whatever rows are measured together."""
    return (np.rint(X * _STEPS_A_UNIT) / _STEPS_A_UNIT).astype(np.float32)


def _log_reach(distances: Floats) -> Floats:
    return np.log(distances[:, :_CLOSEST].mean(axis=1) + _SMALLEST_DISTANCE)
