"""OCClustE on given competence areas: one ensemble a class, calibrated on held-out rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints, sample_rows
from ellipsa.algorithms.common.progress import Progress, part, runs, silent
from ellipsa.algorithms.common.threads import in_parallel

from .codes import Combiner, fit_combiner
from .constants import OCCLUSTE
from .ensemble import Ensemble, fit_ensemble
from .metric import Metric, fit_metric
from .sampling import class_rows, rows_per_class
from .shapes import Areas

ACCEPTANCE_RATE = 0.9
TIE = 1e-5
"""Rows on the threshold are accepted, whatever single precision makes of their supports."""
CHUNK_ROWS = 20_000
CHUNK_PAIRS = 250_000
"""Rows are scored against an ensemble in chunks of this many distances, which stay in the cache."""


@dataclass(frozen=True, eq=False)
class Ensembles:
    """One ensemble for each class, in a metric that they share."""

    metric: Metric
    by_class: tuple[Ensemble, ...]

    def log_supports(self, X: Floats, progress: Progress = silent) -> Floats:
        """Each class's log mean support (n, k)."""
        result = np.empty((len(X), len(self.by_class)))
        step = CHUNK_PAIRS // max(X.shape[1], *(len(ensemble.vectors) for ensemble in self.by_class)) + 1
        for start in range(0, len(X), step):
            Z = self.metric.transform(X[start : start + step])
            for label, ensemble in enumerate(self.by_class):
                progress(start / len(X))
                result[start : start + step, label] = ensemble.log_support(Z)
        return result


@dataclass(frozen=True, eq=False)
class MembershipModel:
    ensembles: Ensembles
    X: Floats
    """The rows (m, d) that the ensembles were fitted on."""
    held_out: Floats
    """The log supports (m, k) of those rows, each from ensembles fitted without it."""
    own_supports: tuple[Floats, ...]
    """For each class, the sorted held-out log supports of its own rows."""
    combiner: Combiner | None
    """None for one class."""

    def log_supports(self, X: Floats, progress: Progress = silent) -> Floats:
        """Each class's log support (n, k), taking the held-out one for a row that was fitted on.

        Such a row would otherwise vouch for itself, and none of them would ever look unusual.
        """
        known, first = np.unique(_records(self.X), return_index=True)
        result = np.empty((len(X), self.held_out.shape[1]))
        for run, step in runs(len(X), progress, CHUNK_ROWS):
            chunk, into = X[run], result[run]
            places = np.minimum(np.searchsorted(known, _records(chunk)), len(known) - 1)
            new = known[places] != _records(chunk)
            into[~new] = self.held_out[first[places[~new]]]
            into[new] = self.ensembles.log_supports(chunk[new], step)
        return result

    def predict_proba(self, X: Floats, progress: Progress = silent) -> Floats:
        """The chance (n, k) of each class, from all that was fitted."""
        return self.probabilities(self.ensembles.log_supports(X, progress))

    def thresholds(self, acceptance_rate: float) -> Floats:
        """The log support (k,) that `acceptance_rate` of each class's new rows reach."""
        levels = [np.quantile(own, 1 - acceptance_rate, method="weibull") for own in self.own_supports]
        return np.array(levels) - TIE

    def probabilities(self, log_supports: Floats) -> Floats:
        """The chance (n, k) of each class."""
        return self.combiner.probabilities(log_supports) if self.combiner else np.ones_like(log_supports)

    def typicality(self, log_supports: Floats) -> Floats:
        """The share (n, k) of each class's own rows that have less support. It fades to 0 beyond them."""
        columns = []
        for values, own in zip(log_supports.T, self.own_supports, strict=True):
            quantiles = np.arange(1, len(own) + 1) / (len(own) + 1)
            columns.append(np.interp(values, own, quantiles) / (1 + np.maximum(own[0] - values, 0)) ** 2)
        return np.column_stack(columns)


def fit_model(
    X: Floats,
    y: Ints,
    clusterings: Sequence[Areas],
    seed: int = 0,
    progress: Progress = silent,
    n_jobs: int | None = 1,
) -> MembershipModel:
    """Fit to X (n, d) and labels y (n,) that index `clusterings`. Negative labels are left out."""
    classes = class_rows(y)
    sizes = np.array([len(own) for own in classes])
    cap = rows_per_class(sizes)
    random = np.random.default_rng(seed)
    rows = np.concatenate([random.permutation(own[sample_rows(len(own), cap, seed)]) for own in classes])
    X, y = X[rows], y[rows]
    ensembles, held_out = _cross_fit(X, y, clusterings, seed, part(progress, 0, 0.8), n_jobs)
    own_supports = tuple(np.sort(held_out[y == label, label]) for label in range(len(sizes)))
    combiner = fit_combiner(held_out, y, sizes, seed, part(progress, 0.8, 1)) if len(sizes) > 1 else None
    return MembershipModel(ensembles, X, held_out, own_supports, combiner)


def _cross_fit(
    X: Floats, y: Ints, clusterings: Sequence[Areas], seed: int, progress: Progress, n_jobs: int | None
) -> tuple[Ensembles, Floats]:
    """The ensembles of all rows, and each row's held-out log supports. The rows come grouped by class."""
    n_folds = OCCLUSTE.folds if len(y) > OCCLUSTE.few_rows else min(2 * OCCLUSTE.folds, len(y))
    # A class's only row cannot be held out, so it lies in no fold.
    folds = np.where(np.bincount(y)[y] > 1, np.arange(len(y)) % n_folds, -1)
    held = [folds == fold for fold in range(n_folds + 1)]  # the last holds out nothing
    fits = in_parallel(partial(_fit_and_score, X, y, clusterings, seed), held, progress, n_jobs, fewest=2)
    ensembles = fits[-1][0]
    held_out = np.empty((len(y), len(clusterings)))
    held_out[folds < 0] = ensembles.log_supports(X[folds < 0])
    for fold, (_, log_supports) in enumerate(fits):
        held_out[folds == fold] = log_supports
    return ensembles, held_out


def _fit_and_score(
    X: Floats, y: Ints, clusterings: Sequence[Areas], seed: int, held: Bools, progress: Progress
) -> tuple[Ensembles, Floats]:
    """Ensembles fitted without the `held` rows, and those rows' log supports."""
    metric = fit_metric(X[~held], y[~held], seed)
    by_class = []
    for label, clustering in enumerate(clusterings):
        progress(0.5 * label / len(clusterings))
        own = X[~held & (y == label)]
        by_class.append(fit_ensemble(metric.transform(own), clustering.memberships(own)))
    ensembles = Ensembles(metric, tuple(by_class))
    return ensembles, ensembles.log_supports(X[held], part(progress, 0.5, 1))


def _records(X: Floats) -> NDArray[np.void]:
    """Each row as one value (n,), which can be sorted and searched for."""
    return np.ascontiguousarray(X, dtype=float).view((np.void, 8 * X.shape[1]))[:, 0]
