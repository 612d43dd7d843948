"""In a table of one class, the rows that fit the rest least."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ellipsa.algorithms.common.arrays import Ints
from ellipsa.algorithms.common.progress import Progress
from ellipsa.analysis.cards import Card
from ellipsa.analysis.contract import Findings, Kind
from ellipsa.analysis.findings.clusters import CLUSTERS
from ellipsa.analysis.steps import Inputs
from ellipsa.data.table import Table

_LISTED = 20


@dataclass(frozen=True, eq=False)
class UnusualRows(Findings):
    table: Table
    rows: Ints

    def cards(self) -> list[Card]:
        return [Card(f"The {len(self.rows)} rows that fit the rest of the table least", rows=self.rows)]

    def to_json(self) -> dict[str, Any]:
        return {"most_unusual_rows": self.table.row_numbers[self.rows]}


def _rank(inputs: Inputs, progress: Progress) -> UnusualRows:
    unusualness = inputs[CLUSTERS].score(inputs.dataset.X, progress).unusualness
    return UnusualRows(inputs.dataset.table, np.argsort(-unusualness, kind="stable")[:_LISTED])


UNUSUAL_ROWS = Kind(
    name="unusual_rows",
    title="Finding unusual rows",
    heading="Most unusual rows",
    about="The most unusual come first.",
    compute=_rank,
    needs=(CLUSTERS,),
    applies=lambda _, dataset: len(dataset.classes) == 1,
    keys={"most_unusual_rows": None},
    panel="with cards",
)
