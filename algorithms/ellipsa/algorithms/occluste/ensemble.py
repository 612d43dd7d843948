"""One class's ensemble: a weighted one-class SVM for each competence area, and their mean support.

A member with kernel sum f(x) and offset rho puts its boundary at f = rho. The kernel falls by a factor
of e for each width travelled, so d = log(rho / f) is the signed distance from x to that boundary, in
widths. The member's support is exp(-d / c2) / c1.

Here c2 is one width, and c1 normalises the support so that its mass is in proportion to the area's share
of the rows. The offset then cancels, and the mean over all members is a single kernel sum, which costs no
more to evaluate than one member does.
"""

from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Floats
from ellipsa.algorithms.common.distances import city_block, falloff

from .constants import OCCLUSTE
from .svm import one_class_svm


@dataclass(frozen=True, eq=False)
class Ensemble:
    """The members' support vectors (m, p), with their weights (m,) in the mean support."""

    vectors: Floats
    weights: Floats

    def log_support(self, Z: Floats) -> Floats:
        """The logarithm (n,) of the mean support. It keeps falling however far a row lies."""
        distances = city_block(Z, self.vectors)
        nearest = distances.min(axis=1, keepdims=True)
        sums = np.vecdot(falloff(np.subtract(distances, nearest, out=distances)), self.weights)
        return np.log(sums, dtype=np.float64) - nearest[:, 0]


def fit_ensemble(Z: Floats, memberships: Floats) -> Ensemble:
    """Fit one member to each column of `memberships` (n, c), on the rows Z (n, p) in their metric."""
    gram = falloff(city_block(Z, Z))
    weights = np.zeros(len(Z))
    for membership in memberships.T[memberships.any(axis=0)]:
        rows = np.flatnonzero(membership >= OCCLUSTE.min_membership * membership.max())
        own_gram = gram if len(rows) == len(Z) else gram[rows].take(rows, axis=1)
        coefficients, _ = one_class_svm(own_gram, membership[rows], OCCLUSTE.nu)
        weights[rows] += coefficients * membership.mean()
    kept = weights > 0
    return Ensemble(Z[kept], weights[kept].astype(np.float32))
