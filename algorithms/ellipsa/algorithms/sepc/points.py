"""The training rows without repeats, in an order that makes it quick to find those inside an ellipsoid."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, sample_rows
from ..geometry.ellipsoid import Ellipsoid
from ..progress import Progress, silent

_CHUNK_ROWS = 16_384
_ROWS_WORTH_A_SEARCH = 1024
_SPREAD_SAMPLE = 2048


@dataclass(frozen=True, eq=False)
class Points:
    """Each distinct pair of row and class once, sorted by one column."""

    X: Floats
    y: Ints
    counts: Ints
    """How many rows each point stands for."""
    places: Ints
    """Equal for points of different classes that coincide."""
    of_row: Ints
    """The point of each original row."""
    column: int
    keys: Floats
    """That column's values."""

    def inside(self, ellipsoid: Ellipsoid, stride: int = 1) -> Ints:
        """The points that the ellipsoid contains, looking only at every `stride`-th."""
        start, stop = 0, len(self.X)
        if stop > _ROWS_WORTH_A_SEARCH:
            axes = ellipsoid.span[:, self.column]
            reach = 1.001 * (axes @ axes + ellipsoid.thickness[self.column] ** 2) ** 0.5
            middle = ellipsoid.center[self.column]
            start = int(self.keys.searchsorted(middle - reach))
            stop = int(self.keys.searchsorted(middle + reach, side="right"))
        squared = ellipsoid.squared_distance(self.X[start:stop:stride])
        return start + stride * (squared <= 1).nonzero()[0]


def distinct_points(X: Floats, y: Ints, progress: Progress = silent) -> Points:
    """Merge the repeats among float64 rows X (n, d) of classes y (n,)."""
    fingerprints = np.concatenate(
        [_fingerprints(X[start : start + _CHUNK_ROWS]) for start in range(0, len(X), _CHUNK_ROWS)]
    )
    progress(0.3)
    places = np.unique(fingerprints, return_inverse=True)[1]
    pairs, of_row, counts = np.unique(places * (y.max() + 1) + y, return_inverse=True, return_counts=True)
    examples = np.empty(len(pairs), dtype=np.intp)
    examples[of_row] = np.arange(len(X))
    progress(0.6)
    column = int(X[sample_rows(len(X), _SPREAD_SAMPLE)].std(axis=0).argmax())
    order = np.argsort(X[examples, column], kind="stable")
    position = np.empty_like(order)
    position[order] = np.arange(len(order))
    rows = examples[order]
    progress(0.8)
    return Points(
        X.take(rows, axis=0), y[rows], counts[order], places[rows], position[of_row], column, X[rows, column]
    )


def _fingerprints(X: Floats) -> Ints:
    """A 64-bit hash of each row: far quicker to sort than the rows, and equal only for equal rows."""
    bits = (X + 0.0).view(np.uint64)  # adding 0 turns -0.0 into 0.0
    bits += np.arange(1, X.shape[1] + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # the mixer of SplitMix64
        bits ^= bits >> np.uint64(30)
        bits *= np.uint64(multiplier)
    bits ^= bits >> np.uint64(31)
    return bits.sum(axis=1)
