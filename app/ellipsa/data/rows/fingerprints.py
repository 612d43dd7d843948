"""Telling which rows of two tables are the same."""

from collections.abc import Sequence

import numpy as np

from ellipsa.algorithms.common.arrays import Ints
from ellipsa.algorithms.common.hashing import rounded_mantissa, row_hashes
from ellipsa.data.table import Column

_NOISE_BITS = 8
"""The last bits of a float depend on the program that wrote and the parser that read it."""


def fingerprints(features: Sequence[Column]) -> Ints:
    """(n,) a hash of each row. Two tables' hashes compare if their codes stand for the same levels."""
    hashes = np.zeros(len(features[0].values), np.uint64)
    for place, column in enumerate(features):
        values = np.nan_to_num(column.values + 0.0, nan=np.inf)  # Adding 0.0 turns codes into floats.
        hashes += row_hashes(rounded_mantissa(values, _NOISE_BITS)[:, None], first_column=place)
    return hashes
