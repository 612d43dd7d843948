"""The built-in model: histogram gradient boosting, sized to the table.

It follows scikit-learn's, which grows its trees in Python. That holds the GIL, so that no other step can run
beside it, and its import alone takes longer than a fit here.
"""

from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints, sample_rows
from ellipsa.algorithms.common.progress import Progress, silent

from .trees import BINS, LEAVES, Words, add_trees, fill_cells, fill_gradients, grow_tree

USUAL_ROUNDS = 40
"""For when there are no rows to spare for telling when to stop."""
_MOST_COLUMNS = 60
_SCREENED_ROWS = 4_000
_SCREENING_BINS = 8
_MOST_ROUNDS, _FEWEST_ROUNDS, _MOST_TREES = 100, 15, 200
_TOTAL_STEP, _RATES = 12.0, (0.15, 0.4)
_LONGEST_STEP = 3.0
_PATIENCE = 5
_COLUMN_DRAWS = 509
_UNSEEN = -12.0
"""The margin, below the largest, of a class that training never saw."""


@dataclass(frozen=True, eq=False)
class Binning:
    columns: Ints
    edges: Floats
    starts: Ints

    def cells(self, X: Floats) -> Words:
        cells = np.empty((len(X), len(self.columns)), np.uint16)
        fill_cells(np.ascontiguousarray(X.T[self.columns], float), self.edges, self.starts, cells)
        return cells


@dataclass(frozen=True, eq=False)
class Booster:
    binning: Binning
    masks: Words
    values: Floats
    """The trees, as `add_trees` takes them. There are none where there was nothing to learn from."""
    baseline: Floats
    """The margins before any tree. Two classes have one."""
    classes: Ints
    """Those seen in training."""
    n_classes: int
    """0 for a regression."""

    @property
    def columns(self) -> Ints:
        return self.binning.columns

    @property
    def rounds(self) -> int | None:
        return len(self.values) // len(self.baseline) or None

    def margins(self, X: Floats) -> Floats:
        """(n, classes) log chances up to a constant for each row, or (n, 1) predicted numbers."""
        seen = np.tile(self.baseline, (len(X), 1))
        add_trees(self.binning.cells(X), self.masks, self.values, 0, len(self.values), seen)
        if not self.n_classes:
            return seen
        if seen.shape[1] < len(self.classes):
            seen = np.hstack([np.zeros_like(seen), seen])
        margins = np.full((len(X), self.n_classes), _UNSEEN)
        margins[:, self.classes] = seen - seen.max(axis=1, keepdims=True)
        return margins


def fit_booster(
    X: Floats,
    categorical: Bools,
    y: Ints | Floats,
    n_classes: int,
    rounds: int | None = None,
    watched: tuple[Floats, Ints | Floats] | None = None,
    progress: Progress = silent,
) -> Booster:
    """Boost trees on X (n, d), in which NaN is a blank and the `categorical` (d,) columns hold codes.

    `y` holds classes below `n_classes`, or numbers if that is 0. Boosting ends after `rounds`, or when the
    loss on the `watched` rows and targets stops falling.
    """
    classes, sizes = (
        np.unique(y.astype(np.int64), return_counts=True) if n_classes else (np.arange(0), np.array([len(y)]))
    )
    binning = _binning(X, categorical, _telling_columns(X, categorical, y, n_classes))
    baseline = np.log(sizes / sizes[0])[int(len(sizes) == 2) :] if n_classes else np.array([y.mean()], float)
    most = int(np.clip(_MOST_TREES // len(sizes), _FEWEST_ROUNDS, _MOST_ROUNDS))
    limits = _leaf_limits(sizes, rate=float(np.clip(_TOTAL_STEP / most, *_RATES)))
    rounds = min(rounds or most, most) if len(binning.columns) and y.min() < y.max() else 0

    def coded(X: Floats, y: Ints | Floats) -> tuple[Words, Floats, Floats]:
        known = np.isin(y, classes) if n_classes else slice(None)
        targets = np.searchsorted(classes, y[known]) if n_classes else y
        return binning.cells(X)[known], targets.astype(float), np.tile(baseline, (len(targets), 1))

    cells, targets, margins = coded(X, y)
    watch = _Watch(*coded(*watched), None if n_classes else float(y.var())) if watched else None
    k, kinds, draws = len(baseline), categorical[binning.columns], _column_draws(len(binning.columns))
    masks, values = np.empty((binning.starts[-1], rounds * k), np.uint16), np.zeros((rounds * k, LEAVES))
    gradients, mask, grown = np.empty((k, len(y), 2)), np.empty(len(masks), np.uint16), 0
    while grown < len(values) and not (watch and watch.stalled):
        progress(grown / len(values))
        fill_gradients(margins, targets, n_classes > 0, gradients)
        for output, own in enumerate(gradients):
            offered = draws[grown * 2 * LEAVES % _COLUMN_DRAWS :]
            grow_tree(
                cells, binning.starts, kinds, offered, own, limits, mask, values[grown], margins, output
            )
            masks[:, grown] = mask
            grown += 1
        if watch:
            watch.add(masks, values, grown - k, grown)
    return Booster(binning, masks, values[:grown], baseline, classes, n_classes)


class _Watch:
    """The loss on rows that the trees do not see."""

    def __init__(self, cells: Words, targets: Floats, margins: Floats, variance: float | None) -> None:
        self._cells, self._targets, self._margins, self._variance = cells, targets, margins, variance
        self._losses = [self._loss()]

    @property
    def stalled(self) -> bool:
        earlier, *recent = self._losses[-_PATIENCE - 1 :]
        return len(recent) == _PATIENCE and min(recent) >= earlier - 1e-4 * (self._variance or 1.0)

    def add(self, masks: Words, values: Floats, first: int, last: int) -> None:
        add_trees(self._cells, masks, values, first, last, self._margins)
        self._losses.append(self._loss())

    def _loss(self) -> float:
        margins, n = self._margins, max(1, len(self._targets))
        if self._variance is not None:
            return float(np.sum((margins[:, 0] - self._targets) ** 2) / (2 * n))
        if margins.shape[1] == 1:
            return float(np.logaddexp(0, margins[:, 0] * (1 - 2 * self._targets)).sum() / n)
        own = margins[np.arange(len(margins)), self._targets.astype(np.int64), None]
        return float(np.log(np.exp(margins - own).sum(axis=1)).sum() / n)


def _leaf_limits(sizes: Ints, rate: float) -> tuple[float, float, float]:
    fewest = np.clip(sizes.sum() // (8 * max(2, len(sizes))), 2, 20)
    # A leaf of a rare class has next to no curvature, and an undamped Newton step there diverges.
    damping = max(1.0, np.max(sizes * (rate / _LONGEST_STEP - sizes / sizes.sum())))
    return float(fewest), float(damping), rate


def _column_draws(n_columns: int) -> Ints:
    """Random halves of the columns, which the nodes go round. A tree can start at any of the draws."""
    every = np.tile(np.arange(n_columns), (_COLUMN_DRAWS + 2 * LEAVES, 1))
    return np.sort(np.random.default_rng(0).permuted(every, axis=1)[:, : (n_columns + 1) // 2]).copy("C")


def _binning(X: Floats, categorical: Bools, columns: Ints) -> Binning:
    edges, starts = np.full((len(columns), BINS), np.inf), np.zeros(len(columns) + 1, np.int64)
    for place, column in enumerate(columns):
        values = np.sort(X[:, column].astype(float))
        values = values[: np.searchsorted(values, np.nan)]
        if categorical[column]:
            own = np.arange(min(values[-1] + 1, BINS - 1)) + 0.5
        else:
            above = np.flatnonzero(values[1:] > values[:-1]) + 1
            if len(above) >= BINS:
                above = np.arange(1, BINS) * len(values) // BINS
            own = np.unique(values[above - 1] / 2 + values[above] / 2)
        edges[place, : len(own)], starts[place + 1] = own, starts[place] + len(own) + 2
    return Binning(columns, edges, starts)


def _telling_columns(X: Floats, categorical: Bools, y: Ints | Floats, n_classes: int) -> Ints:
    """The columns that are not all blank. Of a wide table, those that depend most on the target."""
    filled = np.flatnonzero(~np.isnan(X).all(axis=0))
    if len(filled) <= _MOST_COLUMNS:
        return filled
    rows = sample_rows(len(X), _SCREENED_ROWS)
    target = y[rows].astype(np.int64) if n_classes else _bins(y[rows], False)
    scores = [_dependence(_bins(X[rows, column], categorical[column]), target) for column in filled]
    return np.sort(filled[np.argsort(scores, kind="stable")[-_MOST_COLUMNS:]])


def _bins(values: Floats | Ints, categorical: bool) -> Ints:
    """(n,) codes of about equal counts, and 0 for a blank."""
    if categorical:
        return np.nan_to_num(values + 1).astype(np.int64)
    edges = np.sort(values)[:: len(values) // _SCREENING_BINS + 1]
    return np.where(np.isnan(values), 0, np.searchsorted(edges, values) + 1)


def _dependence(first: Ints, second: Ints) -> float:
    """Pearson's chi-squared between two sets of codes, in standard deviations above its mean by chance."""
    width = second.max() + 1
    counts = np.bincount(first * width + second, minlength=(first.max() + 1) * width).reshape(-1, width)
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(first)
    freedom = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    return (np.sum((counts - expected) ** 2 / expected) - freedom) / np.sqrt(freedom) if freedom else -np.inf
