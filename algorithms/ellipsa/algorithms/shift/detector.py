"""The shift test as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from ellipsa.algorithms.common.threads import one_blas_thread
from ellipsa.algorithms.shift.row_model.model import NEW_CLASS

from .compare import compare_batch
from .reference import fit_reference
from .result import ShiftResult


class ShiftDetector(BaseEstimator):
    """Tell whether a batch comes from the same source as a reference, and how it differs.

    A clean batch is flagged with a chance of at most `alpha`, at any size and with tied or discrete
    columns. Columns need no scaling, and NaN is a blank.

    Parameters
    ----------
    alpha : float, default=0.05
        The significance level.
    random_state : int, RandomState or None, default=0
        Seeds the sampling and the permutations.

    Attributes
    ----------
    classes_ : ndarray
        The reference's classes. Empty without labels.

    References
    ----------
    Besag and Clifford, "Sequential Monte Carlo p-values", Biometrika, 1991.
    Simes, "An improved Bonferroni procedure for multiple tests of significance", Biometrika, 1986.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(600, 4))
    >>> result = ShiftDetector().fit(X[:500]).test(X[500:] + [0, 0, 1, 0])
    >>> result.shifted, result.columns
    (True, [2])
    """

    def __init__(self, alpha: float = 0.05, random_state: int | np.random.RandomState | None = 0) -> None:
        self.alpha = alpha
        self.random_state = random_state

    @one_blas_thread()
    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Prepare a reference (n, d). Labels (n,) let the test watch the class mix and the accuracy."""
        if not 0 < self.alpha < 1:
            raise ValueError(f"alpha must lie between 0 and 1, got {self.alpha!r}.")
        rows = validate_data(
            self, X, dtype=[np.float64, np.float32], ensure_all_finite="allow-nan", ensure_min_samples=4
        )
        self.classes_, class_ids = np.empty(0), None
        if y is not None:
            check_consistent_length(rows, y)
            self.classes_, class_ids = np.unique(column_or_1d(y), return_inverse=True)
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        self.reference_ = fit_reference(rows, class_ids, seed=seed)
        return self

    @one_blas_thread()
    def test(self, batch: ArrayLike, y: ArrayLike | None = None) -> ShiftResult:
        """Test a batch. Batches do not affect each other.

        Parameters
        ----------
        batch : array-like of shape (m, d)
        y : array-like of shape (m,), optional
            Its labels.

        Returns
        -------
        ShiftResult
        """
        check_is_fitted(self)
        rows = validate_data(
            self, batch, reset=False, dtype=[np.float64, np.float32], ensure_all_finite="allow-nan"
        )
        class_ids = None
        if y is not None and len(self.classes_):
            check_consistent_length(rows, y)
            known = {name: number for number, name in enumerate(self.classes_.tolist())}
            names, which = np.unique(column_or_1d(y), return_inverse=True)
            class_ids = np.array([known.get(name, NEW_CLASS) for name in names.tolist()])[which]
        return compare_batch(self.reference_, rows, class_ids, self.alpha)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
