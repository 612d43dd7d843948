"""Ridge regression's leave-one-out predictions, which need no refitting: a quick second opinion."""

import numpy as np

from ellipsa.algorithms.common.arrays import Floats

_PENALTIES = np.geomspace(1e-2, 1e4, 7)


def left_out_ridge(X: Floats, targets: Floats) -> Floats:
    """(n, k) each row's `targets` as predicted from all the other rows of X (n, d), at the best penalty.

    Leaving out a row divides its residual by one less its leverage.
    """
    X, centred = X - X.mean(axis=0), targets - targets.mean(axis=0)
    variances, axes = np.linalg.eigh(X.T @ X)
    scores = X @ axes
    projected, squares = scores.T @ centred, scores**2
    residuals = []
    for penalty in _PENALTIES:
        inverse = 1 / (np.maximum(variances, 0) + penalty)
        leverage = squares @ inverse + 1 / len(X)
        residuals.append((centred - scores @ (inverse[:, None] * projected)) / (1 - leverage)[:, None])
    return targets - min(residuals, key=lambda residual: float((residual**2).sum()))


def with_bends(X: Floats, count: int) -> Floats:
    """X and `count` random hinges of a few columns each, with which a linear fit can bend."""
    rng = np.random.default_rng(0)
    directions = np.zeros((X.shape[1], count))
    for _ in range(2):
        directions[rng.integers(X.shape[1], size=count), np.arange(count)] += rng.normal(size=count)
    along = X @ directions
    return np.hstack([X, np.maximum(along - along[rng.integers(len(X), size=count), np.arange(count)], 0)])
