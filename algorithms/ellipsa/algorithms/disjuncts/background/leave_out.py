"""Leave-group-out refits: how one class's log odds change without some points."""

import math

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.progress import Progress

from .calibration import own, softmax
from .logistic import Logistic


class OneVsRest:
    """The background as one class against the rest, on the `points` (sorted) that bear on that.

    A step (p,) changes the log odds by its product with a point's features.
    """

    def __init__(self, model: Logistic, points: Ints) -> None:
        self._model, self._points = model, points
        probs = softmax(model.scores(model.features) + model.offsets)
        self._information = model.noise.information(probs[1], 1)
        self._residuals = model.noise.clean_posterior(own(probs, model.y), model.y) * (model.y - probs[1])
        self._whitening = model.whitening(model.fisher(self._information))

    def newton_step(self, left_out: Ints) -> Floats:
        """Quick, but it leaves a part of a group that the model has learnt."""
        rows, white, inverse = self._removal(left_out)
        return self._whitening @ (-(inverse @ self._residuals[rows]).astype(np.float32) @ white)

    def refitted_step(self, left_out: Ints, progress: Progress) -> Floats:
        rows = self._rows(left_out)
        model = self._model.improved(self._whitening, progress, rows) if len(rows) else self._model
        change = model.weights - self._model.weights
        return change[:, 1] - change[:, 0]

    def error(self, left_out: Ints, features: Floats) -> float:
        """The standard error of the log odds at `features` (p,)."""
        rows, white, inverse = self._removal(left_out)
        there = features @ self._whitening
        links = white @ there
        return math.sqrt(max(float(there @ there + links @ (inverse * self._information[rows]) @ links), 0))

    def _rows(self, points: Ints) -> Ints:
        rows = np.searchsorted(self._points, points)
        return rows[self._points.take(rows, mode="clip") == points] if len(self._points) else rows[:0]

    def _removal(self, left_out: Ints) -> tuple[Ints, Floats, Floats]:
        """The points' rows, their whitened features, and the inverse in Woodbury's identity."""
        rows = self._rows(left_out)
        white = self._model.features[rows] @ self._whitening
        leverages = self._information[rows, None] * (white @ white.T)
        return rows, white, np.linalg.inv((1 + 1e-3) * np.eye(len(rows)) - leverages)
