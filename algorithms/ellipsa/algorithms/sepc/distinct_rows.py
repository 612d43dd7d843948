"""The training rows without repeats, in an order that makes it quick to find those inside an ellipsoid."""

from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows
from ellipsa.algorithms.common.hashing import row_hashes
from ellipsa.algorithms.common.progress import Progress, part, runs, silent
from ellipsa.algorithms.geometry.ellipsoid import Ellipsoid

from .scales import column_units

_CHUNK_ROWS = 4096
_CELLS_AT_ONCE = 1_000_000
_ROWS_WORTH_A_SEARCH = 1024
_REACH_MARGIN = 1.001


@dataclass(frozen=True, eq=False)
class LabelledPoints:
    """Each distinct pair of row and class once, sorted by one column."""

    X: Floats
    y: Ints
    units: Floats
    column: int
    keys: Floats
    """That column's values."""
    places: Ints | None
    """Equal for points of different classes that coincide. None if there are no such points."""
    counts: Ints
    """How many rows each point stands for."""
    starts: Ints
    """Where each point's rows start in `grouped_rows`."""
    grouped_rows: Ints

    def inside(self, ellipsoid: Ellipsoid, stride: int = 1, progress: Progress = silent) -> Ints:
        """The points that the ellipsoid contains, looking only at every `stride`-th."""
        start, stop = 0, len(self.X)
        if stop > _ROWS_WORTH_A_SEARCH:
            axes = ellipsoid.span[:, self.column]
            reach = _REACH_MARGIN * (axes @ axes + ellipsoid.thickness[self.column] ** 2) ** 0.5
            middle = ellipsoid.center[self.column]
            start = int(self.keys.searchsorted(middle - reach))
            stop = int(self.keys.searchsorted(middle + reach, side="right"))
        squared = self.squared_distances(ellipsoid, range(start, stop, stride), progress)
        return start + stride * (squared <= 1).nonzero()[0]

    def squared_distances(self, ellipsoid: Ellipsoid, points: Ints | range, progress: Progress) -> Floats:
        """In pieces, so that no copy of the table is made and the work can be cancelled."""
        most = 1 + _CELLS_AT_ONCE // self.X.shape[1]
        if len(points) <= most:
            which = slice(points.start, points.stop, points.step) if isinstance(points, range) else points
            return ellipsoid.squared_distance(self.X[which])
        squared = np.empty(len(points))
        for run, step in runs(len(points), progress, most):
            step(0)
            squared[run] = self.squared_distances(ellipsoid, points[run], silent)
        return squared

    def apart_from(self, points: Ints, others: Ints) -> Ints:
        """Those of `points` that coincide with none of `others`."""
        if self.places is None:
            return points
        taken = np.zeros(len(self.places), dtype=bool)
        taken[self.places[others]] = True
        return points[~taken[self.places[points]]]

    def rows(self, points: Ints) -> Ints:
        """The original rows that the points stand for, in order."""
        counts = self.counts[points]
        earlier = counts.cumsum() - counts
        return np.sort(
            self.grouped_rows[(self.starts[points] - earlier).repeat(counts) + np.arange(counts.sum())]
        )


def distinct_rows(X: Floats, y: Ints, progress: Progress = silent) -> LabelledPoints:
    """Merge the repeats among float64 rows X (n, d) of classes y (n,)."""
    distinct, places = np.unique(row_hashes(X, part(progress, 0, 0.4)), return_inverse=True)
    progress(0.5)
    pairs = places * (int(y.max()) + 1) + y
    grouped_rows = np.argsort(pairs)
    starts = np.flatnonzero(np.diff(pairs[grouped_rows], prepend=-1))
    progress(0.6)
    units = column_units(X)
    column = int((X[sample_rows(len(X), _CHUNK_ROWS)].std(axis=0) / units).argmax())
    order = np.argsort(X[grouped_rows[starts], column])
    examples = grouped_rows[starts[order]]
    progress(0.7)
    ordered = np.empty((len(examples), X.shape[1]))
    for run, step in runs(len(examples), part(progress, 0.7, 1), _CHUNK_ROWS):
        step(0)
        ordered[run] = X.take(examples[run], axis=0)
    return LabelledPoints(
        X=ordered,
        y=y[examples],
        units=units,
        column=column,
        keys=ordered[:, column].copy(),
        places=places[examples] if len(distinct) < len(examples) else None,
        counts=np.diff(starts, append=len(X))[order],
        starts=starts[order],
        grouped_rows=grouped_rows,
    )
