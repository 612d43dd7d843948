"""Flexible discriminant analysis (Hastie, Tibshirani and Buja): a few coordinates that tell classes apart.

Each coordinate is a sum of one piecewise linear curve for each column. So a column that does not matter
has no say in it, and one that matters only within some range is stretched there.
"""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Ints, sample_rows

_MOST_ROWS = 4000
_MOST_PIECES = 12
_ROWS_A_PIECE = 40
_MOST_TERMS = 300
_MOST_COORDINATES = 12
_RIDGES = np.geomspace(0.3, 3000, 9)
_CHUNK_ROWS = 4096
_LEAST_UNEXPLAINED = 0.02


@dataclass(frozen=True, eq=False)
class Discriminants:
    """Ramps, each of which rises from 0 to 1 between two quantiles of a column, and their `weights`."""

    columns: Ints
    starts: Floats
    lengths: Floats
    weights: Floats
    """(ramps, r)"""

    def ramps(self, X: Floats) -> Floats:
        return np.clip(X[:, self.columns] - self.starts, 0, self.lengths) / self.lengths

    def place(self, X: Floats) -> Floats:
        """(n, r), with a variance of about 1 within the classes."""
        starts = range(0, max(len(X), 1), _CHUNK_ROWS)
        return np.vstack([self.ramps(X[start : start + _CHUNK_ROWS]) @ self.weights for start in starts])


def fit_discriminants(X: Floats, y: Ints) -> Discriminants:
    """Regress the classes y (n,) on the ramps of X (n, d), and take the fit's canonical variates.

    minimise  |ramps(X) B - class indicators|^2 + ridge |B|^2,  with the ridge by generalised cross-validation
    """
    rows = sample_rows(len(X), _MOST_ROWS)
    X, y = X[rows], np.unique(y[rows], return_inverse=True)[1]
    pieces = int(np.clip(min(len(X) // _ROWS_A_PIECE, 3 * _MOST_TERMS // X.shape[1]), 1, _MOST_PIECES))
    knots = np.sort(X, axis=0)[np.linspace(0, len(X) - 1, pieces + 1).round().astype(int)]
    lengths = np.diff(knots, axis=0)
    piece, columns = np.nonzero(lengths)
    every = Discriminants(columns, knots[piece, columns], lengths[piece, columns], np.empty((0, 0)))
    indicators = np.eye(y.max() + 1)[y]
    targets = (indicators - indicators.mean(axis=0)) / np.sqrt(indicators.sum(axis=0))
    ramps = every.ramps(X)
    ramps -= ramps.mean(axis=0)
    relevance = np.square(ramps.T @ targets).sum(axis=1) / np.einsum("ij,ij->j", ramps, ramps)
    kept = np.sort(np.argsort(-relevance)[:_MOST_TERMS])
    weights = _variates(ramps[:, kept], targets)
    return Discriminants(columns[kept], every.starts[kept], every.lengths[kept], weights)


def _variates(ramps: Floats, targets: Floats) -> Floats:
    """For centred ramps (n, b), and targets (n, k) whose scatter is the identity on k - 1 directions."""
    n, k = targets.shape
    scatter, axes = np.linalg.eigh(ramps.T @ ramps)
    products = axes.T @ (ramps.T @ targets)
    inverses = 1 / (scatter + _RIDGES[:, None])
    residuals = k - 1 - (2 * inverses - scatter * inverses**2) @ np.square(products).sum(axis=1)
    inverse = inverses[np.argmin(residuals / np.maximum(n - 1 - inverses @ scatter, 1) ** 2)]
    explained, scores = np.linalg.eigh((products.T * inverse) @ products)
    count = int(np.clip(k - 1, 1, _MOST_COORDINATES))
    explained, scores = np.clip(explained[-count:], 1e-6, 1 - _LEAST_UNEXPLAINED), scores[:, -count:]
    return axes @ (inverse[:, None] * products) @ scores * np.sqrt(n / (explained * (1 - explained)))
