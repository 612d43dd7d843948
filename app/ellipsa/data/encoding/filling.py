"""Filling a missing number with what the rest of its row suggests.

A column's mean would pile such rows on one plane and, where columns are related, far from the other rows.
They would then pass for a cluster or for outliers.
"""

import numpy as np

from ellipsa.algorithms.common.arrays import Floats

RIDGE = 0.05
SWEEPS = 4
FARTHEST_FILL = 3.0
"""In standard deviations, so that a wild value does not spread to the gaps in its row."""


def fit_regressions(sample: Floats) -> Floats:
    """(d, d): row j predicts column j of centred rows from the other columns, by ridge regression."""
    n_rows, width = sample.shape
    ridge = RIDGE + width / n_rows
    precision = np.linalg.inv(sample.T @ sample / n_rows + ridge * np.eye(width))
    return np.eye(width) - precision / np.diag(precision)[:, None]


def fill_gaps(block: Floats, regressions: Floats | None) -> None:
    """Replaces each NaN of centred rows (n, d) with its prediction, or without regressions with the mean."""
    gaps = np.isnan(block)
    if not gaps.any():
        return
    block[gaps] = 0.0
    if regressions is None:
        return
    rows = np.flatnonzero(gaps.any(axis=1))
    gapped, gaps = np.ascontiguousarray(block[rows]), gaps[rows]
    targets = [(column, np.flatnonzero(gaps[:, column])) for column in np.flatnonzero(gaps.any(axis=0))]
    # Gaps in one row depend on each other. Sweeping over them converges on their joint conditional mean.
    for _ in range(SWEEPS):
        for column, places in targets:
            # Unlike a matrix product, einsum rounds a row the same way whichever rows come with it.
            predicted = np.einsum("ij,j->i", gapped[places], regressions[column])
            gapped[places, column] = predicted.clip(-FARTHEST_FILL, FARTHEST_FILL)
    block[rows] = gapped
