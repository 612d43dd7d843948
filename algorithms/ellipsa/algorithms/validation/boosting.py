"""The built-in model: scikit-learn's histogram gradient boosting, sized to the table."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints, sample_rows
from ellipsa.algorithms.common.progress import Progress, silent

BINS = 127
"""A column has at most this many bins, so category codes must be below it."""
USUAL_ROUNDS = 40
"""For when there are no rows to spare for telling when to stop."""
_MOST_COLUMNS = 60
_SCREENED_ROWS = 4_000
_SCREENING_BINS = 8
_LEAVES = 16
_MOST_ROUNDS, _FEWEST_ROUNDS, _MOST_TREES = 100, 15, 200
_TOTAL_STEP, _RATES = 12.0, (0.15, 0.4)
_LONGEST_STEP = 3.0
_PATIENCE = 5
_UNSEEN = -12.0
"""The margin, below the largest, of a class that training never saw."""


@dataclass(frozen=True, eq=False)
class Booster:
    estimator: Any
    """None where there was nothing to learn from."""
    columns: Ints
    classes: Ints
    """Those seen in training."""
    n_classes: int
    """0 for a regression."""
    constant: Floats
    """The margins where there is no estimator."""

    @property
    def rounds(self) -> int | None:
        return self.estimator and self.estimator.n_iter_

    def margins(self, X: Floats) -> Floats:
        """(n, classes) log chances up to a constant for each row, or (n, 1) predicted numbers."""
        if self.estimator is None or not len(X):
            seen = np.tile(self.constant, (len(X), 1))
        else:
            with _one_thread():
                method = self.estimator.decision_function if self.n_classes else self.estimator.predict
                seen = method(X[:, self.columns]).reshape(len(X), -1)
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
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    classes, sizes = (
        np.unique(y.astype(np.int64), return_counts=True) if n_classes else (np.arange(0), np.array([len(y)]))
    )
    columns = _telling_columns(X, categorical, y, n_classes)
    if not len(columns) or y.min() == y.max():
        return Booster(
            None, columns, classes, n_classes, np.log(sizes) if n_classes else y.mean(keepdims=True)
        )
    most = int(np.clip(_MOST_TREES // len(sizes), _FEWEST_ROUNDS, _MOST_ROUNDS))
    rate = float(np.clip(_TOTAL_STEP / most, *_RATES))
    estimator = (HistGradientBoostingClassifier if n_classes else HistGradientBoostingRegressor)(
        learning_rate=rate,
        max_iter=min(rounds or most, most),
        max_leaf_nodes=_LEAVES,
        min_samples_leaf=int(np.clip(len(y) // (8 * max(2, len(sizes))), 2, 20)),
        # A leaf of a rare class has next to no curvature, and an undamped Newton step there diverges.
        l2_regularization=max(1.0, float(np.max(sizes * (rate / _LONGEST_STEP - sizes / len(y))))),
        max_features=0.5,
        max_bins=BINS,
        categorical_features=categorical[columns],
        early_stopping=True,
        validation_fraction=None,
        n_iter_no_change=_PATIENCE,
        tol=1e-4 * (1.0 if n_classes else float(y.var())),
        random_state=0,
    )
    validation = {}
    if watched is not None:
        known = np.isin(watched[1], classes) if n_classes else slice(None)
        validation = {"X_val": watched[0][known][:, columns], "y_val": watched[1][known]}
    has_stalled = estimator._should_stop

    def after_round(scores: list[float]) -> bool:
        progress(min(1.0, len(scores) / estimator.max_iter))
        return watched is not None and has_stalled(scores)

    # The estimator takes no callback, and this is the one method that it calls after every round.
    estimator._should_stop = after_round
    with _one_thread():
        estimator.fit(X[:, columns], y, **validation)
    del estimator._should_stop
    return Booster(estimator, columns, classes, n_classes, np.zeros(max(1, len(classes))))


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


def _one_thread() -> Any:
    """Other steps keep the other cores busy, and sums over threads would depend on their number."""
    return _openmp().limit(limits=1)


@cache
def _openmp() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")
