"""A classifier's accuracy on rows without labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints, sample_rows
from ellipsa.algorithms.common.progress import Progress, silent

from .basis import ColumnTerms, fit_basis
from .uncertainty import Estimate, Uncertainty, fit_uncertainty

MOST_ROWS = 80_000
_MOST_CELLS, _MOST_MARGINS = 1_500_000, 300_000
"""Rows times columns, and rows times classes."""
_MOST_STEPS = 60
_LEAST_CHANCE = 1e-3
_WIDE_PRIOR = 3.0
_PRIOR_SCALE = 0.6


@dataclass(frozen=True, eq=False)
class Scored:
    """Rows, and what models said of them."""

    X: Floats
    """(n, d) with NaN for a blank, and codes for categories."""
    predicted: Ints
    """(n,) the classes whose accuracy is wanted. A negative one is no class, and always wrong."""
    chances: Sequence[Floats] = ()
    """Each (n, k): that model's own, and any other model's. On the reference they must be held out."""

    def take(self, rows: Ints) -> Scored:
        return Scored(self.X[rows], self.predicted[rows], [chances[rows] for chances in self.chances])

    def sample(self, n_classes: int) -> Ints:
        return sample_rows(
            len(self.X), min(MOST_ROWS, _MOST_CELLS // (1 + self.X.shape[1]), _MOST_MARGINS // n_classes)
        )

    def answers(self, n_classes: int) -> Bools:
        """(n, k) which class is predicted."""
        return self.predicted[:, None] == np.arange(n_classes)

    def evidence(self, n_classes: int) -> Floats:
        """(n, k, clues) what speaks for each class."""
        clues = [_WIDE_PRIOR * self.answers(n_classes)]
        for chances in self.chances:
            known = np.nan_to_num(chances.astype(float), nan=1 / n_classes)
            clues += [np.log(known + _LEAST_CHANCE), known]
        return np.stack(clues, axis=-1)


@dataclass(frozen=True, eq=False)
class _LabelModel:
    basis: ColumnTerms
    slopes: Floats
    """(clues,) shared by the classes."""
    weights: Floats
    """(1 + terms, k + 1) for each class, and last for whichever is predicted."""

    @property
    def n_classes(self) -> int:
        return int(self.weights.shape[1] - 1)

    def outlook(self, rows: Scored) -> tuple[Floats, Floats, Floats]:
        """What `Uncertainty` takes: a design, the chance that each prediction is right, and its variance."""
        from scipy.special import softmax

        terms = _terms(self.basis, rows.X)
        margins = rows.evidence(self.n_classes) @ self.slopes
        chances = softmax(margins + _by_terms(terms @ self.weights, rows.answers(self.n_classes)), axis=1)
        right = chance_of(rows.predicted, chances)
        odds = np.log((right + _LEAST_CHANCE) / (1 - right + _LEAST_CHANCE))
        return np.column_stack([terms, odds]), right, right * (1 - right)


@dataclass(frozen=True, eq=False)
class AccuracyEstimator:
    labels: _LabelModel
    uncertainty: Uncertainty

    def estimate(self, batch: Scored) -> Estimate:
        """The accuracy that the batch's labels would give, if they arise as the reference's do."""
        some = batch.take(batch.sample(self.labels.n_classes))
        return self.uncertainty.estimate(*self.labels.outlook(some), len(batch.X), most=1.0)


def fit_accuracy(
    reference: Scored,
    y: Ints,
    n_classes: int,
    categorical: Bools,
    stretches: Ints | None = None,
    progress: Progress = silent,
) -> AccuracyEstimator:
    """Learn when a classifier is right, to estimate its accuracy under covariate shift.

    The label is fitted again, on the models' outputs and on the columns, by a conditional logit. It minimises

        -sum_i log softmax_c(evidence_ic . a + terms_i . (W_c + v [c is predicted]))[y_i]

    plus a ridge on a. W says where a class is common, and v where the model is reliable. They have a Cauchy
    prior, since most columns add nothing to a model's own output, and a few add much.

    A batch's estimate is the mean chance of its predicted classes. Calibrating the model's own chances alone
    would be right on average, but not in the part of the columns' range that a batch has moved to.

    Parameters
    ----------
    reference : Scored
        Labelled rows that the models were not trained on.
    y : (n,) ints
        Their classes, below `n_classes`.
    categorical : (d,) bools
        The columns that hold codes.
    stretches : (n,) ints
        For rows in time order, the stretch of each. The range then allows for how stretches differ.

    Returns
    -------
    AccuracyEstimator

    Notes
    -----
    No estimate without labels can see a change in how the labels depend on the columns.

    References
    ----------
    Białek and others, "Estimating model performance under covariate shift without labels", sets the problem.

    Examples
    --------
    A model that always answers 1 is right where the column is high.

    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(2000, 1))
    >>> y = (X[:, 0] + rng.normal(size=2000) > 0).astype(int)
    >>> estimator = fit_accuracy(Scored(X, np.ones(2000, int)), y, 2, np.array([False]))
    >>> round(estimator.estimate(Scored(X + 1, np.ones(2000, int))).value, 1)
    0.7
    """
    rows = reference.sample(n_classes)
    some = reference.take(rows)
    basis = fit_basis(some.X, categorical)
    labels = _LabelModel(basis, *_fit_logit(some, n_classes, _terms(basis, some.X), y[rows], progress))
    right = (some.predicted == y[rows]).astype(float)
    sampled = None if stretches is None else stretches[rows]
    return AccuracyEstimator(labels, fit_uncertainty(*labels.outlook(some), right, sampled))


def chance_of(predicted: Ints, chances: Floats) -> Floats:
    """(n,) of each row's predicted class."""
    return np.where(predicted >= 0, chances[np.arange(len(predicted)), predicted.clip(0)], 0).astype(float)


def _terms(basis: ColumnTerms, X: Floats) -> Floats:
    return np.vstack([np.full(len(X), _WIDE_PRIOR), basis.terms(X).T]).T


def _by_terms(sums: Floats, answers: Bools) -> Floats:
    return sums[:, :-1] + sums[:, -1:] * answers


def _fit_logit(
    rows: Scored, n_classes: int, terms: Floats, y: Ints, progress: Progress
) -> tuple[Floats, Floats]:
    from scipy.optimize import minimize

    evidence, answers = rows.evidence(n_classes), np.asfortranarray(rows.answers(n_classes))
    n_rows, _, n_clues = evidence.shape
    clues = (evidence - evidence.mean(axis=1, keepdims=True)).reshape(-1, n_clues)
    # In these units the loss curves about equally in all directions, so that few steps are needed.
    clue_units, term_units = (
        np.linalg.inv(np.linalg.cholesky(0.25 * part.T @ part / n_classes + np.eye(part.shape[1]))).T
        for part in (clues, terms)
    )
    truth, calls = (np.arange(n_rows), y), 0

    def unpacked(parameters: Floats) -> tuple[Floats, Floats]:
        return clue_units @ parameters[:n_clues], term_units @ parameters[n_clues:].reshape(-1, n_classes + 1)

    def loss(parameters: Floats) -> tuple[float, Floats]:
        nonlocal calls
        calls += 1
        progress(min(1.0, calls / _MOST_STEPS))
        slopes, weights = unpacked(parameters)
        margins = (clues @ slopes).reshape(n_rows, n_classes) + _by_terms(terms @ weights, answers)
        margins = np.asfortranarray(margins)  # numpy is slow to reduce over a short last axis.
        margins -= margins.max(axis=1, keepdims=True)
        excess = np.exp(margins)
        totals = excess.sum(axis=1)
        penalty = slopes @ slopes / 2 + np.log1p((weights / _PRIOR_SCALE) ** 2).sum()
        value = np.sum(np.log(totals) - margins[truth]) + penalty
        excess /= totals[:, None]
        excess[truth] -= 1
        shrinking = 2 * weights / (_PRIOR_SCALE**2 + weights**2)
        pulls = np.column_stack([excess, np.sum(excess * answers, axis=1)])
        gradient = (
            (excess.ravel() @ clues + slopes) @ clue_units,
            term_units.T @ (terms.T @ pulls + shrinking),
        )
        return value, np.append(*gradient)

    start = np.zeros(n_clues + terms.shape[1] * (n_classes + 1))
    options = {"maxiter": _MOST_STEPS, "ftol": 1e-7}
    return unpacked(minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x)
