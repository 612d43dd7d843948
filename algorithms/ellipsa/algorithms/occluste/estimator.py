"""What the one-class and the many-class estimator share."""

from collections.abc import Callable
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import validate_data

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.hashing import canonical_order
from ellipsa.algorithms.common.progress import silent
from ellipsa.algorithms.common.threads import chunks, in_parallel, one_blas_thread

from .model import CHUNK_ROWS, MembershipModel, fit_model
from .shapes import Areas
from .sweep import AUTO, Sweep, index_name, sweep_classes

LARGEST_VALUE = 1e100


class BaseOCClustE(BaseEstimator):
    n_clusters: int | str
    index: str
    max_clusters: int
    n_jobs: int | None
    random_state: int | np.random.RandomState | None
    model_: MembershipModel

    @one_blas_thread()
    def _fit(self, X: Floats, y: Ints) -> tuple[list[Sweep], list[Areas]]:
        """Set `model_` and `n_rows_used_`, and give each class's sweep and chosen clustering."""
        index = index_name(self.index)
        if isinstance(self.n_clusters, str) and self.n_clusters != AUTO:
            raise ValueError(f"n_clusters must be 'auto' or a positive integer; got {self.n_clusters!r}.")
        fixed = (
            None
            if self.n_clusters == AUTO
            else check_scalar(self.n_clusters, "n_clusters", Integral, min_val=1)
        )
        check_scalar(self.max_clusters, "max_clusters", Integral, min_val=1)
        seed, order = self._seed(), canonical_order(X, y)
        X, y = X[order], y[order]
        sweeps = sweep_classes(_squarable(X), y, 1 if fixed else self.max_clusters, seed, n_jobs=self.n_jobs)
        clusterings = [sweep.clustering(fixed, index) for sweep in sweeps]
        self.model_ = fit_model(X, y, clusterings, seed, n_jobs=self.n_jobs)
        self.n_rows_used_ = len(self.model_.X)
        return sweeps, clusterings

    def _seed(self) -> int:
        """An integer stands as it is, so that the app and the estimators agree."""
        random = check_random_state(self.random_state)
        return int(
            self.random_state if isinstance(self.random_state, Integral) else random.randint(2**31 - 1)
        )

    @one_blas_thread()
    def _apply(self, score: Callable[[Floats], Floats], X: ArrayLike) -> Floats:
        rows = _squarable(validate_data(self, X, dtype=np.float64, reset=False))
        runs = chunks(len(rows), CHUNK_ROWS)
        return np.concatenate(in_parallel(lambda run, _: score(rows[run]), runs, silent, self.n_jobs))


def _squarable(X: Floats) -> Floats:
    if max(X.max(), -X.min()) > LARGEST_VALUE:
        raise ValueError(
            f"X holds values beyond {LARGEST_VALUE:g}, whose distances overflow. Scale it first."
        )
    return X
