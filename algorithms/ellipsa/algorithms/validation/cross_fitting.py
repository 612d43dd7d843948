"""Boosting fitted fold by fold, so that every row is scored by a model that never saw it."""

from dataclasses import dataclass, replace

import numpy as np

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints
from ellipsa.algorithms.common.hashing import row_hashes
from ellipsa.algorithms.common.progress import Progress, part, runs, silent

from .boosting import USUAL_ROUNDS, Booster, fit_booster
from .calibration import Calibration, calibrate
from .folds import assign_folds

MOST_TRAINING_ROWS = 40_000
_FOLDS_UP_TO = {5_000: 5, 60_000: 3}
"""With many rows, fewer folds leave enough to train on."""
_MOST_TRAINING_MARGINS = 400_000
_WATCHED_ROWS = (100, 4_000)
_MARGINS_AT_ONCE = 120_000
"""Each call pays for each tree, so it takes as many rows as a prompt cancel allows."""
_ROWS_AT_ONCE = 20_000


@dataclass(frozen=True, eq=False)
class CrossFit:
    boosters: tuple[Booster, ...]
    offsets: Floats
    """(folds, k) what to add to each booster's margins, for having trained on more of the rarer classes."""
    calibration: Calibration | None
    """None for a regression."""
    folds: Ints
    """(n,) the booster that never saw each row."""
    held_out: Floats
    """(n, k) chances, or (n, 1) numbers."""

    def predict(self, X: Floats, folds: Ints, progress: Progress = silent) -> Floats:
        """As `held_out`, for rows X (m, d), each by the booster that `folds` (m,) names."""
        predicted = np.empty((len(X), self.offsets.shape[1]), self.held_out.dtype)
        step = min(_ROWS_AT_ONCE, _MARGINS_AT_ONCE // predicted.shape[1])
        for fold, booster in enumerate(self.boosters):
            own = np.flatnonzero(folds == fold)
            for some, _ in runs(len(own), silent, step):
                progress((fold + some.start / len(own)) / len(self.boosters))
                margins = booster.margins(X[own[some]]) + self.offsets[fold]
                predicted[own[some]] = self.calibration.chances(margins) if self.calibration else margins
        return predicted


def cross_fit(
    X: Floats,
    categorical: Bools,
    y: Ints | Floats,
    n_classes: int,
    keys: Ints | None = None,
    seed: int = 0,
    progress: Progress = silent,
    stretches: Ints | None = None,
) -> CrossFit:
    """Held-out predictions for all rows of X (n, d), which is as `fit_booster` takes it.

    `y` is -1 for a row without a class or, in a regression (`n_classes` 0), NaN for one without a number.
    Equal rows have equal `keys` (n,). These, and not the order of the rows, decide the folds and samples.
    Given the `stretches` (n,) of rows in time order, numbered from 0, each fold is one unbroken run of them.
    """
    keys = row_hashes(np.nan_to_num(X, nan=np.inf).astype(float)) if keys is None else keys
    keys = row_hashes((keys >> np.uint64(11)).astype(float)[:, None], first_column=seed % 2**31)
    known = y >= 0 if n_classes else ~np.isnan(y)
    strata = y.astype(np.int64) if n_classes else known - 1
    n_folds = next((folds for most, folds in _FOLDS_UP_TO.items() if known.sum() <= most), 2)
    if stretches is None:
        folds = assign_folds(X, keys, strata, n_folds)
    else:
        folds = (stretches * n_folds // (stretches.max() + 1)).astype(np.int8)
    # Equal rows are spread through the order, or a sample would take all or none of them.
    order = np.lexsort((y, keys))
    order = order[known[order]][np.random.default_rng(seed).permutation(known.sum())]
    width = max(1, n_classes)
    boosters, offsets, rounds = [], np.zeros((n_folds, width)), None
    for fold in range(n_folds):
        held = folds[order] == fold
        train, offsets[fold] = _training_sample(order[~held] if not held.all() else order, strata, width)
        # The first fold sets the number of rounds: one number, which cannot carry a row's label.
        watched = order[held][: _WATCHED_ROWS[1]]
        watching = rounds is None and len(watched) >= _WATCHED_ROWS[0]
        booster = fit_booster(
            X[train],
            categorical,
            y[train],
            n_classes,
            None if watching else rounds or USUAL_ROUNDS,
            (X[watched], y[watched]) if watching else None,
            part(progress, 0.8 * fold / n_folds, 0.8 * (fold + 1) / n_folds),
        )
        boosters.append(booster)
        rounds = booster.rounds
    fit = CrossFit(tuple(boosters), offsets, None, folds, np.empty(0, np.float32 if n_classes else float))
    held_out = fit.predict(X, folds, part(progress, 0.8, 1))
    if not n_classes:
        return replace(fit, held_out=held_out)
    calibration = calibrate(strata[order[:MOST_TRAINING_ROWS]], held_out[order[:MOST_TRAINING_ROWS]])
    for some, _ in runs(len(X), silent):
        held_out[some] = calibration.chances(held_out[some])
    return replace(fit, calibration=calibration, held_out=held_out)


def _training_sample(rows: Ints, strata: Ints, n_strata: int) -> tuple[Ints, Floats]:
    """The first of the shuffled `rows`, thinning only the largest classes, and the log of each thinning."""
    most = min(MOST_TRAINING_ROWS, _MOST_TRAINING_MARGINS // n_strata)
    if len(rows) <= most:
        return rows, np.zeros(n_strata)
    sizes = np.bincount(strata[rows], minlength=n_strata)
    ranked = np.sort(sizes)
    quota = np.max((most - ranked.cumsum() + ranked) // np.arange(n_strata, 0, -1)) + 1
    sample = np.concatenate([rows[strata[rows] == stratum][:quota] for stratum in range(n_strata)])
    return sample, np.log(np.maximum(sizes / quota, 1)) if n_strata > 1 else np.zeros(1)
