"""Turning a classifier's margins into chances that hold on unseen rows."""

from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows

_FITTED_CELLS = 200_000
_STEEPEST = 3.0


@dataclass(frozen=True, eq=False)
class Calibration:
    """Bias-corrected temperature scaling, which for two classes is Platt's."""

    slope: float
    offsets: Floats

    def chances(self, margins: Floats) -> Floats:
        """(n, k) from margins (n, k)."""
        scaled = self.slope * margins + self.offsets
        weights = np.exp(scaled - scaled.max(axis=1, keepdims=True))
        return weights / weights.sum(axis=1, keepdims=True)


def calibrate(margins: Floats, y: Ints) -> Calibration:
    """The calibration of least log loss, from held-out margins (n, k) and their classes (n,)."""
    from scipy.optimize import minimize

    rows = sample_rows(len(y), _FITTED_CELLS // margins.shape[1])
    margins, (n, k) = margins[rows], (len(rows), margins.shape[1])
    # One row's worth of doubt, or a few rows that are all right would claim certainty.
    doubt = 1 / (n + 1)
    shares = (np.bincount(y[rows], minlength=k) + 0.5) / (n + k / 2)
    targets = (1 - doubt) * np.eye(k)[y[rows]] + doubt * shares

    def loss(parameters: Floats) -> tuple[float, Floats]:
        chances = Calibration(parameters[0], parameters[1:]).chances(margins)
        excess = chances - targets
        value = -np.sum(targets * np.log(np.maximum(chances, 1e-300)))
        return value / n, np.append(np.sum(excess * margins), excess.sum(axis=0)) / n

    bounds = [(0.0, _STEEPEST), *[(None, None)] * k]
    best = minimize(loss, np.append(1.0, np.zeros(k)), jac=True, bounds=bounds, options={"maxiter": 40}).x
    return Calibration(float(best[0]), best[1:])
