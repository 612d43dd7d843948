"""From a batch to the model's performance on it: measured where it has labels, and always estimated."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints
from ellipsa.algorithms.common.progress import Progress, part, silent
from ellipsa.algorithms.performance.uncertainty import between_stretches
from ellipsa.analysis.findings.model.built_in import BuiltInModel, fit_built_in
from ellipsa.analysis.findings.model.judged import Model
from ellipsa.analysis.findings.model.scores import Scores
from ellipsa.data.batch import Batch

from .estimators import Estimators
from .performance import Measure, Performance

_ENOUGH_LABELS = 30
"""Fewer are measured only if they are at least half of the batch."""
_RARE = 0.6
"""A class is rare below this much of an even share."""
_FLATTERED = 2.0
"""Standard errors."""


@dataclass(frozen=True, eq=False)
class Gauge:
    model: Model
    built_in: BuiltInModel
    stretches: Ints | None
    """(n,) where the reference's rows are in time order."""
    by_stretches: bool = False
    stands_in: bool = False

    def read(self, batch: Batch, progress: Progress = silent) -> Performance:
        model = self.model
        own = model.score(batch, part(progress, 0, 0.4))
        if own is None or not len(rows := np.flatnonzero(own.predicted != -1)):
            return self._stand_in.read(batch, progress)
        estimate = self._estimators.estimate(batch, own, rows, part(progress, 0.4, 1))
        measured, recalls = self._measured(batch, own, rows)
        reference = model.mean_loss if model.numeric else model.accuracy
        rare = self._hardest_hit(recalls)
        return Performance(
            model.yours,
            model.name,
            model.numeric,
            reference,
            estimate,
            measured,
            recalls,
            rare,
            self.stands_in,
            self.by_stretches and not model.yours,
        )

    @cached_property
    def _estimators(self) -> Estimators:
        return Estimators(self.model, self.built_in, self.stretches)

    @cached_property
    def _stand_in(self) -> Gauge:
        return replace(self, model=_judged(self.built_in), stands_in=True)

    def _measured(
        self, batch: Batch, scores: Scores, rows: Ints
    ) -> tuple[Measure | None, dict[str, Measure]]:
        labelled = rows[:0] if batch.y is None else rows[batch.y[rows] != -1]
        if batch.y is None or len(labelled) < min(_ENOUGH_LABELS, len(rows) / 2):
            return None, {}
        if batch.target is not None and scores.values is not None:
            errors = np.abs(batch.target - scores.values)[labelled]
            return self._errors.against(errors), {}
        y = batch.y[labelled]
        right = (scores.predicted[labelled] == y) & (y >= 0)
        recalls = {
            name: usual.against(right[y == place])
            for place, name, usual in self._recalls
            if np.any(y == place)
        }
        return self._rights.against(right), recalls

    @cached_property
    def _errors(self) -> _Usual:
        return self._usual(self.model.loss, self.model.judged)

    @cached_property
    def _rights(self) -> _Usual:
        return self._usual(~self.model.wrong, self.model.judged)

    @cached_property
    def _recalls(self) -> list[tuple[int, str, _Usual]]:
        model, right = self.model, ~self.model.wrong
        y = model.dataset.y[model.judged]
        return [
            (place, name, self._usual(right, model.judged[y == place]))
            for place, name in enumerate(model.dataset.classes)
            if model.class_sizes[place]
        ]

    def _usual(self, outcomes: Floats | Bools, rows: Ints) -> _Usual:
        values = outcomes[rows].astype(float)
        between = between_stretches(values, None if self.stretches is None else self.stretches[rows])
        return _Usual(float(values.mean()), float(values.var()), len(rows), between)

    def _hardest_hit(self, recalls: dict[str, Measure]) -> str | None:
        sizes = dict(zip(self.model.dataset.classes, self.model.class_sizes, strict=True))
        rare = [name for name in recalls if sizes[name] < _RARE * len(self.model.judged) / len(sizes)]
        return min(
            rare,
            key=lambda n: (recalls[n].value - recalls[n].reference) / (recalls[n].chance or 1),
            default=None,
        )


def fit_gauge(
    model: Model, built_in: BuiltInModel, stretches: Ints | None, seed: int, progress: Progress
) -> Gauge:
    """In a series, a held-out row has its neighbours in training, which no later row will have.

    If that has flattered the built-in model, every batch would seem to cost accuracy.
    """
    if stretches is not None:
        blocked = fit_built_in(model.dataset, seed, progress, stretches)
        honest = _judged(blocked)
        excess = (honest.loss - _judged(built_in).loss)[honest.judged]
        if excess.mean() > _FLATTERED * excess.std() / np.sqrt(len(excess)):
            return Gauge(model if model.yours else honest, blocked, stretches, by_stretches=True)
    return Gauge(model, built_in, stretches)


def _judged(built_in: BuiltInModel) -> Model:
    return Model(built_in.dataset, built_in.scores, built_in)


@dataclass(frozen=True)
class _Usual:
    """An outcome of each row, such as being right, over the reference."""

    mean: float
    variance: float
    n_rows: int
    between_stretches: float

    def against(self, outcomes: Floats | Bools) -> Measure:
        # The batch's own spread counts too, or two errors would look certain beside a flawless reference.
        midway = (self.mean + (value := float(outcomes.mean()))) / 2
        variance = midway * (1 - midway) if outcomes.dtype == bool else self.variance
        chance = np.sqrt(variance * (1 / len(outcomes) + 1 / self.n_rows) + self.between_stretches)
        return Measure(value, self.mean, float(chance))
