"""Noticing that a model's outputs have come loose from the columns, so that they vouch for nothing."""

from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints

from .accuracy import chance_of
from .uncertainty import DEVIATIONS, MISFIT, Estimate

_LEAST_GAP = 0.05
_GAP_DEVIATIONS = 4.0


@dataclass(frozen=True, eq=False)
class Agreement:
    """How the predictions stood, on the reference, to the chances of a second model of the columns alone."""

    accuracy: float
    support: float
    """The mean chance that the second model gave the predicted class."""
    mixes: tuple[Floats, Floats]
    """The classes' shares, by the predictions and by the second model."""
    n_rows: int

    def checked(self, estimate: Estimate, predicted: Ints, chances: Floats) -> Estimate:
        """`estimate`, or the second model's own if it no longer supports the batch's predictions."""
        support = chance_of(predicted, chances)
        value = float(support.mean())
        gap = (estimate.value - self.accuracy) - (value - self.support)
        moved = [
            np.abs(now - then).sum() / 2
            for now, then in zip(_mixes(predicted, chances), self.mixes, strict=True)
        ]
        # If the second model has moved the more, it is the columns that are at fault.
        if gap < max(_LEAST_GAP, _GAP_DEVIATIONS * support.std() / np.sqrt(len(support))) or (
            moved[1] > moved[0] + _LEAST_GAP
        ):
            return estimate
        noise = float(np.mean(support * (1 - support))) * (1 / len(support) + 1 / self.n_rows)
        margin = DEVIATIONS * float(np.sqrt(noise + (MISFIT * gap) ** 2))
        # The model may still know whatever it knew beyond the columns.
        high = value + margin + max(0.0, self.accuracy - self.support)
        return Estimate(value, max(0.0, value - margin), min(1.0, high), estimate.chance)


def fit_agreement(predicted: Ints, chances: Floats, y: Ints) -> Agreement:
    """From the reference's predictions (n,), the second model's held-out chances (n, k) and labels (n,)."""
    support = float(chance_of(predicted, chances).mean())
    return Agreement(float(np.mean(predicted == y)), support, _mixes(predicted, chances), len(y))


def _mixes(predicted: Ints, chances: Floats) -> tuple[Floats, Floats]:
    counts = np.bincount(predicted[predicted >= 0], minlength=chances.shape[1])
    return counts / len(predicted), chances.mean(axis=0, dtype=float)
