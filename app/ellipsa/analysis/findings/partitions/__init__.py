"""How the classes lie: SEP-C's ellipsoids or, in a table of one class, its competence areas."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ellipsa.algorithms.common.progress import Progress
from ellipsa.algorithms.sepc.partitioning import Partitioning, partition_rows
from ellipsa.analysis.cards import Verdict
from ellipsa.analysis.contract import Findings, Kind, RowColumn, number_column, numbered
from ellipsa.analysis.findings.clusters import CLUSTERS
from ellipsa.analysis.steps import Inputs, Step
from ellipsa.data.batch import Batch
from ellipsa.data.dataset import Dataset
from ellipsa.data.table import Column
from ellipsa.project.settings import WORKERS

from .overview import overview
from .regions import Region, area_regions, partition_regions

PARTITION_COLUMN = "The ellipsoid that the row belongs to, or for a new row the one that decides its class."


@dataclass(frozen=True, eq=False)
class Partitions(Findings):
    dataset: Dataset
    max_impurities: int
    regions: tuple[Region, ...]
    overview: str

    def verdicts(self) -> list[Verdict]:
        topic = "Ranges" if self.dataset.ranges else "Classes" if self.dataset.label else "Table"
        return [Verdict(topic, self.overview, uses_all_columns=True)]

    def to_json(self) -> dict[str, Any]:
        partitions = [
            {"label": self.dataset.classes[r.class_id], "size": len(r.rows), "impurities": r.impurities}
            for r in self.regions
        ]
        return {"overview": self.overview, "max_impurities": self.max_impurities, "partitions": partitions}

    def row_columns(self, batch: Batch | None, progress: Progress) -> Iterator[Column]:
        yield number_column("partition", numbered((r.rows for r in self.regions), len(self.dataset.y)))


def _partition(inputs: Inputs, progress: Progress) -> Partitioning:
    settings = inputs.settings
    X, y = inputs.dataset.training_rows()
    return partition_rows(X, y, settings.max_impurities, settings.solver, progress=progress, n_jobs=WORKERS)


def _describe(inputs: Inputs, progress: Progress) -> Partitions:
    dataset, partitioning = inputs.dataset, inputs[PARTITIONING]
    several = len(dataset.classes) > 1
    regions = (
        partition_regions(dataset, partitioning) if several else area_regions(inputs[CLUSTERS].classes[0])
    )
    return Partitions(dataset, partitioning.max_impurities, regions, overview(dataset, regions))


PARTITIONING = Step(title="Partitioning", compute=_partition, settings=("max_impurities", "solver"))
PARTITIONS = Kind(
    name="partitions",
    title="Partitioning",
    heading="Partitions",
    question="What is in the table?",
    about="Each is an ellipsoid round rows of one class. Impurities are the rows of other classes inside it.",
    compute=_describe,
    needs=lambda dataset: (PARTITIONING,) if len(dataset.classes) > 1 else (PARTITIONING, CLUSTERS),
    keys={"overview": "", "max_impurities": None, "partitions": ()},
    columns=(RowColumn("partition", PARTITION_COLUMN, of="reference"),),
)
