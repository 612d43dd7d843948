"""Principal component analysis."""

import numpy as np

from .arrays import Floats, sample_rows
from .progress import Progress

_SAMPLED_ROWS = 500


def principal_components(centred: Floats) -> tuple[Floats, Floats]:
    """Rising variances (d,) of centred rows (n, d), and their directions in the columns of (d, d)."""
    return np.linalg.eigh((centred.T @ centred).astype(np.float64) / len(centred))


def leading_axes(X: Floats, at_most: int) -> Floats:
    """The leading principal axes (d, p) of a wide X; the columns themselves if there are `at_most`."""
    if X.shape[1] <= at_most:
        return np.eye(X.shape[1])
    rows = X[sample_rows(len(X), _SAMPLED_ROWS)]
    return np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False).Vh[:at_most].T.copy()


def randomised_components(
    centred: Floats, count: int, power_steps: int, progress: Progress
) -> tuple[Floats, Floats]:
    """About the `count` largest singular values of rows (n, d), falling, and their directions (d, count)."""
    basis = np.random.default_rng(0).standard_normal((centred.shape[1], count))
    for step in range(power_steps + 1):
        progress(step / power_steps)
        basis = np.linalg.qr(centred.T @ (centred @ basis))[0]
    _, lengths, turn = np.linalg.svd(centred @ basis, full_matrices=False)
    return lengths, basis @ turn.T
