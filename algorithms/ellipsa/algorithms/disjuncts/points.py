"""The table as the search sees it: each distinct row once, on a common scale."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints

MIN_SIZE = 5
MAX_SIZE = 50
_MAX_SIZE_IN_SMALL_TABLES = 30
_SCALE_ROWS = 20_000
_CHUNK = 50_000


@dataclass(frozen=True, eq=False)
class Points:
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
    def squared_norms(self) -> Floats:
        return np.einsum("ij,ij->i", self.X, self.X)

    @cached_property
    def copies(self) -> Ints:
        """(m,) how many rows of its own class each point stands for."""
        return np.bincount(self.of_row[self.row_y == self.y[self.of_row]], minlength=len(self.y))

    @cached_property
    def class_sizes(self) -> Ints:
        return np.bincount(self.y, minlength=self.row_y.max() + 1)

    def is_small(self, members: Ints) -> bool:
        """Whether points of one class are few enough to be a disjunct, and not the class itself."""
        limit = np.clip(len(self.row_y) // 100, _MAX_SIZE_IN_SMALL_TABLES, MAX_SIZE)
        third = self.class_sizes[self.y[members[0]]] / 3
        return bool(MIN_SIZE <= len(members) <= third and self.copies[members].sum() <= limit)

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


def distinct_points(X: Floats, y: Ints) -> Points:
    """Collapse the copies in `X` (n, d), with classes `y` (n,) from 0, so that each counts once."""
    chunks = range(0, len(X), _CHUNK)
    hashes = np.concatenate([_hashes(X[start : start + _CHUNK]) for start in chunks])
    _, of_row = np.unique(hashes, return_inverse=True)
    first = np.empty(of_row.max() + 1, dtype=np.intp)
    first[of_row] = np.arange(len(X))

    columns = np.flatnonzero(X.max(axis=0) > X.min(axis=0))
    center, scale, steps = _scaling(X[first[:_SCALE_ROWS]][:, columns], np.ptp(X, axis=0)[columns])
    scaled = np.empty((len(first), len(columns)), dtype=np.float32)
    for start in range(0, len(first), _CHUNK):
        scaled[start : start + _CHUNK] = (X[first[start : start + _CHUNK]][:, columns] - center) / scale
    return Points(scaled, _majority(of_row, y), steps / scale, columns, of_row, y)


def _hashes(X: Floats) -> Ints:
    """64 bits a row, equal for equal rows."""
    bits = (X + 0.0).view(np.uint64)  # adding zero turns -0.0 into 0.0
    weights = np.random.default_rng(0).integers(2**63, size=X.shape[1], dtype=np.uint64) * 2 + 1
    # Round numbers differ only in their top bits, which a product alone would push out.
    mixed = (bits ^ (bits >> 32)) * weights
    return (mixed ^ (mixed >> 29)) @ weights


def _majority(of_row: Ints, y: Ints) -> Ints:
    n_classes = y.max() + 1
    pairs, counts = np.unique(of_row * n_classes + y, return_counts=True)
    points, classes = np.divmod(pairs, n_classes)
    best = np.zeros(points[-1] + 1, dtype=np.int64)
    np.maximum.at(best, points, counts * n_classes + classes)
    return best % n_classes


def _scaling(sample: Floats, spans: Floats) -> tuple[Floats, Floats, Floats]:
    """Each column's centre, scale and step."""
    ordered = np.sort(sample, axis=0)
    edge = len(ordered) // 100
    # A few wild values must not flatten a column, nor a rare level of a discrete one stretch it.
    tamed = np.clip(ordered, ordered[edge], ordered[-1 - edge]).std(axis=0)
    spread = ordered.std(axis=0)
    spread = np.where(tamed > 0, np.minimum(spread, 3 * tamed), spread)
    steps = np.array([_step(column) for column in ordered.T])
    scale = np.maximum(spread, steps / 2)
    return ordered[len(ordered) // 2], np.where(scale > 0, scale, spans), steps


def _step(ordered: Floats) -> float:
    gaps = np.diff(ordered)
    return float(np.median(gaps[gaps > 0])) if gaps.any() else 0.0
