"""What the side panel says of the selected rows, and what both kinds of explanation read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ellipsa.algorithms.common.arrays import Ints
from ellipsa.analysis.describing.comparison import ColumnComparison
from ellipsa.analysis.describing.rules import Rule
from ellipsa.analysis.findings.model.judged import Model
from ellipsa.analysis.findings.model.scores import Scores
from ellipsa.data.batch import Batch
from ellipsa.data.dataset import Dataset
from ellipsa.data.table import Column


@dataclass(frozen=True, eq=False)
class Explanation:
    headline: tuple[str, ...]
    """A rule with one condition a line, or what is predicted for a single row."""
    sentences: tuple[str, ...] = ()
    comparisons: tuple[ColumnComparison, ...] = ()
    rule: Rule | None = None
    """The best rule for several rows, whether or not it fits."""


def features_of(dataset: Dataset, batch: Batch | None) -> Sequence[Column]:
    return [batch.table.column(column.name) for column in dataset.features] if batch else dataset.features


def scores_at(model: Model, batch: Batch | None, rows: Ints) -> Scores | None:
    """None if the model is the user's and the batch lacks its columns."""
    if batch and model.built_in:
        return model.score(replace(batch, table=batch.table.take(rows), repeated=batch.repeated[rows]))
    if (scores := model.score(batch) if batch else model.scores) is None:
        return None
    chances, values = (None if part is None else part[rows] for part in (scores.probabilities, scores.values))
    return Scores(scores.predicted[rows], chances, values)
