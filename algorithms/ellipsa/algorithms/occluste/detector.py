"""OCClustE for one class."""

from numbers import Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OutlierMixin
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from ellipsa.algorithms.common.arrays import Floats, Ints

from .estimator import BaseOCClustE
from .model import ACCEPTANCE_RATE
from .sweep import AUTO, MAX_CLUSTERS

DISTINCT_SHARE = 0.9


class OCClustE(OutlierMixin, BaseOCClustE):
    """One-class clustering-based ensemble: a weighted one-class SVM for each fuzzy competence area.

    Parameters
    ----------
    n_clusters : "auto" or int
        The number of competence areas. With "auto", `index` chooses it.
    index : "auto", "PC", "PE", "MPC", "I", "CVM", "FS", "FHV", "APD", "XBI" or "AIC"
        The cluster validity index.
    max_clusters : int
        The most areas that are tried.
    acceptance_rate : float between 0 and 1, default 0.9
        The share of new rows of the class that `predict` accepts. It is calibrated on held-out rows.
    n_jobs : int or None
        Threads. The result does not depend on it.
    random_state : int, RandomState or None
        Chooses the sampled rows, the first centres and the folds.

    Attributes
    ----------
    n_clusters_ : int
    cluster_centers_ : (n_clusters_, d)
    sweep_ : Sweep
        Its `counts`, `index_values` and `choice(index)` show what every index would choose.
    offset_ : float
        The lowest score that is accepted.
    n_rows_used_ : int
        Fewer than were given when a large class was sampled.

    References
    ----------
    Krawczyk and Cyganek, "Selecting locally specialised classifiers for one-class classification ensembles".

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 2))
    >>> OCClustE().fit(X).predict([[0, 0], [9, 9]]).tolist()
    [1, -1]
    """

    def __init__(
        self,
        n_clusters: int | str = AUTO,
        index: str = AUTO,
        *,
        max_clusters: int = MAX_CLUSTERS,
        acceptance_rate: float = ACCEPTANCE_RATE,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.index = index
        self.max_clusters = max_clusters
        self.acceptance_rate = acceptance_rate
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learn the class of the rows X (n, d). `y` is ignored."""
        check_scalar(
            self.acceptance_rate, "acceptance_rate", Real, min_val=0, max_val=1, include_boundaries="neither"
        )
        rows = validate_data(self, X, dtype=np.float64)
        (self.sweep_,), (self.clustering_,) = self._fit(rows, np.zeros(len(rows), dtype=int))
        self.cluster_centers_ = self.clustering_.centers
        self.n_clusters_ = len(self.cluster_centers_)
        self.offset_ = float(self.model_.thresholds(self.acceptance_rate)[0])
        self._rows_repeat = len(np.unique(self.model_.X, axis=0)) < DISTINCT_SHARE * self.n_rows_used_
        return self

    def score_samples(self, X: ArrayLike) -> Floats:
        """The logarithm (n,) of the members' mean support. Lower is more unusual.

        A training row is scored by members fitted without it, so `fit_predict` finds the outliers in X.
        That is left undone if rows often repeat: an equal row is then just as likely a new one.
        """
        check_is_fitted(self)
        scorer = self.model_.ensembles if self._rows_repeat else self.model_
        return self._apply(scorer.log_supports, X)[:, 0]

    def decision_function(self, X: ArrayLike) -> Floats:
        """(n,), negative for outliers."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: ArrayLike) -> Ints:
        """(n,): +1 for the rows that are accepted, -1 for outliers."""
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def memberships(self, X: ArrayLike) -> Floats:
        """How each row is shared among the competence areas: (n, n_clusters_), each row summing to 1."""
        check_is_fitted(self)
        return self._apply(self.clustering_.memberships, X)
