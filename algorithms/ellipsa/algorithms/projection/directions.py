"""Pairs of directions in the encoded space that are worth looking along."""

import numpy as np
from scipy.linalg import eigh
from scipy.spatial import KDTree

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows
from ellipsa.algorithms.common.pca import principal_components

_FITTED_ROWS = 20_000
_JUDGED_ROWS = 1_500
_NEIGHBOURS = 15
# A later candidate replaces the plain discriminant plane only if it is clearly better.
_CLEAR_GAIN = 0.02


def principal_plane(X: Floats) -> Floats:
    """The two directions of largest variance, (d, 2)."""
    rows = X[sample_rows(len(X), _FITTED_ROWS)]
    return _oriented(principal_components(rows - rows.mean(axis=0))[1][:, [-1, -2]])


def separating_plane(X: Floats, y: Ints, rows: Ints) -> Floats:
    """The (d, 2) plane in which the classes of `rows` are told apart best by their neighbours.

    The candidates come from the classes' means (Fisher's discriminant) and from their spreads, which is
    all that differs when one class surrounds another.
    """
    fitted = rows[sample_rows(len(rows), _FITTED_ROWS)]
    X, y = X[fitted], np.unique(y[fitted], return_inverse=True)[1]
    X = X - X.mean(axis=0)
    judged = sample_rows(len(X), _JUDGED_ROWS)
    best, best_score = np.eye(X.shape[1], 2), -np.inf
    for plane in _candidates(X, y):
        plane = plane / np.maximum((X @ plane).std(axis=0), 1e-9)
        score = neighbour_agreement(X[judged] @ plane, y[judged])
        if score > best_score + _CLEAR_GAIN:
            best, best_score = plane, score
    return _oriented(best)


def _candidates(X: Floats, y: Ints) -> list[Floats]:
    n, d = X.shape
    classes = [X[y == label] for label in range(y.max() + 1)]
    total = X.T @ X / n
    # The ridge grows with columns per row, or a wide table would separate any labels perfectly.
    ridge = np.eye(d) * (np.trace(total) / d * (0.01 + d / n) + 1e-12)
    whiten = eigh(total + ridge)
    whitening = whiten[1] / np.sqrt(whiten[0])

    means = np.array([rows.mean(axis=0) * np.sqrt(len(rows) / n) for rows in classes]) @ whitening
    by_mean = eigh(means.T @ means)[1][:, ::-1]
    spread = np.zeros((d, d))
    whitened_total = whitening.T @ total @ whitening
    for rows in classes:
        gap = whitening.T @ (rows.T @ rows / len(rows)) @ whitening - whitened_total
        spread += gap @ gap * max(len(rows) - d, 1) ** 2 / len(rows)

    rest = by_mean[:, 1:]
    first = by_mean[:, 0]
    widest = rest @ eigh(rest.T @ (whiten[0][:, None] * rest))[1][:, -1]
    planes = [
        by_mean[:, :2] if len(classes) > 2 else np.column_stack([first, widest]),
        np.column_stack([first, rest @ eigh(rest.T @ spread @ rest)[1][:, -1]]),
        eigh(spread)[1][:, [-1, -2]],
    ]
    return [whitening @ plane for plane in planes]


def neighbour_agreement(xy: Floats, y: Ints) -> float:
    """The share of a row's neighbours that have its class, averaged over the classes."""
    neighbours = KDTree(xy).query(xy, k=min(_NEIGHBOURS + 1, len(xy)))[1][:, 1:]
    agreement = (y[neighbours] == y[:, None]).mean(axis=1)
    sizes = np.bincount(y)
    return float(np.mean(np.bincount(y, agreement)[sizes > 0] / sizes[sizes > 0]))


def nearest_other(xy: Floats) -> Ints:
    """Each row's nearest, other than itself."""
    first, second = KDTree(xy).query(xy, k=2)[1].T
    return np.where(first == np.arange(len(xy)), second, first)


def _oriented(plane: Floats) -> Floats:
    """Each direction points along its heaviest column, so the picture never flips between runs."""
    return plane * np.where(plane[np.abs(plane).argmax(axis=0), [0, 1]] < 0, -1, 1)
