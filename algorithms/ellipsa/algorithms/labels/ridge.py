"""Smooth second opinions on a row's class, by least squares. A wrong label sways them less than trees."""

from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows
from ellipsa.algorithms.common.distances import falloff, squared_distances

_LANDMARKS = 300
_NARROWING = 6.0
"""The kernel falls to exp(-6) over the root mean square distance between rows."""
_LINEAR_PENALTY, _KERNEL_PENALTY = 3.0, 0.5
_TO_LOG_ODDS = 4.0
"""The slope of the log odds at even chances."""


@dataclass(frozen=True, eq=False)
class Ridges:
    """Linear and Nyström kernel ridge regressions of the class indicators, each with one fold left out."""

    landmarks: Floats
    gamma: float
    linear: Floats
    """(folds, d + 1, k)"""
    kernel: Floats
    """(folds, landmarks, k)"""

    def margins(self, X: Floats, folds: Ints) -> tuple[Floats, Floats]:
        """Both models' margins (n, k) for X (n, d), each row by the fit that left out its fold."""
        linear, kernel = np.empty((2, len(X), self.linear.shape[2]))
        for fold in np.unique(folds):
            own = folds == fold
            linear[own] = _with_ones(X[own]) @ self.linear[fold]
            kernel[own] = _similarities(X[own], self.landmarks, self.gamma) @ self.kernel[fold]
        return linear, kernel


def fit_ridges(X: Floats, y: Ints, n_classes: int, folds: Ints, n_folds: int) -> Ridges:
    """For rows X (n, d) around the origin, of classes y (n,), in folds (n,)."""
    landmarks = X[sample_rows(len(X), _LANDMARKS)]
    gamma = _NARROWING / (float(squared_distances(landmarks, landmarks).mean()) or 1.0)
    indicators = y[:, None] == np.arange(n_classes)
    targets = _TO_LOG_ODDS * (indicators - indicators.mean(axis=0))
    linear_penalty = _LINEAR_PENALTY * np.eye(X.shape[1] + 1)
    # Landmarks may repeat, which the small multiple of the identity allows for.
    kernel_penalty = _KERNEL_PENALTY * _similarities(landmarks, landmarks, gamma) + 1e-3 * np.eye(
        len(landmarks)
    )
    return Ridges(
        landmarks,
        gamma,
        _leaving_out(_with_ones(X), targets, linear_penalty, folds, n_folds),
        _leaving_out(
            _similarities(X, landmarks, gamma).astype(float), targets, kernel_penalty, folds, n_folds
        ),
    )


def _leaving_out(features: Floats, targets: Floats, penalty: Floats, folds: Ints, n_folds: int) -> Floats:
    """Each fold's normal equations are those of all rows less its own."""
    parts = [(features[folds == fold], targets[folds == fold]) for fold in range(n_folds)]
    grams, moments = np.array([F.T @ F for F, _ in parts]), np.array([F.T @ T for F, T in parts])
    return np.linalg.solve(grams.sum(axis=0) - grams + penalty, moments.sum(axis=0) - moments)


def _with_ones(X: Floats) -> Floats:
    return np.column_stack([X, np.ones(len(X))])


def _similarities(X: Floats, landmarks: Floats, gamma: float) -> Floats:
    scale = np.sqrt(gamma)
    return falloff(squared_distances((scale * X).astype(np.float32), (scale * landmarks).astype(np.float32)))
