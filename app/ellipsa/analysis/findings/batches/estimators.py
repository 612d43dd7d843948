"""A model's performance on a batch, estimated without its labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows
from ellipsa.algorithms.common.progress import Progress, part
from ellipsa.algorithms.performance.accuracy import MOST_ROWS, Scored, fit_accuracy
from ellipsa.algorithms.performance.agreement import fit_agreement
from ellipsa.algorithms.performance.error import fit_error
from ellipsa.algorithms.performance.uncertainty import Estimate
from ellipsa.analysis.findings.model.built_in import BuiltInModel, categorical, tree_matrix
from ellipsa.analysis.findings.model.judged import Model
from ellipsa.analysis.findings.model.scores import Scores
from ellipsa.data.batch import Batch
from ellipsa.data.table import Column, blank_column

type _Estimator = Callable[[Floats, Scores, Scores], Estimate]
"""From some rows' columns, the model's scores, and the built-in model's."""


@dataclass(frozen=True)
class _Available:
    lost_columns: frozenset[str]
    your_chances: bool


@dataclass(frozen=True, eq=False)
class Estimators:
    """Each is fitted on the reference with only what a batch has, so it shows what a lost column costs."""

    model: Model
    built_in: BuiltInModel
    stretches: Ints | None
    _fitted: dict[_Available, _Estimator] = field(default_factory=dict)

    def estimate(self, batch: Batch, scores: Scores, rows: Ints, progress: Progress) -> Estimate:
        """For the batch's `rows`, given the model's `scores` of all of them."""
        model = self.model
        names = [column.name for column in model.dataset.features]
        available = _Available(
            frozenset((*batch.missing_columns, *batch.emptied_columns)).intersection(names),
            model.yours and model.scores.probabilities is not None and scores.probabilities is not None,
        )
        if available not in self._fitted:
            self._fitted[available] = self._fit(available, part(progress, 0, 0.5))
        second = self.built_in.score(batch, part(progress, 0.5, 1)) if model.yours else scores
        X = self._matrix([batch.table.column(name) for name in names])[rows]
        return self._fitted[available](X, _taken(scores, rows), _taken(second, rows))

    def _fit(self, available: _Available, progress: Progress) -> _Estimator:
        model, dataset, lost = self.model, self.model.dataset, available.lost_columns
        rows = model.judged[sample_rows(len(model.judged), MOST_ROWS)]
        features = [
            blank_column(one.name, one.kind, len(rows)) if one.name in lost else one.take(rows)
            for one in dataset.features
        ]
        second = self.built_in.predict(features, rows) if lost else _taken(self.built_in.scores, rows)
        own = _taken(model.scores, rows) if model.yours else second
        X, coded = self._matrix(features), categorical(dataset.features)[self._columns]
        stretches = None if self.stretches is None else self.stretches[rows]
        if dataset.target is not None and own.values is not None:
            errors = fit_error(X, own.values, np.abs(own.values - dataset.target[rows]), coded, stretches)
            return lambda X, own, _: errors.estimate(X, np.asarray(own.values))

        def scored(X: Floats, own: Scores, second: Scores) -> Scored:
            models = (own, second) if available.your_chances else (second,)
            return Scored(X, own.predicted, [np.asarray(scores.probabilities) for scores in models])

        y = dataset.y[rows]
        accuracy = fit_accuracy(scored(X, own, second), y, len(dataset.classes), coded, stretches, progress)
        agreement = fit_agreement(own.predicted, np.asarray(second.probabilities), y)

        def estimate(X: Floats, own: Scores, second: Scores) -> Estimate:
            found = accuracy.estimate(scored(X, own, second))
            return (
                agreement.checked(found, own.predicted, np.asarray(second.probabilities))
                if model.yours
                else found
            )

        return estimate

    @property
    def _columns(self) -> Ints:
        """Of a wide table, those that the built-in model found telling."""
        return self.built_in.fit.boosters[0].columns

    def _matrix(self, features: Sequence[Column]) -> Floats:
        if not len(self._columns):
            return np.empty((len(features[0].values), 0))
        known = self.model.dataset.features
        return tree_matrix([known[j] for j in self._columns], [features[j] for j in self._columns])


def _taken(scores: Scores, rows: Ints) -> Scores:
    probabilities, values = (
        None if one is None else one[rows] for one in (scores.probabilities, scores.values)
    )
    return Scores(scores.predicted[rows], probabilities, values)
