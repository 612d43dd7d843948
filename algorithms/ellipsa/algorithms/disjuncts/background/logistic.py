"""Multinomial logistic regression with label noise. Over the weights W (p, k), it minimises

    sum_j penalty_j |W_j|^2 / 2  -  sum_i log(floor[y_i] + (1 - sum(floor)) softmax(W' x_i + offset_i)[y_i])

by preconditioned nonlinear conjugate gradients (Polak-Ribière). Between rounds, the floors are updated by
expectation-maximisation and the penalties by MacKay's evidence rule. With floors the loss is bounded, so a
row deep inside another class does not pull the fit towards itself.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import cholesky
from scipy.linalg.lapack import dtrtri

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.progress import Progress, part
from ellipsa.algorithms.disjuncts.constants import CONSTANTS

from .calibration import Noise, own, softmax

_ROUNDS = 6
_FISHER_ROUNDS = (0, 1, 3)
"""The Fisher information is the dearest part, and changes ever less."""
_STEPS = 8
_HALVINGS = 6
_CONVERGED = 0.02
_TUNING_CLASSES = 3
_NEGLIGIBLE_INFORMATION = 5e-4
_OPPOSITES = np.array([-1, 1], dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Logistic:
    features: Floats
    """(n, p), the first of them a constant."""
    y: Ints
    weights: Floats
    """(p, k)"""
    penalties: Floats
    """(p,) the prior precision of each feature's weights."""
    noise: Noise
    offsets: Floats | float = 0.0
    """(k, n) a fixed part of the fitted rows' scores."""

    def scores(self, features: Floats) -> Floats:
        """(k, n)"""
        return _product(self.weights.T, features.T)

    def information(self, probs: Floats) -> Floats:
        """(n, k) for the fitted rows' `probs` (k, n)."""
        return self.noise.information(probs.T, slice(None))

    def fisher(self, information: Floats) -> Floats:
        """(p, p) the Fisher information of the log odds' weights, for the fitted rows' `information` (n,)."""
        rows = np.flatnonzero(information > _NEGLIGIBLE_INFORMATION)
        weighted = self.features[rows]
        weighted *= np.sqrt(information[rows])[:, None]
        return weighted.T @ weighted

    def whitening(self, fisher: Floats) -> Floats:
        """(p, p), which takes features to vectors whose inner products are the log odds' covariances."""
        precision = fisher.astype(np.float64)
        # Log odds are a difference of two scores, which halves the prior's precision.
        precision[np.diag_indices_from(precision)] += self.penalties / 2 + 1e-5 * precision.diagonal()
        return dtrtri(cholesky(precision, check_finite=False))[0].astype(np.float32)

    def against_the_rest(self, label: int, rows: Ints, probs: Floats) -> Logistic:
        """The model of two classes, the rest and `label`, that gives the fitted `rows` the same `probs`."""
        features, weights = (
            self.features[rows],
            self.weights[:, [label]] * _OPPOSITES,
        )
        floors = self.noise.floors
        noise = Noise(np.array([floors.sum() - floors[label], floors[label]]))
        offsets = np.log([np.delete(probs, label, axis=0).sum(axis=0), probs[label]]) - weights.T @ features.T
        return Logistic(
            features, (self.y[rows] == label).astype(int), weights, self.penalties, noise, offsets
        )

    def improved(self, whitening: Floats, progress: Progress, left_out: Ints | None = None) -> Logistic:
        """After some steps of conjugate gradients, preconditioned by `whitening`."""
        y, penalties = self.y, self.penalties[:, None]
        kept = np.ones(len(y), dtype=np.float32)
        if left_out is not None:
            kept[left_out] = 0

        def loss(weights: Floats, probs: Floats) -> float:
            fit = (kept * np.log(self.noise.chance(own(probs, y), y))).sum(dtype=float)
            return float((penalties * weights**2).sum() / 2 - fit)

        weights, scores = self.weights, self.scores(self.features) + self.offsets
        probs = softmax(scores)
        least, direction, last = loss(weights, probs), np.zeros_like(weights), None
        for done in range(_STEPS):
            progress(done / _STEPS)
            clean = kept * self.noise.clean_posterior(own(probs, y), y)
            residuals = (y == np.arange(len(probs))[:, None]) - probs
            gradient = _product(residuals * clean, self.features).T - penalties * weights
            white = whitening.T @ gradient
            carried = (
                0 if last is None else max(0.0, float(np.vdot(white, white - last) / np.vdot(last, last)))
            )
            direction, last = whitening @ white + carried * direction, white
            change = _product(direction.T, self.features.T)
            spread = (probs * (change - (probs * change).sum(axis=0)) ** 2).sum(axis=0)
            step = np.vdot(gradient, direction) / (spread @ clean + (penalties * direction**2).sum() + 1e-9)
            for _ in range(_HALVINGS):
                probs = softmax(scores + step * change)
                gained = least - loss(weights + step * direction, probs)
                if gained > 0:
                    weights, scores, least = (
                        weights + step * direction,
                        scores + step * change,
                        least - gained,
                    )
                    break
                step /= 2
            if gained < _CONVERGED:
                break
        return replace(self, weights=weights)


def fit_logistic(features: Floats, family: Ints, y: Ints, n_classes: int, progress: Progress) -> Logistic:
    """Fit `features` (n, p). Each `family` (p,) of them learns its own penalty."""
    weights = np.zeros((len(family), n_classes), dtype=np.float32)
    weights[0] = np.log(np.bincount(y, minlength=n_classes) + 0.5)
    weights[0] -= weights[0].mean()
    penalties = np.where(family, CONSTANTS.initial_penalty, CONSTANTS.intercept_penalty).astype(np.float32)
    model = Logistic(features, y, weights, penalties, Noise.guessed(n_classes))
    for done in range(_ROUNDS):
        probs = softmax(model.scores(features))
        if done in _FISHER_ROUNDS:
            information = model.information(probs)
            mean = model.fisher(information.mean(axis=1))
            progress(done / _ROUNDS)
            typical = _typical_fishers(model, information) if done and n_classes > 2 else []
        whitening = model.whitening(mean)
        if done:
            whitenings = [model.whitening(fisher) for fisher in typical] or [whitening]
            noise = model.noise.refitted(own(probs, y), y)
            model = replace(model, penalties=_penalties(model, family, whitenings), noise=noise)
        model = model.improved(whitening, part(progress, done / _ROUNDS, (done + 1) / _ROUNDS))
    return model


def _product(by_class: Floats, matrix: Floats) -> Floats:
    """Two classes' rows are opposite, and a product with one vector is five times as quick."""
    return np.outer(_OPPOSITES, by_class[1] @ matrix) if len(by_class) == 2 else by_class @ matrix


def _typical_fishers(model: Logistic, information: Floats) -> list[Floats]:
    """Those of a few classes, from the least to the best known, which stand in for all."""
    ranked = np.array_split(np.argsort(information.sum(axis=0), kind="stable"), _TUNING_CLASSES)
    return [model.fisher(information[:, some[len(some) // 2]]) for some in ranked]


def _penalties(model: Logistic, family: Ints, whitenings: list[Floats]) -> Floats:
    """MacKay's update: a family's effective number of weights, over their sum of squares."""
    determined = 1 - model.penalties / 2 * np.mean([(w**2).sum(axis=1) for w in whitenings], axis=0)
    counts = (model.weights.shape[1] - 1) * np.bincount(family, determined)
    squares = np.bincount(family, (model.weights**2).sum(axis=1))
    penalties = np.clip(counts / (squares + 1e-9), *CONSTANTS.penalty_range)
    return np.where(family, penalties[family], CONSTANTS.intercept_penalty).astype(np.float32)
