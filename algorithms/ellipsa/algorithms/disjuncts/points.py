"""The table as the search sees it: each distinct row once, on a common scale."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.hashing import row_hashes
from ellipsa.algorithms.common.neighbours import nearest
from ellipsa.algorithms.common.progress import Progress, part
from ellipsa.algorithms.common.scaling import standard_deviation, winsorised

from .constants import CONSTANTS

MIN_SIZE = 5
MIN_POINTS = 4
"""Of a group's rows, so many must differ."""
MAX_SIZE = 50
MIN_PURITY = 0.75
"""The least fraction of an isolated group's rows that have its class."""
POOL = 3 * MAX_SIZE
"""How many points round a candidate its test looks at."""
_MAX_SIZE_IN_SMALL_TABLES = 30
_SAMPLE_POINTS = 20_000
_POINTS_WORTH_THREADS = 2_000
_CHUNK = 20_000
_FURTHEST = 1e4
"""In standard deviations. It keeps squared distances well within float32."""


@dataclass(frozen=True, eq=False)
class DistinctRows:
    """Distinct rows, in an order that owes nothing to the table's."""

    X: Floats
    """(m, d) float32, standardised, without constant columns."""
    y: Ints
    """(m,) the class of most of a point's copies."""
    steps: Floats
    """(d,) the usual distance between neighbouring values of a column: near 0 unless it is discrete."""
    columns: Ints
    """(d,) where each column stands in the table."""
    of_row: Ints
    """(n,) each table row's point."""
    row_y: Ints
    """(n,) each table row's class."""

    @cached_property
    def copies(self) -> Ints:
        """(m,) how many rows of its own class each point stands for."""
        return np.bincount(self.of_row[self.row_y == self.y[self.of_row]], minlength=len(self.y))

    @cached_property
    def class_sizes(self) -> Ints:
        return np.bincount(self.y, minlength=self.row_y.max() + 1)

    @property
    def sample(self) -> Floats:
        """The first rows of `X`, which are a random sample of it."""
        return self.X[:_SAMPLE_POINTS]

    @cached_property
    def stretches(self) -> list[Floats]:
        """Factors for the columns: none, and those that undo the squeeze of classes that lie far apart."""
        X, y = self.sample, self.y[: len(self.sample)]
        sums = np.column_stack([np.bincount(y, column) for column in X.T])
        means = sums / np.maximum(np.bincount(y), 1)[:, None]
        ratios = np.abs(X - X.mean(axis=0)).mean(axis=0) / (np.abs(X - means[y]).mean(axis=0) + 1e-9)
        stretch = np.clip(ratios, 1, CONSTANTS.max_stretch).astype(np.float32)
        return [np.ones_like(stretch), stretch][: 1 + (stretch.max() > CONSTANTS.notable_stretch)]

    @property
    def size_limit(self) -> int:
        """The most rows that a small disjunct may have."""
        return min(max(len(self.row_y) // 100, _MAX_SIZE_IN_SMALL_TABLES), MAX_SIZE)

    def threads(self, n_jobs: int | None) -> int | None:
        """In a small table the work is mostly Python's, where threads only wait for each other."""
        return n_jobs if len(self.y) >= _POINTS_WORTH_THREADS else 1

    def is_small(self, members: Ints) -> bool:
        """Whether points of one class are few enough to be a disjunct, and not the class itself."""
        if len(members) < MIN_POINTS:
            return False
        third = self.class_sizes[self.y[members[0]]] / 3
        return bool(len(members) <= third and MIN_SIZE <= self.copies[members].sum() <= self.size_limit)

    def pools(self, groups: list[Ints], progress: Progress) -> Ints:
        """(len(groups), POOL) the points nearest to the middle of each group."""
        centers = np.array([self.X[members].mean(axis=0) for members in groups])
        return nearest(centers.reshape(-1, self.X.shape[1]), self.X, POOL, progress)[0]

    def rows(self, members: Ints) -> Ints:
        """The table rows that these points stand for."""
        chosen = np.zeros(len(self.y), dtype=bool)
        chosen[members] = True
        rows = np.flatnonzero(chosen[self.of_row])
        return rows[self.row_y[rows] == self.y[self.of_row[rows]]]

    def conflicts(self) -> list[Ints]:
        """Each set of identical rows whose labels differ, largest first."""
        mixed = np.bincount(self.of_row) > self.copies
        rows = np.flatnonzero(mixed[self.of_row])
        rows = rows[np.argsort(self.of_row[rows], kind="stable")]
        sets = np.split(rows, np.flatnonzero(np.diff(self.of_row[rows])) + 1) if len(rows) else []
        return sorted(sets, key=lambda rows: (-len(rows), rows[0]))


def distinct_points(X: Floats, y: Ints, progress: Progress) -> DistinctRows:
    """Collapse the copies in `X` (n, d), with classes `y` (n,) from 0, so that each counts once."""
    _, of_row = np.unique(row_hashes(X, part(progress, 0, 0.5)), return_inverse=True)
    lows, highs = X.min(axis=0), X.max(axis=0)
    first = np.empty(of_row.max() + 1, dtype=np.intp)
    first[of_row] = np.arange(len(X))

    columns = np.flatnonzero(highs > lows)
    center, scale, steps = _scaling(X[first[:_SAMPLE_POINTS]][:, columns], (highs - lows)[columns])
    scaled = np.empty((len(first), len(columns)), dtype=np.float32)
    for start in range(0, len(first), _CHUNK):
        progress(0.5 + 0.5 * start / len(first))
        offsets = X.take(first[start : start + _CHUNK], axis=0).take(columns, axis=1) - center
        scaled[start : start + _CHUNK] = np.clip(offsets, -_FURTHEST * scale, _FURTHEST * scale) / scale
    return DistinctRows(scaled, _majority(of_row, y), steps / scale, columns, of_row, y)


def _majority(of_row: Ints, y: Ints) -> Ints:
    n_classes = y.max() + 1
    pairs, counts = np.unique(of_row * n_classes + y, return_counts=True)
    points, classes = np.divmod(pairs, n_classes)
    best = np.zeros(points[-1] + 1, dtype=np.int64)
    np.maximum.at(best, points, counts * n_classes + classes)
    return best % n_classes


def _scaling(sample: Floats, spans: Floats) -> tuple[Floats, Floats, Floats]:
    """Each column's centre, scale and step."""
    ordered = np.sort(sample, axis=0).T
    center = ordered[:, len(sample) // 2]
    spreads = standard_deviation(winsorised(ordered.T - center, 0.95, 10))
    steps = np.array([_step(column) for column in ordered])
    # A rare level of a discrete column is one step away, not many standard deviations.
    scale = np.maximum(spreads, steps / 2)
    scale = np.where(scale > 0, scale, spans)
    # Where the caller has scaled the columns, a nearly constant one is not blown up to drown the others.
    low, usual, high = np.quantile(scale, [0.25, 0.5, 0.75]) if len(scale) else (0, 0, 0)
    nearly_constant = (ordered == center[:, None]).mean(axis=1) > CONSTANTS.nearly_constant
    return center, np.where(nearly_constant & (high < 2 * low), np.maximum(scale, usual / 2), scale), steps


def _step(ordered: Floats) -> float:
    """Where nearly all rows hold one of a few repeated values, the odd ones between those do not count."""
    values, counts = np.unique(ordered, return_counts=True)
    if np.count_nonzero(counts > 1) > 1 and counts[counts > 1].sum() >= 0.9 * len(ordered):
        values = values[counts > 1]
    return float(np.median(np.diff(values))) if len(values) > 1 else 0.0
