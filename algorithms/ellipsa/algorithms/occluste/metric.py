"""The space in which the one-class SVMs measure distance, learnt from the data.

Distances are city-block, and a metric's unit is the kernel's width: k(x, z) = exp(-|x - z|_1).
"""

from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows
from ellipsa.algorithms.common.distances import city_block

from .relevance import relevance_matrix

TAIL = 0.05
WILD = 3.0
"""An offset from the median is wild at `WILD` times the size that only `TAIL` of the non-zero ones exceed."""
RANGE_SHARE = 0.2
"""A spread includes this share of the range, so that a rare category does not outweigh all else."""
CONSTANT_SPREAD = 0.3
"""Stands in for the spread of a constant column, as a share of the median spread."""
MAX_EMPHASIS = 2.0
FAR = 1e12
"""Coordinates stop here, so that sums of them stay finite in single precision."""

WIDTH_ROWS = 400
NEIGHBOUR_SHARE = 0.03
SMALLEST_NEIGHBOURHOOD = 0.1
"""As a share of the median distance. Duplicates would otherwise shrink the kernel to nothing."""
ONE_CLASS_WIDTH = 0.6
CLASS_WIDTH = 0.25
"""In neighbourhoods. Telling classes apart takes a sharper kernel than telling what is usual."""


@dataclass(frozen=True, eq=False)
class Metric:
    """The map (x - origin) / scale, followed by `mixing` (d, p) where there is one."""

    origin: Floats
    scale: Floats
    mixing: Floats | None = None

    def transform(self, X: Floats) -> Floats:
        Z = (X - self.origin) / self.scale
        if self.mixing is not None:
            Z = Z @ self.mixing
        return np.ascontiguousarray(np.clip(Z, -FAR, FAR), dtype=np.float32)


def fit_metric(X: Floats, y: Ints, seed: int = 0) -> Metric:
    """Columns in units of their spread, stressed where that helps to tell the rows of y (n,) from others."""
    origin = np.median(X, axis=0)
    scale = _spreads(X - origin)
    if y.min() == y.max():
        # With no other class to learn from, the columns in which this one varies least say most about it.
        scale *= np.clip(scale / np.median(scale), 1 / MAX_EMPHASIS, MAX_EMPHASIS)
        mixing, width = None, ONE_CLASS_WIDTH
    else:
        mixing, width = relevance_matrix((X - origin) / scale, y, seed), CLASS_WIDTH
    sample = Metric(origin, scale, mixing).transform(X[sample_rows(len(X), WIDTH_ROWS, seed)])
    return Metric(origin, scale * width * _neighbourhood(sample), mixing)


def _spreads(offsets: Floats) -> Floats:
    """Each column's spread (d,), from its offsets from the median, with the wild ones pulled in."""
    sizes = np.sort(np.abs(offsets), axis=0)
    beyond = np.ceil(TAIL * np.maximum(np.count_nonzero(sizes, axis=0) - 1, 0)).astype(int)
    limits = WILD * sizes[-1 - beyond, np.arange(offsets.shape[1])]
    bulk = np.clip(offsets, -limits, limits)
    ranges = np.ptp(bulk, axis=0)
    spreads = bulk.std(axis=0) + RANGE_SHARE * ranges
    varies = ranges > 0
    return np.where(varies, spreads, CONSTANT_SPREAD * np.median(spreads[varies]) if varies.any() else 1.0)


def _neighbourhood(Z: Floats) -> float:
    """The mean radius that holds a row's nearest few. It is small where the rows lie on a thin shape."""
    distances = np.sort(city_block(Z, Z), axis=1)
    if not distances.any():
        return 1.0
    typical = float(np.median(distances[distances > 0]))
    by_rank = np.minimum(distances, typical).mean(axis=0)
    # Between ranks, so that a fold with a few rows less gets the same width.
    radius = np.interp(max(1, NEIGHBOUR_SHARE * len(Z)), np.arange(len(Z)), by_rank)
    return max(float(radius), SMALLEST_NEIGHBOURHOOD * typical)
