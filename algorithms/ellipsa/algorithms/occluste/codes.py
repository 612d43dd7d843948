"""Error-correcting output codes that turn the classes' supports into one decision.

Each column of the code splits the classes in two. Supports of different classes are not comparable as
they stand, so each column is a logistic model of the log supports, fitted on held-out rows.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit, log_softmax, softmax

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints, sample_rows
from ellipsa.algorithms.common.pca import leading_axes
from ellipsa.algorithms.common.progress import Progress, silent

from .constants import OCCLUSTE

RANDOM_CODES = 20
NEWTON_STEPS = 12
NEWTON_TOLERANCE = 1e-3
"""A step that lowers the loss by less than about this much a row is the last."""
SCALING_ROWS = 2000
CHUNK_ROWS = 5000
TINY = 1e-12


def output_code(n_classes: int, seed: int = 0) -> Bools:
    """The code words (k, columns): every split of the classes in two, or a well-spread choice of them."""
    columns = 2 ** (min(n_classes, OCCLUSTE.max_exhaustive) - 1) - 1
    if n_classes <= OCCLUSTE.max_exhaustive:
        return (np.arange(1, columns + 1) >> np.arange(n_classes)[:, None]) % 2 == 1
    halves = np.tile(np.arange(n_classes)[:, None] % 2 * 2.0 - 1, columns)
    random = np.random.default_rng(seed)
    candidates = (random.permuted(halves, axis=0) for _ in range(RANDOM_CODES))
    return min(candidates, key=lambda signs: (signs @ signs.T)[np.triu_indices(n_classes, 1)].max()) > 0


@dataclass(frozen=True, eq=False)
class Features:
    """How log supports become the inputs of the columns' models."""

    code: Bools
    log_priors: Floats
    lowest_best: float
    mean: Floats
    axes: Floats

    def inputs(self, log_supports: Floats) -> tuple[Floats, Floats]:
        """What all columns see (n, f), and the log odds (n, columns) of each one's summed supports."""
        bounded = _bounded(log_supports, self.lowest_best)
        posteriors = softmax(bounded + self.log_priors, axis=1)
        odds = np.log((posteriors @ self.code + TINY) / (posteriors @ ~self.code + TINY))
        return np.column_stack([(bounded - self.mean) @ self.axes, np.ones(len(bounded))]), odds


@dataclass(frozen=True, eq=False)
class Combiner:
    features: Features
    coefficients: Floats
    """(f + 1, columns): on the shared inputs, then on the column's own log odds."""
    inverse_temperature: float = 1.0

    def agreement(self, log_supports: Floats) -> Floats:
        """The mean log-likelihood (n, k) that the columns give to each class's code word."""
        shared, odds = self.features.inputs(log_supports)
        logits = shared @ self.coefficients[:-1] + odds * self.coefficients[-1]
        code = self.features.code
        return (log_expit(logits) @ code.T + log_expit(-logits) @ ~code.T) / code.shape[1]

    def probabilities(self, log_supports: Floats) -> Floats:
        """The chance (n, k) of each class."""
        chunks = np.array_split(log_supports, len(log_supports) // CHUNK_ROWS + 1)
        return np.concatenate(
            [softmax(self.inverse_temperature * self.agreement(chunk), axis=1) for chunk in chunks]
        )


def fit_combiner(
    log_supports: Floats, y: Ints, class_sizes: Ints, seed: int = 0, progress: Progress = silent
) -> Combiner:
    """Fit the code's columns to held-out `log_supports` (n, k) of rows sampled from `class_sizes` (k,)."""
    priors = class_sizes / class_sizes.sum()
    weights = (priors * len(y) / np.bincount(y))[y]
    lowest_best = float(np.quantile(log_supports.max(axis=1), OCCLUSTE.outlier_fraction, method="higher"))
    bounded = _bounded(log_supports, lowest_best)
    code = output_code(len(priors), seed)
    axes = leading_axes(bounded, OCCLUSTE.code_features)
    features = Features(code, np.log(priors), lowest_best, bounded.mean(axis=0), axes)
    shared, odds = features.inputs(log_supports)
    columns = []
    for column, side in enumerate(code.T):
        progress(column / code.shape[1])
        columns.append(_logistic(np.column_stack([shared, odds[:, column]]), side[y], weights))
    coefficients = np.transpose(columns)
    rows = sample_rows(len(y), SCALING_ROWS, seed)
    agreement = Combiner(features, coefficients).agreement(log_supports[rows])
    return Combiner(features, coefficients, _temperature_scaling(agreement, y[rows], weights[rows]))


def _bounded(log_supports: Floats, lowest_best: float) -> Floats:
    """Log supports within the range that the columns were fitted on, however far a row lies."""
    best = log_supports.max(axis=1, keepdims=True)
    return np.maximum(log_supports - best, -OCCLUSTE.max_deficit) + np.maximum(best, lowest_best)


def _logistic(inputs: Floats, side: Bools, weights: Floats) -> Floats:
    """Newton's method. The prior uses the last input as it is.

    minimise  weighted log loss + code_ridge |coefficients - prior|^2 / 2
    """
    prior = np.eye(inputs.shape[1])[-1]
    coefficients = np.zeros_like(prior)
    for _ in range(NEWTON_STEPS):
        chance = expit(inputs @ coefficients)
        gradient = inputs.T @ (weights * (chance - side)) + OCCLUSTE.code_ridge * (coefficients - prior)
        scaled = inputs * np.sqrt(weights * chance * (1 - chance))[:, None]
        step = np.linalg.solve(scaled.T @ scaled + OCCLUSTE.code_ridge * np.eye(len(prior)), gradient)
        coefficients -= step
        if step @ gradient < NEWTON_TOLERANCE * len(inputs):
            break
    return coefficients


def _temperature_scaling(agreement: Floats, y: Ints, weights: Floats) -> float:
    def likelihood(inverse_temperature: float) -> float:
        return weights @ log_softmax(inverse_temperature * agreement, axis=1)[np.arange(len(y)), y]

    return float(max(np.geomspace(*OCCLUSTE.inverse_temperatures), key=likelihood))
