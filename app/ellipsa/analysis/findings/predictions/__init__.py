"""What the model says of each row, how far to trust it, and where the row lies among the ellipsoids."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Floats
from ellipsa.algorithms.common.progress import Progress, part, runs
from ellipsa.algorithms.sepc.model import SEPModel, fit_model
from ellipsa.analysis.contract import Findings, Kind, RowColumn, number_column, numbered
from ellipsa.analysis.findings.model import MODEL
from ellipsa.analysis.findings.model.judged import Model
from ellipsa.analysis.findings.model.scores import Scores
from ellipsa.analysis.findings.partitions import PARTITION_COLUMN, PARTITIONING, PARTITIONS
from ellipsa.analysis.findings.partitions.regions import Region
from ellipsa.analysis.steps import Inputs, several_classes
from ellipsa.data.batch import Batch
from ellipsa.data.dataset import Dataset
from ellipsa.data.table import Column

_DIGITS = 4


@dataclass(frozen=True, eq=False)
class RowPredictions(Findings):
    dataset: Dataset
    model: Model
    ellipsoids: SEPModel
    regions: tuple[Region, ...]

    def row_columns(self, batch: Batch | None, progress: Progress) -> Iterator[Column]:
        partition, reason = self._positions(batch, part(progress, 0, 0.7))
        scores = self.model.score(batch, part(progress, 0.7, 1)) if batch else self.model.scores
        scores = scores or Scores(np.full(len(reason.values), -1))
        yield partition
        if scores.values is None:
            codes = np.maximum(scores.predicted, -1).astype(np.int32)
            yield Column("prediction", "text", codes, self.dataset.classes)
        else:
            yield Column(
                "prediction", "number", scores.values if self.model.yours else _rounded(scores.values)
            )
        trust = scores.trust
        yield number_column("trust", np.full(len(reason.values), np.nan) if trust is None else trust)
        yield reason

    def _positions(self, batch: Batch | None, progress: Progress) -> tuple[Column, Column]:
        X, classes = (batch or self.dataset).X, self.dataset.classes
        partition, reason = np.empty(len(X)), np.empty(len(X), np.int32)
        reasons: dict[str, int] = {}
        for rows, step in runs(len(X), progress):
            predicted = self.ellipsoids.predict(X[rows], step)
            partition[rows] = predicted.partition + 1
            # Rows in the same position among the ellipsoids share one sentence.
            position = (
                (predicted.partition.astype(np.int64) << 32) + 2 * predicted.inside + predicted.contested
            )
            _, examples, kinds = np.unique(position, return_index=True, return_inverse=True)
            codes = [
                reasons.setdefault(predicted.reason(int(row), classes), len(reasons)) for row in examples
            ]
            reason[rows] = np.array(codes)[kinds]
        own = numbered(() if batch else (region.rows for region in self.regions), len(X))
        partition = np.where(np.isnan(own), partition, own)
        return number_column("partition", partition), Column("reason", "text", reason, tuple(reasons))


def _rounded(values: Floats) -> Floats:
    """To a small part of their spread, since more digits would only be noise."""
    spread = float(values.std())
    return np.round(values, _DIGITS - int(np.floor(np.log10(spread)))) if 0 < spread < np.inf else values


def _fit(inputs: Inputs, progress: Progress) -> RowPredictions:
    ellipsoids = fit_model(
        *inputs.dataset.training_rows(), inputs[PARTITIONING], inputs.settings.seed, progress
    )
    return RowPredictions(inputs.dataset, inputs[MODEL], ellipsoids, inputs[PARTITIONS].regions)


PREDICTIONS = Kind(
    name="predictions",
    title="Placing rows",
    heading="Predictions",
    compute=_fit,
    needs=(MODEL, PARTITIONING, PARTITIONS),
    settings=("seed",),
    applies=several_classes,
    columns=(
        RowColumn("partition", PARTITION_COLUMN),
        RowColumn(
            "prediction",
            "What your model says, or else the built-in one without having seen the row.",
            leading=True,
        ),
        RowColumn("trust", "The chance that the model gives its prediction.", leading=True),
        RowColumn("reason", "Where the row lies among the ellipsoids, which may differ from the prediction."),
    ),
)
