"""Distances between sets of rows."""

import numpy as np

from .arrays import Floats
from .kernels import kernel

LOWEST_EXPONENT = -40.0


def falloff(distances: Floats) -> Floats:
    """exp(-distances), in place. It stops short of denormal numbers, which are many times slower."""
    np.negative(distances, out=distances)
    return np.exp(np.clip(distances, LOWEST_EXPONENT, 0, out=distances), out=distances)


def squared_distances(A: Floats, B: Floats, *, exact: bool = False) -> Floats:
    """Squared Euclidean distances (len(A), len(B)) between rows that lie around the origin.

    `exact` is for small sets anywhere: it is slower, but equal distances stay equal.
    """
    if exact:
        offsets = A[:, None, :] - B
        return np.einsum("ijk,ijk->ij", offsets, offsets)
    distances = (-2 * A) @ B.T
    distances += np.einsum("ij,ij->i", A, A)[:, None]
    distances += np.einsum("ij,ij->i", B, B)
    return np.clip(distances, 0, np.inf, out=distances)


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
