"""Directions along which the class changes: the average gradient outer product of a kernel ridge fit.

One-class SVMs see no other class, so on their own they give a noise column as much say as a deciding one.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows
from ellipsa.algorithms.common.distances import falloff, squared_distances
from ellipsa.algorithms.common.pca import leading_axes

from .constants import OCCLUSTE

MAX_ROWS = 1000
MAX_DIRECTIONS = 128
MAX_TARGETS = 12
"""More class indicators than this are replaced by this many random blends of them."""


def relevance_matrix(Z: Floats, y: Ints, seed: int) -> Floats:
    """A matrix (d, p) that stretches the centred rows Z (n, d) along what tells the classes y apart."""
    rows = sample_rows(len(Z), MAX_ROWS, seed)
    Z = np.clip(Z[rows], -OCCLUSTE.metric_clip, OCCLUSTE.metric_clip)
    axes = leading_axes(Z, MAX_DIRECTIONS)
    Z, targets = Z @ axes, np.eye(y.max() + 1)[y[rows]]
    if targets.shape[1] > MAX_TARGETS:
        targets = targets @ np.random.default_rng(seed).normal(size=(targets.shape[1], MAX_TARGETS))
    mixing = np.eye(Z.shape[1])
    for _ in range(OCCLUSTE.metric_rounds):
        scatter = mixing @ _gradient_scatter(Z @ mixing, targets - targets.mean(axis=0)) @ mixing
        if not scatter.any():
            break
        scatter += OCCLUSTE.diagonal_weight * np.diag(np.diag(scatter))
        eigenvalues, directions = np.linalg.eigh(scatter)
        stretch = np.maximum(eigenvalues / eigenvalues[-1], OCCLUSTE.min_eigenvalue) ** OCCLUSTE.stretch_power
        mixing = (directions * stretch) @ directions.T
    return axes @ mixing


def _gradient_scatter(Z: Floats, targets: Floats) -> Floats:
    """The summed outer products (p, p) of the gradients of a kernel ridge fit f to `targets` (n, t).

    minimise  |f(Z) - targets|^2 + metric_ridge |f|^2,  with the norm of f in the Gaussian kernel's space
    """
    distances = squared_distances(Z, Z)
    typical = 2 * np.median(np.einsum("ij,ij->i", Z, Z)) or distances.mean() or 1.0
    gram = falloff(distances / typical)
    scatter = np.zeros((Z.shape[1], Z.shape[1]))
    for weights in cho_solve(cho_factor(gram + OCCLUSTE.metric_ridge * np.eye(len(Z))), targets).T:
        gradients = gram @ (weights[:, None] * Z) - (gram @ weights)[:, None] * Z
        scatter += gradients.T @ gradients
    return scatter
