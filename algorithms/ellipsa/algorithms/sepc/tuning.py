"""Choose the density's smoothing and weight on rows that the partition has not seen.

Each fold is partitioned afresh. A row that helped to shape its own ellipsoid is always inside it,
and so says nothing about new rows.
"""

from dataclasses import dataclass
from itertools import batched, product

import numpy as np
from scipy.special import softmax

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows
from ellipsa.algorithms.common.progress import Progress, part

from .components import Axes, Frame, Moments, log_student, log_sums
from .constants import SEPC
from .density import Smoothing, density_from
from .discriminant_density import DiscriminantDensity, fit_discriminant_density
from .evidence import Evidence, Weighing, gather_evidence
from .partitioning import Partitioning, partition_rows

_MOST_ROWS = 9000
_ENOUGH_HELD_OUT = 2000
_CELLS_AT_ONCE = 12_000
_NEGLIGIBLE = -30.0  # log odds; exponentials that underflow are slow
_TIE_BREAK = 1e-3  # among equal losses, take the density most nearly as it is


@dataclass(frozen=True, eq=False)
class Fold:
    partitioning: Partitioning
    moments: Moments
    discriminant: DiscriminantDensity
    X: Floats
    """The held-out rows."""
    y: Ints


def make_folds(
    X: Floats, y: Ints, like: Partitioning, frame: Frame, seed: int, progress: Progress
) -> list[Fold]:
    """Stratified folds of at least 2 rows, partitioned as `like` was, with an allowance in proportion."""
    rows = np.random.default_rng(seed).permutation(sample_rows(len(X), _MOST_ROWS, seed))
    rows = rows[np.argsort(y[rows], kind="stable")]
    fold_of_row = np.arange(len(rows)) % SEPC.folds
    count = min(SEPC.folds, len(rows), -(-_ENOUGH_HELD_OUT * SEPC.folds // len(rows)))
    folds = []
    for number in range(count):
        train, test = rows[fold_of_row != number], rows[fold_of_row == number]
        allowed = round(like.max_impurities * len(train) / len(X))
        step = part(progress, number / count, (number + 1) / count)
        partitioning = partition_rows(X[train], y[train], allowed, like.solver, step)
        moments = Moments(X[train], partitioning, frame, int(y.max()) + 1)
        discriminant = fit_discriminant_density(X[train], y[train], partitioning, int(y.max()) + 1)
        folds.append(Fold(partitioning, moments, discriminant, X[test], y[test]))
    return folds


def choose_smoothing(folds: list[Fold], frame: Frame, progress: Progress) -> Smoothing:
    """The middle of the settings that predict about equally well, which is steadier than the very best."""
    grids = SEPC.prior_rows, SEPC.degrees_of_freedom, SEPC.shrinkages, SEPC.rough_inverse_temperatures
    losses = np.zeros([len(grid) for grid in grids])
    steps = list(product(folds, range(len(SEPC.prior_rows))))
    for done, (fold, index) in enumerate(steps):
        step = part(progress, done / len(steps), (done + 1) / len(steps))
        losses[index] += _losses(fold, frame, SEPC.prior_rows[index], step)
    weights = softmax(-losses.min(axis=-1) / SEPC.loss_noise)
    return Smoothing(
        prior_rows=float(np.exp(weights.sum(axis=(1, 2)) @ np.log(SEPC.prior_rows))),
        shrinkage=float(np.exp(weights.sum(axis=(0, 1)) @ np.log(SEPC.shrinkages))),
        degrees_of_freedom=float(np.exp(weights.sum(axis=(0, 2)) @ np.log(SEPC.degrees_of_freedom))),
    )


def held_out_evidence(folds: list[Fold], frame: Frame, smoothing: Smoothing) -> tuple[Evidence, Ints]:
    """The evidence on all held-out rows, and their true classes."""
    by_fold = [
        gather_evidence(
            fold.X, fold.partitioning, density_from(fold.moments, frame, smoothing), fold.discriminant
        )
        for fold in folds
    ]
    fields = (np.concatenate(field, axis=-1) for field in zip(*by_fold, strict=True))
    return Evidence._make(fields), np.concatenate([fold.y for fold in folds])


def choose_weighing(evidence: Evidence, y: Ints, progress: Progress) -> Weighing:
    grid = product(np.geomspace(*SEPC.inverse_temperatures).tolist(), SEPC.bonuses, SEPC.discriminant_powers)
    candidates = [Weighing(*setting) for setting in grid]
    losses: list[Floats] = []
    for batch in batched(candidates, 1 + _CELLS_AT_ONCE // evidence.likelihoods.size, strict=False):
        progress(len(losses) / len(candidates))
        losses.extend(_loss(np.array([candidate.scores(evidence) for candidate in batch]), y))
    departures = np.abs(np.log([candidate.inverse_temperature for candidate in candidates]))
    return candidates[int(np.argmin(losses + _TIE_BREAK * departures))]


def _losses(fold: Fold, frame: Frame, prior_rows: float, progress: Progress) -> Floats:
    """By degrees of freedom, shrinkage and inverse temperature, from one eigendecomposition."""
    moments = fold.moments
    means, directions, variances = moments.shapes(prior_rows)
    axes = Axes(means, directions)
    variances = moments.shrunk(variances[:, None], np.array(SEPC.shrinkages)[:, None])  # (p, shrinkages, r)
    log_weights = (moments.log_mixing_weights - np.log(variances).sum(axis=2).T / 2)[:, :, None]
    # Single precision halves the time, and is ample for comparing settings.
    log_weights, log_priors, membership, powers = (
        np.asarray(values, np.float32)
        for values in (log_weights, moments.log_priors, moments.membership, SEPC.rough_inverse_temperatures)
    )
    Z = frame.place(fold.X)
    losses = np.zeros(
        (len(SEPC.degrees_of_freedom), len(SEPC.shrinkages), len(SEPC.rough_inverse_temperatures))
    )
    for chunk in axes.chunks(len(Z)):
        progress(chunk.start / len(Z))
        squared = (1 / variances @ np.square(axes.offsets(Z[chunk]))).swapaxes(0, 1)
        squared = squared.astype(np.float32, order="C")
        for index, freedom in enumerate(SEPC.degrees_of_freedom):
            likelihoods = log_sums(log_weights + log_student(squared, freedom, Z.shape[1]), membership)
            scores = powers[:, None, None] * likelihoods[:, None] + log_priors[:, None]
            losses[index] += _loss(scores, fold.y[chunk])
    return losses


def _loss(scores: Floats, y: Ints) -> Floats:
    """The total log loss of scores (..., k, n) against true classes (n,)."""
    odds = scores - scores.max(axis=-2, keepdims=True)
    np.exp(odds.clip(_NEGLIGIBLE, 0, out=odds), out=odds)
    own = odds.reshape(*odds.shape[:-2], -1).take(y.astype(np.intp) * len(y) + np.arange(len(y)), axis=-1)
    return -np.log(own / odds.sum(axis=-2) + SEPC.loss_floor).sum(axis=-1)
