"""The directions along which the class changes, learnt from the gradients of a kernel ridge fit.

One-class SVMs see no other class, so on their own they give a noise column as much say as a deciding one.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows
from ellipsa.algorithms.common.distances import falloff, squared_distances
from ellipsa.algorithms.common.pca import leading_axes

MAX_ROWS = 1000
MAX_DIRECTIONS = 128
MAX_TARGETS = 12
"""More class indicators than this are replaced by this many random blends of them."""
FAR = 10.0
"""In spreads. Wilder values would decide the directions alone."""
ROUNDS = 2
RIDGE = 0.1
DIAGONAL = 0.1
"""Extra weight on single columns, which is estimated better than that on their combinations."""
POWER = 0.33
"""A little under the square root that the gradients call for, because they are noisy."""
FLOOR = 1e-3
"""No direction is dropped altogether: a row that is far out along it must still be refused."""


def relevance_matrix(Z: Floats, y: Ints, seed: int) -> Floats:
    """A matrix (d, p) that stretches the centred rows Z (n, d) along what tells the classes y apart."""
    rows = sample_rows(len(Z), MAX_ROWS, seed)
    Z = np.clip(Z[rows], -FAR, FAR)
    axes = leading_axes(Z, MAX_DIRECTIONS)
    Z, targets = Z @ axes, np.eye(y.max() + 1)[y[rows]]
    if targets.shape[1] > MAX_TARGETS:
        targets = targets @ np.random.default_rng(seed).normal(size=(targets.shape[1], MAX_TARGETS))
    mixing = np.eye(Z.shape[1])
    for _ in range(ROUNDS):
        scatter = mixing @ _gradient_scatter(Z @ mixing, targets - targets.mean(axis=0)) @ mixing
        if not scatter.any():
            break
        scatter += DIAGONAL * np.diag(np.diag(scatter))
        strengths, directions = np.linalg.eigh(scatter)
        stretch = np.maximum(strengths / strengths[-1], FLOOR) ** POWER
        mixing = (directions * stretch) @ directions.T
    return axes @ mixing


def _gradient_scatter(Z: Floats, targets: Floats) -> Floats:
    """The summed outer products (p, p) of the gradients of a kernel ridge fit to `targets` (n, t)."""
    distances = squared_distances(Z, Z)
    typical = 2 * np.median(np.einsum("ij,ij->i", Z, Z)) or distances.mean() or 1.0
    gram = falloff(distances / typical)
    scatter = np.zeros((Z.shape[1], Z.shape[1]))
    for weights in cho_solve(cho_factor(gram + RIDGE * np.eye(len(Z))), targets).T:
        gradients = gram @ (weights[:, None] * Z) - (gram @ weights)[:, None] * Z
        scatter += gradients.T @ gradients
    return scatter
