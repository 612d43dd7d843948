"""The smooth model of the labels that an embedded group must stand out from.

It is kernel ridge regression on the classes' indicators, with a linear part. That is flexible enough for
curved classes, fits any number of classes with one factorisation, and can forget any set of rows exactly,
so that a group is never judged by a model that has learnt it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from ..arrays import Floats, Ints
from ..progress import Progress, silent
from .calibration import Calibration, calibrate
from .points import Points

_TUNING_POINTS = 4000
_FIT_POINTS = 30_000
_MAX_CENTERS = 256
_MAX_INPUTS = 96
_SHARPNESS = (0.5, 2.0, 8.0)
_RIDGES = (0.03, 0.3, 3.0, 30.0)
_CHUNK = 4096


@dataclass(frozen=True, eq=False)
class _Basis:
    """A constant, the columns, and Gaussian bumps at some rows."""

    axes: Floats | None
    """The principal axes that stand in for the columns of a wide table."""
    centers: Floats
    gamma: float

    def __call__(self, X: Floats) -> Floats:
        inputs = _inputs(X, self.axes)
        bumps = inputs @ (2 * self.gamma * self.centers).T
        bumps -= self.gamma * (inputs**2).sum(axis=1)[:, None]
        bumps -= self.gamma * (self.centers**2).sum(axis=1)
        # Clipped, because the denormal numbers of far bumps are very slow.
        np.exp(np.maximum(bumps, -30, out=bumps), out=bumps)
        return np.hstack([np.ones((len(X), 1), dtype=np.float32), inputs, bumps])

    def penalty(self) -> Floats:
        """The prior precision of the weights."""
        n_centers, d = self.centers.shape
        centers = self.centers.astype(np.float64)
        norms = (centers**2).sum(axis=1)
        precision = np.diag(np.r_[0.01, np.ones(d), np.full(n_centers, 1e-3)])
        precision[-n_centers:, -n_centers:] += np.exp(
            self.gamma * (2 * centers @ centers.T - norms - norms[:, None])
        )
        return precision


@dataclass(frozen=True, eq=False)
class _Ridge:
    """A fit to the first `n_fitted` points."""

    basis: _Basis
    n_fitted: int
    whitening: Floats
    """Takes features to vectors whose inner products are the hat matrix."""
    weights: Floats
    held_out: Floats
    """(n_fitted, k) each point's scores from a fit without it."""
    error: float
    """The mean squared error of those, summed over the classes."""


@dataclass(frozen=True, eq=False)
class Background:
    points: Points
    ridge: _Ridge
    calibration: Calibration
    own_chance: Floats
    """(m,) the chance of each point's own class, from a fit without that point."""

    def without(self, left_out: Ints, wanted: Ints) -> tuple[Floats, float]:
        """Class scores (len(wanted), k) of a fit without `left_out`, and their common error's spread there."""
        ridge = self.ridge
        features = ridge.basis(self.points.X[np.r_[left_out, wanted]])
        scores, white = features @ ridge.weights, features @ ridge.whitening
        count = len(left_out)
        fitted = np.flatnonzero(left_out < ridge.n_fitted)
        residuals = _indicators(self.points.y[left_out[fitted]], scores.shape[1]) - scores[fitted]
        gone = white[fitted].astype(np.float64)
        inverse = np.linalg.inv((1 + 1e-5) * np.eye(len(gone)) - gone @ gone.T)
        middle = white[:count].mean(axis=0)
        leverage = middle @ middle + (gone @ middle) @ inverse @ (gone @ middle)
        scores = scores[count:] - white[count:] @ gone.T @ (inverse @ residuals)
        return scores, float(np.sqrt(max(leverage, 0) * ridge.error / 2))


def fit_background(points: Points, progress: Progress = silent) -> Background:
    """Fit the model to the first points, which are a random sample, and score them all."""
    ridge = _tuned_ridge(points, progress)
    calibration = calibrate(ridge.held_out, points.y[: ridge.n_fitted])
    own_chance = np.empty(len(points.y), dtype=np.float32)
    for start in range(0, len(points.y), _CHUNK):
        some = slice(start, start + _CHUNK)
        scores = ridge.basis(points.X[some]) @ ridge.weights
        held_out = ridge.held_out[some]
        scores[: len(held_out)] = held_out
        own_chance[some] = calibration.chance(scores, points.y[some])
        progress(0.3 + 0.7 * start / len(points.y))
    return Background(points, ridge, calibration, own_chance)


def _tuned_ridge(points: Points, progress: Progress) -> _Ridge:
    """The bump width and ridge with the least leave-one-out error."""
    X, n_classes = points.X[:_FIT_POINTS], len(points.class_sizes)
    targets = _indicators(points.y[:_FIT_POINTS], n_classes)
    axes = _principal_axes(X[:_TUNING_POINTS]) if X.shape[1] > _MAX_INPUTS else None
    centers = _inputs(X[: min(_MAX_CENTERS, len(X) // 3)], axes)
    spread = max(2 * float(centers.var(axis=0).sum()), 1e-3)
    fits = []
    for sharpness in _SHARPNESS:
        basis = _Basis(axes, centers, sharpness / spread)
        fits += zip(_fit(basis, X[:_TUNING_POINTS], targets[:_TUNING_POINTS], _RIDGES), _RIDGES, strict=True)
        progress(0.2 * len(fits) / len(_SHARPNESS) / len(_RIDGES))
    best, ridge = min(fits, key=lambda fit: fit[0].error)
    return best if best.n_fitted == len(X) else _fit(best.basis, X, targets, (ridge,))[0]


def _fit(basis: _Basis, X: Floats, targets: Floats, ridges: tuple[float, ...]) -> list[_Ridge]:
    features = basis(X)
    blocks = (features[start : start + _CHUNK].astype(np.float64) for start in range(0, len(X), _CHUNK))
    gram = sum(block.T @ block for block in blocks)
    penalty = basis.penalty()
    fits = []
    for ridge in ridges:
        factor = cholesky(gram + ridge * penalty, check_finite=False)
        whitening = solve_triangular(factor, np.eye(len(factor)), check_finite=False).astype(np.float32)
        white = features @ whitening
        projected = white.T @ targets
        leverage = np.minimum(np.einsum("ij,ij->i", white, white), 0.999)
        misses = (targets - white @ projected) / (1 - leverage)[:, None]
        error = float((misses**2).sum() / len(X))
        fits.append(_Ridge(basis, len(X), whitening, whitening @ projected, targets - misses, error))
    return fits


def _inputs(X: Floats, axes: Floats | None) -> Floats:
    """Columns with their long tails drawn in."""
    tamed = 2 * np.arcsinh(X / 2)
    return tamed if axes is None else tamed @ axes


def _principal_axes(X: Floats) -> Floats:
    """Nearly the leading principal axes, by a few rounds of subspace iteration."""
    centered = _inputs(X, None)
    centered -= centered.mean(axis=0)
    axes = centered[:_MAX_INPUTS].T
    for _ in range(3):
        axes = np.linalg.qr(centered.T @ (centered @ axes))[0]
    return axes


def _indicators(y: Ints, n_classes: int) -> Floats:
    return (y[:, None] == np.arange(n_classes)).astype(np.float32)
