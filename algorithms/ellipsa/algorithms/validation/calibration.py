"""Turning a classifier's margins into chances that hold on unseen rows."""

from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows

_FITTED_CELLS = 100_000
_STEEPEST = 3.0
_LEAST_CHANCE = 1e-30


@dataclass(frozen=True, eq=False)
class Calibration:
    """Bias-corrected temperature scaling, which for two classes is Platt's. Several models are stacked."""

    slopes: Floats
    offsets: Floats
    noise: float = 0.0
    """The share of labels that are taken to be drawn at random. `chances` are those before that."""

    def chances(self, *margins: Floats) -> Floats:
        """(n, k) from each model's margins (n, k)."""
        scaled = self.offsets + sum(slope * own for slope, own in zip(self.slopes, margins, strict=True))
        weights = np.exp(scaled - scaled.max(axis=1, keepdims=True))
        return weights / weights.sum(axis=1, keepdims=True)

    def with_noise(self, chances: Floats) -> Floats:
        return np.maximum((1 - self.noise) * chances + self.noise / chances.shape[1], _LEAST_CHANCE)


def calibrate(y: Ints, *margins: Floats, most_noise: float = 0.0) -> Calibration:
    """The calibration of least log loss, from classes (n,) and each model's held-out margins (n, k)."""
    from scipy.optimize import minimize

    m, k = len(margins), margins[0].shape[1]
    rows = sample_rows(len(y), _FITTED_CELLS // k)
    # Column by column, since numpy is slow to reduce over a short last axis.
    stacked, n = [np.asfortranarray(own[rows], float) for own in margins], len(rows)
    # One row's worth of doubt, or a few rows that are all right would claim certainty.
    doubt = 1 / (n + 1)
    shares = (np.bincount(y[rows], minlength=k) + 0.5) / (n + k / 2)
    targets = np.asfortranarray((1 - doubt) * (y[rows, None] == np.arange(k)) + doubt * shares)

    def unpacked(parameters: Floats) -> Calibration:
        return Calibration(parameters[:m], parameters[m:-1], float(parameters[-1]))

    def loss(parameters: Floats) -> tuple[float, Floats]:
        calibration = unpacked(parameters)
        clean = calibration.chances(*stacked)
        seen = calibration.with_noise(clean)
        explained = targets * (1 - calibration.noise) * clean / seen
        excess = clean * explained.sum(axis=1, keepdims=True) - explained
        by_noise = np.sum(targets * (clean - 1 / k) / seen) if most_noise else 0.0
        by_slopes = [np.vdot(own.T, excess.T) for own in stacked]
        gradient = np.concatenate([by_slopes, excess.sum(axis=0), [by_noise]])
        return -np.sum(targets * np.log(seen)) / n, gradient / n

    start = np.concatenate([np.full(m, 1 / m), np.zeros(k), [most_noise / 10]])
    bounds = [(0, _STEEPEST)] * m + [(None, None)] * k + [(most_noise * doubt / 10, most_noise)]
    return unpacked(minimize(loss, start, jac=True, bounds=bounds, options={"maxiter": 60}).x)
