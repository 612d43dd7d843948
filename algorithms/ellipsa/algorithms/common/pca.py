"""The directions along which wide rows vary most."""

import numpy as np

from .arrays import Floats, sample_rows

_SAMPLED_ROWS = 500


def leading_axes(X: Floats, at_most: int) -> Floats:
    """The leading principal axes (d, p) of a wide X; the columns themselves if there are `at_most`."""
    if X.shape[1] <= at_most:
        return np.eye(X.shape[1])
    rows = X[sample_rows(len(X), _SAMPLED_ROWS)]
    return np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False).Vh[:at_most].T.copy()
