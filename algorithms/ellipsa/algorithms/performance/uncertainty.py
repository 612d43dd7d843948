"""From each row's expected outcome to a batch's mean, and how far the truth may lie from that."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints

COVERAGE = 0.9
DEVIATIONS = NormalDist().inv_cdf((1 + COVERAGE) / 2)
MISFIT = 0.15
"""The share of an estimated change by which the fitted form is taken to be off."""
_FEWEST_STRETCHES = 3


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    """The mean that the labels will give lies from `low` to `high` nine times in ten."""
    chance: float
    """The standard deviation of `value` among batches of this size that have not changed."""


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """For a generalised linear model with its canonical link, where a row's variance is also its slope."""

    reference: float
    covariance: Floats
    """Of the coefficients, by Laplace's approximation."""
    dispersion: float
    unexplained: float
    """The variance between stretches of the reference that the model does not foresee."""
    foreseen: tuple[float, float]
    """The variance of the expected outcome, from row to row and from stretch to stretch."""

    def estimate(
        self, design: Floats, expected: Floats, slopes: Floats, n_rows: int, most: float
    ) -> Estimate:
        """For a batch of `n_rows`, from the `design` (m, terms) and the rest (m,) of some or all of them."""
        value = float(expected.mean())
        gradient = slopes @ design / len(design)
        variance = (
            self.dispersion * slopes.mean() / n_rows
            + expected.var() * (1 / len(expected) - 1 / n_rows)
            + gradient @ self.covariance @ gradient
            + (MISFIT * (value - self.reference)) ** 2
            + self.unexplained
        )
        margin = DEVIATIONS * float(np.sqrt(variance))
        chance = float(np.sqrt(self.foreseen[0] / len(expected) + self.foreseen[1]))
        return Estimate(value, max(0.0, value - margin), min(most, value + margin), chance)


def fit_uncertainty(
    design: Floats,
    expected: Floats,
    slopes: Floats,
    outcomes: Floats,
    stretches: Ints | None,
    dispersion: float = 1.0,
) -> Uncertainty:
    """From the reference's `design` (n, terms), whose coefficients have a prior variance of 1."""
    information = (design.T * slopes) @ design / dispersion + np.eye(design.shape[1])
    return Uncertainty(
        float(outcomes.mean()),
        np.linalg.inv(information),
        dispersion,
        between_stretches(outcomes - expected, stretches),
        (float(expected.var()), between_stretches(expected, stretches)),
    )


def between_stretches(values: Floats, stretches: Ints | None) -> float:
    """How much a new stretch's mean of `values` (n,) will vary, beyond what its rows alone would give.

    This is the variance component of a one-way analysis of variance. It is 0 for independent rows.
    """
    if stretches is None:
        return 0.0
    _, _, codes, sizes = np.unique_all(stretches)
    if not _FEWEST_STRETCHES <= (count := len(sizes)) < len(values):
        return 0.0
    means = np.bincount(codes, values) / sizes
    within = np.sum((values - means[codes]) ** 2) / (len(values) - count)
    between = sizes @ (means - values.mean()) ** 2 / (count - 1)
    usual_size = (len(values) - sizes @ sizes / len(values)) / (count - 1)
    return max(0.0, float((between - within) / usual_size)) * (1 + 1 / count)
