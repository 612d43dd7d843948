"""SEP-C as a scikit-learn classifier."""

from dataclasses import replace
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ellipsa.algorithms.common.arrays import Floats
from ellipsa.algorithms.common.hashing import canonical_order
from ellipsa.algorithms.common.threads import one_blas_thread

from .model import Predictions, fit_model
from .partitioning import partition_rows


class SEPClassifier(ClassifierMixin, BaseEstimator):
    """The sequential ellipsoidal partitioning classifier.

    Each class is covered by ellipsoids that hold few rows of other classes. A row inside ellipsoids
    of only one class takes that class. Otherwise the density of the partitions decides.

    Parameters
    ----------
    max_impurities : int or "auto"
        The most foreign training rows in one ellipsoid. "auto" grows with the table and its overlap.
    solver : "fast" or "reference"
        "reference" solves the same two convex programs with cvxpy, far more slowly.
    random_state : int, RandomState or None
        Chooses the held-out rows that tune the density and the trust. The partition is not random.
    n_jobs : int or None
        Threads for partitioning and predicting a large table. The result does not depend on it.

    Attributes
    ----------
    classes_ : array (k,)
    max_impurities_ : int
    partitions_ : list of Partition
        Largest first, each with `label`, `rows`, `impurities`, `foreign_rows` and `ellipsoid`.

    References
    ----------
    Niranjan and Rao, "Handling shift and irregularities in data through sequential ellipsoidal partitioning".

    Examples
    --------
    >>> model = SEPClassifier().fit([[0], [1], [2], [7], [8], [9]], ["a", "a", "a", "b", "b", "b"])
    >>> model.explain([[8.5]])
    ['Inside the ellipsoid of partition 2 (“b”).']
    """

    def __init__(
        self,
        max_impurities: int | Literal["auto"] = "auto",
        solver: Literal["fast", "reference"] = "fast",
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.max_impurities = max_impurities
        self.solver = solver
        self.random_state = random_state
        self.n_jobs = n_jobs

    @one_blas_thread()
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Partition rows X (n, d) of classes y (n,)."""
        allowed = self._allowance()
        rows, labels = validate_data(self, X, y, dtype=np.float64, order="C")
        check_classification_targets(labels)
        self.classes_, ids = np.unique(labels, return_inverse=True)
        order = canonical_order(rows, ids)
        rows, ids = rows[order], ids[order]
        partitioning = partition_rows(rows, ids, allowed, self.solver, n_jobs=self.n_jobs or 1)
        seed = check_random_state(self.random_state).randint(np.iinfo(np.int32).max)
        self.model_ = fit_model(rows, ids, partitioning, seed)
        self.max_impurities_ = partitioning.max_impurities
        names = self.classes_.tolist()
        self.partitions_ = [
            replace(
                p,
                label=names[p.label],
                rows=np.sort(order[p.rows]),
                foreign_rows=np.sort(order[p.foreign_rows]),
            )
            for p in partitioning.partitions
        ]
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """(n,) classes."""
        label = self.predictions(X).label
        return self.classes_[label]

    def predict_proba(self, X: ArrayLike) -> Floats:
        """(n, k) probabilities in the order of `classes_`, largest at the predicted class."""
        return self.predictions(X).proba

    def trust(self, X: ArrayLike) -> Floats:
        """(n,) the chance that each prediction is right, calibrated on held-out rows."""
        return self.predictions(X).trust

    def explain(self, X: ArrayLike) -> list[str]:
        """One sentence for each row. "Partition 1" is `partitions_[0]`."""
        found, names = self.predictions(X), [str(name) for name in self.classes_]
        return [found.reason(row, names) for row in range(len(found.label))]

    @one_blas_thread()
    def predictions(self, X: ArrayLike) -> Predictions:
        """All that is known of rows X (n, d), in one pass. Its labels index `classes_`."""
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=np.float64, reset=False)
        return self.model_.predict(rows, n_jobs=self.n_jobs)

    def _allowance(self) -> int | None:
        wanted: object = self.max_impurities
        if isinstance(wanted, str) and wanted == "auto":
            return None
        if not isinstance(wanted, Integral):
            raise ValueError(f'max_impurities must be "auto" or a whole number, got {wanted!r}.')
        return int(wanted)
