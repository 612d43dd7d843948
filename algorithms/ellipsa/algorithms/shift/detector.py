"""The shift test as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from ellipsa.algorithms.common.arrays import Floats
from ellipsa.algorithms.common.threads import one_blas_thread
from ellipsa.algorithms.shift.row_model.model import NEW_CLASS

from .compare import compare_batch
from .reference import fit_reference
from .result import ShiftResult

_NUMBERS: dict[str, Any] = {"dtype": [np.float64, np.float32], "ensure_all_finite": "allow-nan"}


class ShiftDetector(BaseEstimator):
    """Tell whether a batch comes from the same source as a reference, and how it differs.

    A clean batch is flagged with a chance of at most `alpha`, at any size and with tied or discrete
    columns. Columns need no scaling, and NaN is a blank.

    If the reference's rows depend on their neighbours, as in a time series, a batch is shifted only if it
    differs more than the reference's own stretches do. The chance of a false alarm is then about `alpha`.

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
    dependent_ : bool
        Whether the reference was found to be a series.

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
    def fit(self, X: ArrayLike, y: ArrayLike | None = None, time: ArrayLike | None = None) -> Self:
        """Prepare a reference.

        Parameters
        ----------
        X : array-like of shape (n, d)
            In the order in which the rows arose, if there is one and no time gives it. A data frame's
            datetime columns are tried as the time, and are not compared.
        y : array-like of shape (n,), optional
            Labels, which let the test watch the class mix and the accuracy.
        time : array-like of shape (n,), optional
            Dates or numbers that put the rows in order.
        """
        if not 0 < self.alpha < 1:
            raise ValueError(f"alpha must lie between 0 and 1, got {self.alpha!r}.")
        X, times = _without_times(X, time)
        rows = validate_data(self, X, ensure_min_samples=4, **_NUMBERS)
        check_consistent_length(rows, y, *times)
        self.classes_, class_ids = np.empty(0), None
        if y is not None:
            self.classes_, class_ids = np.unique(column_or_1d(y), return_inverse=True)
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        names = list(getattr(self, "feature_names_in_", ()))
        categorical = np.zeros(rows.shape[1], bool)
        self.reference_ = fit_reference(rows.copy(), class_ids, categorical, seed, times=times, names=names)
        self.dependent_ = self.reference_.series is not None
        return self

    @one_blas_thread()
    def test(
        self, batch: ArrayLike, y: ArrayLike | None = None, time: ArrayLike | None = None
    ) -> ShiftResult:
        """Test a batch. Batches do not affect each other.

        Parameters
        ----------
        batch : array-like of shape (m, d)
        y, time : array-like of shape (m,), optional
            As in `fit`.

        Returns
        -------
        ShiftResult
        """
        check_is_fitted(self)
        batch, times = _without_times(batch, time)
        rows = validate_data(self, batch, reset=False, **_NUMBERS)
        check_consistent_length(rows, y, *times)
        class_ids = None
        if y is not None and len(self.classes_):
            known = {name: number for number, name in enumerate(self.classes_.tolist())}
            names, which = np.unique(column_or_1d(y), return_inverse=True)
            class_ids = np.array([known.get(name, NEW_CLASS) for name in names.tolist()])[which]
        clock = self.reference_.series.clock if self.reference_.series else None
        order = times[clock] if clock is not None and clock < len(times) else None
        return compare_batch(self.reference_, rows, class_ids, self.alpha, times=order)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _without_times(X: Any, time: ArrayLike | None) -> tuple[Any, list[Floats]]:
    """`X` with a data frame's datetime columns set to 0, and as numbers `time` or else those columns."""
    dated = list(X.select_dtypes(["datetime", "datetimetz"])) if hasattr(X, "select_dtypes") else []
    times = [X[name] for name in dated] if time is None else [time]
    if dated:
        X = X.copy(deep=False)
        X[dated] = 0
    return X, list(map(_as_numbers, times))


def _as_numbers(time: ArrayLike) -> Floats:
    values = np.asarray(getattr(time, "values", time))
    if values.dtype.kind in "iuf":
        return values.astype(np.float64)
    return (values.astype("datetime64[us]") - np.datetime64(0, "s")) / np.timedelta64(1, "s")
