"""The training rows nearest to a row, and what they say each of its columns should be."""

from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.neighbours import nearest
from ellipsa.algorithms.shift.constants import CONSTANTS

_STEPS_A_UNIT = 64


@dataclass(frozen=True, eq=False)
class Neighbourhoods:
    """The neighbours of n rows."""

    whitened: Floats
    nearest: Ints
    squared: Floats
    """(n, k) distances, rising."""
    outlyingness: Floats
    """(2, n) the log distance, plain and against the neighbours' own."""


@dataclass(frozen=True, eq=False)
class Neighbours:
    whitener: Floats
    """(d, d) symmetric, so that each whitened coordinate still stands for its own column."""
    points: Floats
    """(t, d) whitened."""
    log_distance: Floats
    """(t,) how far each point's own neighbours are."""

    def search(self, X: Floats) -> Neighbourhoods:
        whitened = _on_grid(X @ self.whitener)
        rows, distances = nearest(whitened, self.points, CONSTANTS.neighbours)
        log_distance = _log_distance(distances)
        outlyingness = np.array([log_distance, log_distance - self.log_distance[rows].mean(axis=1)])
        return Neighbourhoods(whitened, rows, np.square(distances), outlyingness)

    def residuals(self, found: Neighbourhoods) -> Floats:
        """(d, n) each coordinate less its mean among the neighbours, weighted by nearness in the others."""
        offsets = found.whitened - self.points.take(found.nearest.T, axis=0)
        weights = np.maximum(found.squared.T[:, :, None] - np.square(offsets), CONSTANTS.distance_floor**2)
        weights = np.reciprocal(np.square(weights, out=weights), out=weights)
        return (np.einsum("knd,knd->nd", weights, offsets) / weights.sum(axis=0)).T


def fit_neighbours(X: Floats, variances: Floats, directions: Floats) -> Neighbours:
    """Index (t, d) rows with these principal axes. Few rows are whitened only a little."""
    ridge = CONSTANTS.whitening_ridge + X.shape[1] / len(X)
    whitener = directions / np.sqrt(variances + ridge) @ directions.T
    points = _on_grid(X @ whitener)
    _, distances = nearest(points, points, CONSTANTS.closest_neighbours + 1)
    return Neighbours(whitener, points, _log_distance(distances[:, 1:]))


def _on_grid(X: Floats) -> Floats:
    """Products are exact on a coarse grid, so ties fall the same way whatever rows are measured together."""
    return (np.rint(X * _STEPS_A_UNIT) / _STEPS_A_UNIT).astype(np.float32)


def _log_distance(distances: Floats) -> Floats:
    return np.log(distances[:, : CONSTANTS.closest_neighbours].mean(axis=1) + CONSTANTS.distance_floor)
