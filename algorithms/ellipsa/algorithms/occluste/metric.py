"""The space in which the one-class SVMs measure distance, learnt from the data.

Distances are city-block, and a metric's unit is the kernel's width: k(x, z) = exp(-|x - z|_1).
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, sample_rows
from ..kernels import kernel

TAIL = 0.01
"""The share of a column's values, at each end, that is pulled in before its spread is measured."""
CONSTANT_SPREAD = 0.3
RANGE_SHARE = 0.1
FAR = 1e12
"""Coordinates stop here, so that sums of them stay finite in single precision."""
AXES_ROWS = 500
WIDTH_ROWS = 400
ONE_CLASS_WIDTH = 0.25
CLASS_WIDTH = 0.2
MAX_DIRECTIONS = 100
RELEVANCE_ROWS = 1000
RELEVANCE_ROUNDS = 2
RELEVANCE_TARGETS = 12
RELEVANCE_RIDGE = 0.1
RELEVANCE_POWER = 0.3
RELEVANCE_DIAGONAL = 0.1
RELEVANCE_FLOOR = 1e-3


@dataclass(frozen=True, eq=False)
class Metric:
    """The map (x - origin) / scale, followed by `mixing` (d, p) where there is one."""

    origin: Floats
    scale: Floats
    mixing: Floats | None = None

    def transform(self, X: Floats) -> Floats:
        Z = (X - self.origin) / self.scale
        if self.mixing is not None:
            Z = Z @ self.mixing
        return np.ascontiguousarray(np.clip(Z, -FAR, FAR), dtype=np.float32)


def fit_metric(X: Floats, y: Ints, seed: int = 0) -> Metric:
    """Columns in units of their spread; with several classes, stretched along what tells them apart."""
    origin, scale = np.median(X, axis=0), _spreads(X)
    one_class = y.min() == y.max()
    mixing = None if one_class else _relevance((X - origin) / scale, y, seed)
    rows = sample_rows(len(X), WIDTH_ROWS, seed)
    typical = _typical_distance(Metric(origin, scale, mixing).transform(X[rows]), y[rows])
    return Metric(origin, scale * typical * (ONE_CLASS_WIDTH if one_class else CLASS_WIDTH), mixing)


def _spreads(X: Floats) -> Floats:
    low, high = np.quantile(X, [TAIL, 1 - TAIL], axis=0)
    bulk = np.where(high > low, np.clip(X, low, high), X)
    ranges = np.ptp(bulk, axis=0)
    spreads = bulk.std(axis=0) + RANGE_SHARE * ranges
    varies = ranges > 0
    return np.where(varies, spreads, CONSTANT_SPREAD * np.median(spreads[varies]) if varies.any() else 1.0)


def _typical_distance(Z: Floats, y: Ints) -> float:
    """The median distance between different rows of one class, or failing that of any classes."""
    distances = city_block(Z, Z)
    for pairs in (distances[y[:, None] == y], distances):
        if pairs.any():
            return float(np.median(pairs[pairs > 0]))
    return 1.0


def _relevance(Z: Floats, y: Ints, seed: int) -> Floats:
    """A matrix (d, p) that stretches the directions along which the class changes."""
    rows = sample_rows(len(Z), RELEVANCE_ROWS, seed)
    axes = principal_axes(Z, MAX_DIRECTIONS)
    Z, targets = Z[rows] @ axes, np.eye(y.max() + 1)[y[rows]]
    if targets.shape[1] > RELEVANCE_TARGETS:
        targets = targets @ np.random.default_rng(seed).normal(size=(targets.shape[1], RELEVANCE_TARGETS))
    mixing = np.eye(Z.shape[1])
    for _ in range(RELEVANCE_ROUNDS):
        scatter = mixing @ _gradient_scatter(Z @ mixing, targets - targets.mean(axis=0)) @ mixing
        if not scatter.any():
            break
        scatter += RELEVANCE_DIAGONAL * np.diag(np.diag(scatter))
        strengths, directions = np.linalg.eigh(scatter)
        stretch = np.maximum(strengths / strengths[-1], RELEVANCE_FLOOR) ** RELEVANCE_POWER
        mixing = (directions * stretch) @ directions.T
    return axes @ mixing


def _gradient_scatter(Z: Floats, targets: Floats) -> Floats:
    """The summed outer products (p, p) of the gradients of a kernel ridge fit to `targets` (n, t)."""
    distances = squared_distances(Z, Z)
    typical = 2 * np.median(np.einsum("ij,ij->i", Z, Z)) or distances.mean() or 1.0
    gram = np.exp(-np.minimum(distances / typical, 40))
    scatter = np.zeros((Z.shape[1], Z.shape[1]))
    for weights in np.linalg.solve(gram + RELEVANCE_RIDGE * np.eye(len(Z)), targets).T:
        gradients = gram @ (weights[:, None] * Z) - (gram @ weights)[:, None] * Z
        scatter += gradients.T @ gradients
    return scatter


def principal_axes(X: Floats, at_most: int) -> Floats:
    """The leading principal axes (d, p) of a wide X; the columns themselves if there are `at_most`."""
    if X.shape[1] <= at_most:
        return np.eye(X.shape[1])
    rows = X[sample_rows(len(X), AXES_ROWS)]
    return np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False).Vh[:at_most].T


def squared_distances(A: Floats, B: Floats) -> Floats:
    """Squared Euclidean distances (len(A), len(B)) between rows that lie around the origin."""
    distances = (-2 * A) @ B.T
    distances += np.einsum("ij,ij->i", A, A)[:, None]
    distances += np.einsum("ij,ij->i", B, B)
    return np.maximum(distances, 0, out=distances)


def city_block(A: Floats, B: Floats) -> Floats:
    """City-block distances (len(A), len(B)) between rows that `Metric.transform` gave."""
    distances = np.zeros((len(A), len(B)), dtype=np.float32)
    _add_differences(np.array(A, order="C"), np.array(B.T, order="C"), distances)
    return distances


@kernel
def _add_differences(rows: Floats, columns: Floats, distances: Floats) -> None:
    for i in range(rows.shape[0]):
        for axis in range(rows.shape[1]):
            value = rows[i, axis]
            for j in range(columns.shape[1]):
                distances[i, j] += abs(value - columns[axis, j])
