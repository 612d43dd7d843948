"""From regression scores to class chances that allow for label noise."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints

_SOFTNESS = (0.03, 0.1, 0.3)
_POWERS = (1.0, 1.4, 2.0, 2.8, 4.0, 5.6, 8.0, 12.0)
_NOISES = (0.01, 0.03, 0.1)
_MAX_CELLS = 100_000
# Even where a table shows no stray label, one is never taken to be rarer than this.
_LEAST_NOISE = 0.01


@dataclass(frozen=True, eq=False)
class Calibration:
    """Chance = the class's floor + the rest, shared in proportion to softplus(score) ** power."""

    softness: float
    power: float
    floors: Floats
    """(k,) the chance of each class where the scores rule it out."""

    def chance(self, scores: Floats, classes: Ints) -> Floats:
        """For `scores` (n, k), the chance of one class a row."""
        shares = _shares(_log_softplus(scores, self.softness) * self.power, classes)
        return self.floors[classes] + (1 - self.floors.sum()) * shares

    def shifted_chances(self, scores: Floats, label: int, shifts: Floats) -> Floats:
        """(len(shifts), n) the chance of `label`, with each shift moved to its score from all the others'."""
        moved = scores + shifts[:, None, None] * np.where(np.arange(scores.shape[1]) == label, 1, -1)
        flat = moved.reshape(-1, scores.shape[1])
        return self.chance(flat, np.full(len(flat), label)).reshape(len(shifts), -1)


def calibrate(scores: Floats, y: Ints) -> Calibration:
    """The most likely calibration for held-out `scores` (n, k) and the true classes `y` (n,)."""
    n_classes = scores.shape[1]
    some = slice(max(_MAX_CELLS // n_classes, 2000))
    noises = np.array(_NOISES, dtype=np.float32)[:, None]
    options = []
    for softness in _SOFTNESS:
        logs = _log_softplus(scores[some], softness)
        for power in _POWERS:
            chances = noises / n_classes + (1 - noises) * _shares(logs * power, y[some])
            options.append((np.log(chances).sum(axis=1).max(), softness, power))
    _, softness, power = max(options)
    shares = _shares(_log_softplus(scores, softness) * power, y)
    return Calibration(softness, power, _floors(shares, y, n_classes))


def _floors(shares: Floats, y: Ints, n_classes: int) -> Floats:
    """Each class's rate of stray labels, by expectation-maximisation."""
    floors = np.full(n_classes, 0.05 / n_classes)
    for _ in range(20):
        stray = floors[y] / (floors[y] + (1 - floors.sum()) * shares)
        floors = (np.bincount(y, stray, n_classes) + 1 / n_classes) / (len(y) + 2)
    return np.maximum(floors, _LEAST_NOISE / n_classes)


def _log_softplus(scores: Floats, softness: float) -> Floats:
    scaled = np.clip(scores / softness, -30, 60)
    return np.log(np.log1p(np.exp(scaled)))


def _shares(logits: Floats, classes: Ints) -> Floats:
    by_class = np.ascontiguousarray(logits.T)  # numpy reduces a short last axis slowly
    weights = np.exp(np.maximum(by_class - by_class.max(axis=0), -40))
    return weights[classes, np.arange(len(classes))] / weights.sum(axis=0)
