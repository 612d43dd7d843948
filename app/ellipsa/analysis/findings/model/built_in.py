"""Ellipsa's own model of the label: cross-validated boosting on the file's columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints
from ellipsa.algorithms.common.progress import Progress, silent
from ellipsa.algorithms.validation.boosting import BINS
from ellipsa.algorithms.validation.cross_fitting import CrossFit, cross_fit
from ellipsa.data.batch import Batch
from ellipsa.data.dataset import Dataset
from ellipsa.data.rows.fingerprints import fingerprints
from ellipsa.data.table import Column

from .scores import Scores

_FEWEST_OF_A_CATEGORY = 2


@dataclass(frozen=True, eq=False)
class BuiltInModel:
    dataset: Dataset
    fit: CrossFit

    @cached_property
    def scores(self) -> Scores:
        """Held out, for every row of the reference."""
        return self._scores(self.fit.held_out)

    def predict(self, features: Sequence[Column], rows: Ints, progress: Progress = silent) -> Scores:
        """For the features of the reference's `rows`, however altered, by the folds that never saw those."""
        X = tree_matrix(self.dataset.features, features)
        return self._scores(self.fit.predict(X, self.fit.folds[rows], progress))

    def score(self, batch: Batch, progress: Progress = silent) -> Scores:
        """One fold scores each row. All folds together would do better here than on the reference."""
        features = [batch.table.column(column.name) for column in self.dataset.features]
        keys = fingerprints(features)
        folds = (keys % np.uint64(len(self.fit.boosters))).astype(np.int8)
        if batch.repeated.any():
            twins = np.searchsorted(self.dataset.fingerprints, keys[batch.repeated])
            folds[batch.repeated] = self._folds_by_fingerprint[twins]
        return self._scores(self.fit.predict(tree_matrix(self.dataset.features, features), folds, progress))

    @cached_property
    def _folds_by_fingerprint(self) -> Ints:
        return self.fit.folds[np.argsort(fingerprints(self.dataset.features), kind="stable")]

    def _scores(self, predicted: Floats) -> Scores:
        if ranges := self.dataset.ranges:
            return Scores(ranges.codes(predicted[:, 0]), values=predicted[:, 0])
        return Scores(predicted.argmax(axis=1), predicted)


def fit_built_in(
    dataset: Dataset, seed: int = 0, progress: Progress = silent, stretches: Ints | None = None
) -> BuiltInModel:
    features = dataset.features
    y, n_classes = (dataset.y, len(dataset.classes)) if dataset.target is None else (dataset.target, 0)
    X = tree_matrix(features, features)
    fit = cross_fit(X, categorical(features), y, n_classes, fingerprints(features), seed, progress, stretches)
    return BuiltInModel(dataset, fit)


def categorical(features: Sequence[Column]) -> Bools:
    """(d,) a column of two values splits alike as a number, which is quicker."""
    return np.array([c.kind != "number" and len(c.levels) > 2 for c in features])


def tree_matrix(reference: Sequence[Column], features: Sequence[Column]) -> Floats:
    """(n, d) numbers as they are, and categories by their rank in the reference, the rarest pooled.

    A category that the reference lacks counts as blank.
    """
    X = np.empty((len(features[0].values), len(features)), order="F")
    for place, (known, column) in enumerate(zip(reference, features, strict=True)):
        if known.kind == "number":
            X[:, place] = column.values / 4  # Exact, and the midpoints of the largest stay finite.
            continue
        ranks = np.argsort(np.argsort(-known.counts, kind="stable"))
        codes = np.full(max(len(column.levels), len(ranks)) + 1, np.nan)
        pooled = min(BINS - 1, int(np.sum(known.counts >= _FEWEST_OF_A_CATEGORY)))
        codes[: len(ranks)] = np.minimum(ranks, pooled)
        X[:, place] = codes[column.values]
    return X
