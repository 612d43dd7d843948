"""Trust: the chance that a prediction is right, as measured on held-out rows."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit, logit, softmax

from ellipsa.algorithms.common.arrays import Floats, Ints

from .constants import SEPC
from .evidence import Evidence, Weighing

_AS_IT_IS = np.array([0.0, 1.0, 0.0, 0.0])  # the coefficients that leave the posterior unchanged
_NEWTON_STEPS = 25
_LONGEST_STEP = 0.5
_SETTLED = 1e-4
_SUREST = 1e-3


@dataclass(frozen=True, eq=False)
class TrustCalibration:
    """A logistic regression of being right on the posterior and on the deciding ellipsoid's counts."""

    coefficients: Floats = field(default_factory=_AS_IT_IS.copy)
    novelty_limit: float = np.inf
    """The squared Mahalanobis distance up to which held-out rows vouch for it."""

    def trust(self, evidence: Evidence, weighing: Weighing, label: Ints) -> Floats:
        """(n,) from 0 to 1. Far from all training rows it falls to the class's share of them."""
        calibrated = expit(self.coefficients @ _features(evidence, weighing, label))
        guess = np.minimum(np.exp(evidence.log_priors[label, np.arange(len(label))]), calibrated)
        return guess + (calibrated - guess) / np.maximum(
            evidence.least_squared_distance / self.novelty_limit, 1
        )


def calibrate(evidence: Evidence, weighing: Weighing, y: Ints) -> TrustCalibration:
    """Fit to held-out rows of true classes y, by damped Newton steps.

    minimise  log loss of being right + trust_ridge |coefficients - those of the plain posterior|^2 / 2
    """
    label = weighing.decide(evidence)
    features = _features(evidence, weighing, label)
    coefficients = _AS_IT_IS.copy()
    for _ in range(_NEWTON_STEPS):
        chance = expit(coefficients @ features)
        slope = features @ ((label == y) - chance) - SEPC.trust_ridge * (coefficients - _AS_IT_IS)
        curvature = (features * chance * (1 - chance)) @ features.T + SEPC.trust_ridge * np.eye(len(features))
        step = np.linalg.solve(curvature, slope)
        coefficients += step / max(np.abs(step).max() / _LONGEST_STEP, 1)
        if np.abs(step).max() < _SETTLED:
            break
    usual = float(np.quantile(evidence.least_squared_distance, SEPC.novelty_quantile))
    return TrustCalibration(coefficients, SEPC.novelty_margin * max(usual, 1.0))


def _features(evidence: Evidence, weighing: Weighing, label: Ints) -> Floats:
    """(4, n): 1, the posterior's log odds, whether the class alone holds the row, and its purity then."""
    rows = np.arange(len(label))
    posterior = softmax(weighing.scores(evidence), axis=0)[label, rows]
    alone = evidence.enclosed.sum(axis=0) == 1
    log_odds = logit(np.clip(posterior, _SUREST, 1 - _SUREST))
    return np.array([np.ones(len(label)), log_odds, alone, alone * evidence.purity[label, rows]])
