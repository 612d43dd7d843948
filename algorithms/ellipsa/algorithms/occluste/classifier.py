"""OCClustE for several classes."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ellipsa.algorithms.common.arrays import Floats

from .estimator import BaseOCClustE
from .sweep import AUTO, MAX_CLUSTERS


class OCClustEClassifier(ClassifierMixin, BaseOCClustE):
    """One OCClustE ensemble for each class, combined by error-correcting output codes.

    Parameters
    ----------
    n_clusters, index, max_clusters, n_jobs, random_state
        As for `OCClustE`. They hold for each class.

    Attributes
    ----------
    classes_ : (k,)
    n_clusters_ : (k,)
    cluster_centers_ : list of k arrays (n_clusters_[i], d)
    n_rows_used_ : int
        Fewer than were given when large classes were sampled.

    References
    ----------
    Krawczyk and Cyganek, "Selecting locally specialised classifiers for one-class classification ensembles".

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 2))
    >>> y = np.where(X[:, 0] > 0, "right", "left")
    >>> OCClustEClassifier().fit(X, y).predict([[2, 0]]).tolist()
    ['right']
    """

    def __init__(
        self,
        n_clusters: int | str = AUTO,
        index: str = AUTO,
        *,
        max_clusters: int = MAX_CLUSTERS,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.index = index
        self.max_clusters = max_clusters
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn the rows X (n, d) with their labels y (n,)."""
        rows, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, class_ids = np.unique(labels, return_inverse=True)
        _, clusterings = self._fit(rows, class_ids)
        self.cluster_centers_ = [clustering.centers for clustering in clusterings]
        self.n_clusters_ = np.array([len(centers) for centers in self.cluster_centers_])
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The chance (n, k) of each of `classes_`."""
        check_is_fitted(self)
        return self._apply(self.model_.predict_proba, X)

    def predict(self, X: ArrayLike) -> NDArray[np.generic]:
        """The most likely class (n,)."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
