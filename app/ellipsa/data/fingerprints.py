"""Telling which rows of two tables are the same."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .table import Column

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_NOISE_BITS = 8
"""The last bits of a float depend on the program that wrote and the parser that read it."""


def fingerprints(features: Sequence[Column]) -> NDArray[np.uint64]:
    """(n,) a hash of each row. Two tables' hashes compare if their codes stand for the same levels."""
    hashes = np.zeros(len(features[0].values), np.uint64)
    for column in features:
        # Adding 0.0 turns -0.0 into 0.0, and codes into floats.
        bits = np.nan_to_num(column.values + 0.0, nan=np.inf).view(np.uint64)
        hashes ^= (bits + np.uint64(1 << (_NOISE_BITS - 1))) >> np.uint64(_NOISE_BITS)
        hashes *= _MIXER
        hashes ^= hashes >> np.uint64(32)
    return hashes
