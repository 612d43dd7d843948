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

MAX_EXHAUSTIVE = 7
"""Up to this many classes the code is exhaustive. More get a code as long as that one, 63 columns."""
RANDOM_CODES = 20
MAX_FEATURES = 32
"""With more classes than this, the columns see the leading components of the log supports."""
MAX_DEFICIT = 20.0
"""A log support further than this below the row's best says no more than one at this deficit."""
STRAY_SHARE = 0.01
"""The share of rows, the furthest from every class, whose distance is not taken at face value."""
RIDGE = 4.0
NEWTON_STEPS = 12
NEWTON_TOLERANCE = 1e-3
"""A step that lowers the loss by less than about this much a row is the last."""
TEMPERATURES = np.geomspace(0.25, 16, 19)
TEMPERATURE_ROWS = 2000
CHUNK_ROWS = 5000
TINY = 1e-12


def output_code(n_classes: int, seed: int = 0) -> Bools:
    """The code words (k, columns): every split of the classes in two, or a well-spread choice of them."""
    columns = 2 ** (min(n_classes, MAX_EXHAUSTIVE) - 1) - 1
    if n_classes <= MAX_EXHAUSTIVE:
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
        shares = softmax(bounded + self.log_priors, axis=1)
        odds = np.log((shares @ self.code + TINY) / (shares @ ~self.code + TINY))
        return np.column_stack([(bounded - self.mean) @ self.axes, np.ones(len(bounded))]), odds


@dataclass(frozen=True, eq=False)
class Combiner:
    features: Features
    coefficients: Floats
    """(f + 1, columns): on the shared inputs, then on the column's own log odds."""
    temperature: float = 1.0

    def agreement(self, log_supports: Floats) -> Floats:
        """The mean log-likelihood (n, k) that the columns give to each class's code word."""
        shared, odds = self.features.inputs(log_supports)
        logits = shared @ self.coefficients[:-1] + odds * self.coefficients[-1]
        code = self.features.code
        return (log_expit(logits) @ code.T + log_expit(-logits) @ ~code.T) / code.shape[1]

    def probabilities(self, log_supports: Floats) -> Floats:
        """The chance (n, k) of each class."""
        chunks = np.array_split(log_supports, len(log_supports) // CHUNK_ROWS + 1)
        return np.concatenate([softmax(self.temperature * self.agreement(chunk), axis=1) for chunk in chunks])


def fit_combiner(
    log_supports: Floats, y: Ints, class_sizes: Ints, seed: int = 0, progress: Progress = silent
) -> Combiner:
    """Fit the code's columns to held-out `log_supports` (n, k) of rows sampled from `class_sizes` (k,)."""
    priors = class_sizes / class_sizes.sum()
    weights = (priors * len(y) / np.bincount(y))[y]
    lowest_best = float(np.quantile(log_supports.max(axis=1), STRAY_SHARE, method="higher"))
    bounded = _bounded(log_supports, lowest_best)
    code = output_code(len(priors), seed)
    axes = leading_axes(bounded, MAX_FEATURES)
    features = Features(code, np.log(priors), lowest_best, bounded.mean(axis=0), axes)
    shared, odds = features.inputs(log_supports)
    columns = []
    for column, side in enumerate(code.T):
        progress(column / code.shape[1])
        columns.append(_logistic(np.column_stack([shared, odds[:, column]]), side[y], weights))
    coefficients = np.transpose(columns)
    rows = sample_rows(len(y), TEMPERATURE_ROWS, seed)
    agreement = Combiner(features, coefficients).agreement(log_supports[rows])
    return Combiner(features, coefficients, _best_temperature(agreement, y[rows], weights[rows]))


def _bounded(log_supports: Floats, lowest_best: float) -> Floats:
    """Log supports within the range that the columns were fitted on, however far a row lies."""
    best = log_supports.max(axis=1, keepdims=True)
    return np.maximum(log_supports - best, -MAX_DEFICIT) + np.maximum(best, lowest_best)


def _logistic(inputs: Floats, side: Bools, weights: Floats) -> Floats:
    """Newton's method, with a ridge towards using the last input as it is."""
    prior = np.eye(inputs.shape[1])[-1]
    coefficients = np.zeros_like(prior)
    for _ in range(NEWTON_STEPS):
        chance = expit(inputs @ coefficients)
        gradient = inputs.T @ (weights * (chance - side)) + RIDGE * (coefficients - prior)
        scaled = inputs * np.sqrt(weights * chance * (1 - chance))[:, None]
        step = np.linalg.solve(scaled.T @ scaled + RIDGE * np.eye(len(prior)), gradient)
        coefficients -= step
        if step @ gradient < NEWTON_TOLERANCE * len(inputs):
            break
    return coefficients


def _best_temperature(agreement: Floats, y: Ints, weights: Floats) -> float:
    def likelihood(temperature: float) -> float:
        return weights @ log_softmax(temperature * agreement, axis=1)[np.arange(len(y)), y]

    return float(max(TEMPERATURES, key=likelihood))
