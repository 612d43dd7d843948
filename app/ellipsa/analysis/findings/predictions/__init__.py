"""The class that the ellipsoids give each row, and how far to trust it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.progress import Progress, runs
from ellipsa.algorithms.sepc.model import SEPModel, fit_model
from ellipsa.analysis.cards import Verdict
from ellipsa.analysis.contract import Findings, Kind, RowColumn, number_column, numbered
from ellipsa.analysis.findings.partitions import PARTITION_COLUMN, PARTITIONING, PARTITIONS
from ellipsa.analysis.findings.partitions.regions import Region
from ellipsa.analysis.steps import Inputs, several_classes
from ellipsa.data.batch import Batch
from ellipsa.data.dataset import Dataset
from ellipsa.data.table import Column

_POOR_ACCURACY = 0.8


@dataclass(frozen=True, eq=False)
class Predictions(Findings):
    dataset: Dataset
    model: SEPModel
    regions: tuple[Region, ...]

    def verdicts(self) -> list[Verdict]:
        accuracy, sizes = self.model.held_out_accuracy, self.dataset.class_sizes
        text = f"About {wording.percent(accuracy)} of held-out rows are classified rightly."
        if accuracy <= sizes.max() / sizes.sum():
            advice = "Guessing the commonest class does as well. Collect more rows, or more telling columns."
            return [Verdict("Accuracy", text, "alert", advice)]
        advice = (
            "The columns tell the classes apart only in part: have a person check predictions of low trust."
        )
        return [Verdict("Accuracy", text, advice=advice if accuracy < _POOR_ACCURACY else "")]

    def row_columns(self, batch: Batch | None, progress: Progress) -> Iterator[Column]:
        X, classes = (batch or self.dataset).X, self.dataset.classes
        label, reason = np.empty(len(X), np.int32), np.empty(len(X), np.int32)
        trust, partition = np.empty(len(X)), np.empty(len(X))
        reasons: dict[str, int] = {}
        for rows, step in runs(len(X), progress):
            predicted = self.model.predict(X[rows], step)
            label[rows], trust[rows], partition[rows] = (
                predicted.label,
                predicted.trust,
                predicted.partition + 1,
            )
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
        yield number_column("partition", np.where(np.isnan(own), partition, own))
        yield Column("prediction", "text", label, classes)
        yield number_column("trust", trust)
        yield Column("reason", "text", reason, tuple(reasons))


def _fit(inputs: Inputs, progress: Progress) -> Predictions:
    model = fit_model(*inputs.dataset.training_rows(), inputs[PARTITIONING], inputs.settings.seed, progress)
    return Predictions(inputs.dataset, model, inputs[PARTITIONS].regions)


PREDICTIONS = Kind(
    name="predictions",
    title="Calibrating trust",
    heading="Predictions",
    compute=_fit,
    needs=(PARTITIONING, PARTITIONS),
    settings=("seed",),
    applies=several_classes,
    columns=(
        RowColumn("partition", PARTITION_COLUMN),
        RowColumn(
            "prediction",
            "The class that the ellipsoids give the row. They were fitted on the reference's own rows.",
            leading=True,
        ),
        RowColumn("trust", "The chance that the prediction is right, judged on held-out rows.", leading=True),
        RowColumn("reason", "Where the row lies among the ellipsoids."),
    ),
)
