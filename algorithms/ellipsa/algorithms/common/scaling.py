"""Scales of columns that neither a wild value nor a rare category can upset."""

import numpy as np

from .arrays import Floats


def deviation_quantile(offsets: Floats, share: float) -> Floats:
    """For each column of offsets (n, ...) from a centre, a quantile of the non-zero sizes; 0 if it has none.

    It is one of the sizes, never a blend with a wild neighbour.
    """
    sizes = np.sort(np.abs(offsets), axis=0)
    last = np.maximum(np.count_nonzero(sizes, axis=0) - 1, 0)
    places = len(sizes) - 1 - last + (share * last).astype(int)
    return np.take_along_axis(sizes, places[None], axis=0)[0]


def winsorised(offsets: Floats, share: float, factor: float) -> Floats:
    """Offsets (n, ...), clipped at `factor` times their column's `deviation_quantile`."""
    limits = factor * deviation_quantile(offsets, share)
    return np.clip(offsets, -limits, limits)


def standard_deviation(offsets: Floats) -> Floats:
    """Of each column (n, ...), without its NaNs, and without overflow or underflow of the squares."""
    largest = np.nanmax(np.abs(offsets), axis=0)
    return largest * np.nanstd(offsets / np.where(largest > 0, largest, 1), axis=0)
