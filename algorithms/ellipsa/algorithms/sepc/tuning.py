"""Choose the density's smoothing and weight on rows that the partition has not seen.

Each fold is partitioned afresh. A row that helped to shape its own ellipsoid is always inside it,
and so says nothing about new rows.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import softmax

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows
from ellipsa.algorithms.common.progress import Progress, part

from .components import Axes, Frame, Moments, log_student, log_sums
from .density import Smoothing, density_from
from .evidence import Evidence, Weighing, gather_evidence
from .partitioning import Partitioning, partition_rows

_FOLDS = 3
_MOST_ROWS = 9000
_ENOUGH_HELD_OUT = 2000
_STRENGTHS = np.array([2.0, 12.0, 70.0, 400.0, 2000.0])
_ROUNDNESSES = np.array([0.003, 0.03, 0.15, 0.4, 0.75])
_FREEDOMS = np.array([5.0, 40.0])
_ROUGH_SHARPNESSES = np.array([0.08, 0.17, 0.35, 0.7, 1.4])
_SHARPNESSES = np.geomspace(0.04, 2.0, 14)
_CLAIMS = (0.0, 0.5, 1.0, 2.0)
_LOSS_FLOOR = 0.01  # added to each probability, so that a few wrong labels do not steer the choice
_NEGLIGIBLE = -30.0  # log odds; exponentials that underflow are slow
_TIE_BREAK = 1e-3  # among equal losses, take the density most nearly as it is
_LOSS_NOISE = 1.5  # total losses this close are about equally good


@dataclass(frozen=True, eq=False)
class Fold:
    partitioning: Partitioning
    moments: Moments
    X: Floats
    """The held-out rows."""
    y: Ints


def make_folds(
    X: Floats, y: Ints, like: Partitioning, frame: Frame, seed: int, progress: Progress
) -> list[Fold]:
    """Stratified folds of at least 2 rows, partitioned as `like` was, with an allowance in proportion."""
    rows = np.random.default_rng(seed).permutation(sample_rows(len(X), _MOST_ROWS, seed))
    rows = rows[np.argsort(y[rows], kind="stable")]
    fold_of_row = np.arange(len(rows)) % _FOLDS
    count = min(_FOLDS, len(rows), -(-_ENOUGH_HELD_OUT * _FOLDS // len(rows)))
    folds = []
    for number in range(count):
        train, test = rows[fold_of_row != number], rows[fold_of_row == number]
        allowed = round(like.max_impurities * len(train) / len(X))
        step = part(progress, number / count, (number + 1) / count)
        partitioning = partition_rows(X[train], y[train], allowed, like.solver, step)
        moments = Moments(X[train], partitioning, frame, int(y.max()) + 1)
        folds.append(Fold(partitioning, moments, X[test], y[test]))
    return folds


def choose_smoothing(folds: list[Fold], frame: Frame, progress: Progress) -> Smoothing:
    """The middle of the settings that predict about equally well, which is steadier than the very best."""
    losses = np.zeros((len(_STRENGTHS), len(_FREEDOMS), len(_ROUNDNESSES), len(_ROUGH_SHARPNESSES)))
    steps = list(product(folds, range(len(_STRENGTHS))))
    for done, (fold, index) in enumerate(steps):
        step = part(progress, done / len(steps), (done + 1) / len(steps))
        losses[index] += _losses(fold, frame, _STRENGTHS[index], step)
    weights = softmax(-losses.min(axis=-1) / _LOSS_NOISE)
    return Smoothing(
        strength=float(np.exp(weights.sum(axis=(1, 2)) @ np.log(_STRENGTHS))),
        roundness=float(np.exp(weights.sum(axis=(0, 1)) @ np.log(_ROUNDNESSES))),
        freedom=float(np.exp(weights.sum(axis=(0, 2)) @ np.log(_FREEDOMS))),
    )


def held_out_evidence(folds: list[Fold], frame: Frame, smoothing: Smoothing) -> tuple[Evidence, Ints]:
    """The evidence on all held-out rows, and their true classes."""
    by_fold = [
        gather_evidence(fold.X, fold.partitioning, density_from(fold.moments, frame, smoothing))
        for fold in folds
    ]
    fields = (np.concatenate(field, axis=-1) for field in zip(*by_fold, strict=True))
    return Evidence._make(fields), np.concatenate([fold.y for fold in folds])


def choose_weighing(evidence: Evidence, y: Ints, progress: Progress) -> Weighing:
    candidates = [Weighing(float(sharpness), claim) for sharpness, claim in product(_SHARPNESSES, _CLAIMS)]
    losses: list[Floats] = []
    for candidate in candidates:
        progress(len(losses) / len(candidates))
        losses.append(_loss(candidate.scores(evidence), y))
    departures = np.abs(np.log([candidate.sharpness for candidate in candidates]))
    return candidates[int(np.argmin(losses + _TIE_BREAK * departures))]


def _losses(fold: Fold, frame: Frame, strength: float, progress: Progress) -> Floats:
    """(freedoms, roundnesses, sharpnesses). One decomposition of the covariances serves them all."""
    moments = fold.moments
    means, directions, variances = moments.shapes(strength)
    axes = Axes(means, directions)
    variances = moments.rounded(variances[:, None], _ROUNDNESSES[:, None])  # (p, roundnesses, r)
    log_weights = (moments.log_shares - np.log(variances).sum(axis=2).T / 2)[:, :, None]
    # Single precision halves the time, and is ample for comparing settings.
    log_weights, log_priors, membership, sharpnesses = (
        values.astype(np.float32)
        for values in (log_weights, moments.log_priors, moments.membership, _ROUGH_SHARPNESSES)
    )
    Z = frame.place(fold.X)
    losses = np.zeros((len(_FREEDOMS), len(_ROUNDNESSES), len(_ROUGH_SHARPNESSES)))
    for chunk in axes.chunks(len(Z)):
        progress(chunk.start / len(Z))
        squared = (1 / variances @ np.square(axes.offsets(Z[chunk]))).swapaxes(0, 1)
        squared = squared.astype(np.float32, order="C")
        for index, freedom in enumerate(_FREEDOMS.tolist()):
            likelihoods = log_sums(log_weights + log_student(squared, freedom, Z.shape[1]), membership)
            scores = sharpnesses[:, None, None] * likelihoods[:, None] + log_priors[:, None]
            losses[index] += _loss(scores, fold.y[chunk])
    return losses


def _loss(scores: Floats, y: Ints) -> Floats:
    """The total log loss of scores (..., k, n) against true classes (n,)."""
    odds = np.exp(np.maximum(scores - scores.max(axis=-2, keepdims=True), _NEGLIGIBLE))
    return -np.log(odds[..., y, np.arange(len(y))] / odds.sum(axis=-2) + _LOSS_FLOOR).sum(axis=-1)
