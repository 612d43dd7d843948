"""A regression's mean absolute error on rows without a target."""

from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints, sample_rows

from .basis import ColumnTerms, fit_basis
from .uncertainty import Estimate, Uncertainty, fit_uncertainty

_MOST_ROWS = 20_000
_WIDE_PRIOR = 10.0
_TINY = 1e-9


@dataclass(frozen=True, eq=False)
class ErrorEstimator:
    basis: ColumnTerms
    weights: Floats
    unit: float
    """The reference's mean error, which the rest is in."""
    uncertainty: Uncertainty

    def estimate(self, X: Floats, predicted: Floats) -> Estimate:
        """For rows X (m, d) and their predicted numbers (m,)."""
        rows = sample_rows(len(X), _MOST_ROWS)
        design = _design(self.basis, np.column_stack([X[rows], predicted[rows]]))
        expected = np.exp(design @ self.weights)
        found = self.uncertainty.estimate(design, expected, expected, len(X), most=np.inf)
        return Estimate(*(self.unit * part for part in (found.value, found.low, found.high, found.chance)))


def fit_error(
    X: Floats, predicted: Floats, errors: Floats, categorical: Bools, stretches: Ints | None = None
) -> ErrorEstimator:
    """Fit held-out absolute `errors` (n,) on the columns and the prediction, as ridge quasi-Poisson.

    The other arguments are as for `fit_accuracy`.
    """
    from sklearn.linear_model import PoissonRegressor

    rows = sample_rows(len(X), _MOST_ROWS)
    columns, unit = np.column_stack([X[rows], predicted[rows]]), float(errors.mean())
    outcomes = errors[rows] / (unit or 1) + _TINY
    basis = fit_basis(columns, np.append(categorical, False))
    design = _design(basis, columns)
    penalty = max(float(outcomes.var()), 1.0) / len(rows)
    fit = PoissonRegressor(alpha=penalty, fit_intercept=False, solver="newton-cholesky").fit(design, outcomes)
    expected = np.exp(design @ fit.coef_)
    dispersion = float(np.sum((outcomes - expected) ** 2) / expected.sum()) + _TINY
    sampled = None if stretches is None else stretches[rows]
    uncertainty = fit_uncertainty(design, expected, expected, outcomes, sampled, dispersion)
    return ErrorEstimator(basis, fit.coef_, unit, uncertainty)


def _design(basis: ColumnTerms, columns: Floats) -> Floats:
    return np.column_stack([np.full(len(columns), _WIDE_PRIOR), basis.terms(columns)])
