"""Telling equal rows apart from others without comparing them."""

import numpy as np

from .arrays import Floats, Ints
from .progress import Progress, silent

_CHUNK_CELLS = 65_536
_GOLDEN = 0x9E3779B97F4A7C15
_MULTIPLIERS = (0xBF58476D1CE4E5B9, 0x94D049BB133111EB)  # the constants of SplitMix64


def row_hashes(X: Floats, progress: Progress = silent, first_column: int = 0) -> Ints:
    """(n,) 64 bits for each row of float64 X (n, d), which are far quicker to sort than the rows.

    The hashes of blocks of columns, each with its `first_column`, add up to those of the whole rows.
    """
    hashes = np.empty(len(X), np.uint64)
    salts = (np.arange(X.shape[1], dtype=np.uint64) + np.uint64(first_column + 1)) * np.uint64(_GOLDEN)
    step = _CHUNK_CELLS // X.shape[1] + 1
    for start in range(0, len(X), step):
        progress(start / len(X))
        bits = (X[start : start + step] + 0.0).view(np.uint64) + salts  # adding 0 turns -0.0 into 0.0
        for multiplier in _MULTIPLIERS:
            bits ^= bits >> np.uint64(30)
            bits *= np.uint64(multiplier)
        bits ^= bits >> np.uint64(31)
        hashes[start : start + step] = bits.sum(axis=1)
    return hashes


def rounded_mantissa(X: Floats, dropped_bits: int) -> Floats:
    """Float64 X without its last bits, so that values that differ only by rounding hash alike."""
    bits = np.uint64(dropped_bits)
    return ((X.view(np.uint64) + np.uint64(1 << (dropped_bits - 1))) >> bits << bits).view(np.float64)


def canonical_order(X: Floats, y: Ints) -> Ints:
    """An order (n,) of float64 rows X (n, d) with classes y (n,) that does not depend on the given one."""
    return np.lexsort((y, row_hashes(X)))
