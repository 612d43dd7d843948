"""Array types, and the array helpers that several methods share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating[Any]]
type Ints = NDArray[np.integer[Any]]
type Bools = NDArray[np.bool_]


def sample_rows(n_rows: int, at_most: int, seed: int = 0) -> Ints:
    """All row indices, or a sorted random `at_most` of them."""
    if n_rows <= at_most:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(seed).choice(n_rows, at_most, replace=False))


def mid_ranks(values: Floats) -> Floats:
    """Each value's rank, where ties share their middle one."""
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - counts / 2)[which]
