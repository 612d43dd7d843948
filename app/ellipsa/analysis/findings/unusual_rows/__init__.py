"""In a table without classes, the rows that fit the rest least."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Ints
from ellipsa.algorithms.common.progress import Progress
from ellipsa.analysis.cards import Card, Verdict
from ellipsa.analysis.contract import Findings, Kind
from ellipsa.analysis.findings.clusters import CLUSTERS
from ellipsa.analysis.steps import Inputs
from ellipsa.data.dataset import Dataset

from .oddities import oddities

_LISTED = 20
_ON_THE_CARD, _DESCRIBED = 2, 10
_NO_ODD_CELL = "values that are ordinary one by one, but rare together"


@dataclass(frozen=True, eq=False)
class UnusualRows(Findings):
    dataset: Dataset
    rows: Ints
    """The most unusual first."""
    oddities: list[str]
    """Of the first few."""

    def verdicts(self) -> list[Verdict]:
        text = f"Row {self._name(0)} is least like the others: it has {self.oddities[0] or _NO_ODD_CELL}."
        return [Verdict("Unusual rows", text, advice="Check the most unusual rows for mistakes.", weight=0.1)]

    def cards(self) -> list[Card]:
        lines = tuple(f"Row {self._name(i)}: {odd or _NO_ODD_CELL}." for i, odd in enumerate(self.oddities))
        title = f"The {wording.count(len(self.rows), 'row')} least like the others"
        first, rest = lines[:_ON_THE_CARD], lines[_ON_THE_CARD:]
        return [Card(title, first, details=rest, rows=self.rows, colour_by="unusualness")]

    def to_json(self) -> dict[str, Any]:
        return {"most_unusual_rows": self.dataset.table.row_numbers[self.rows]}

    def _name(self, place: int) -> str:
        row, ids = int(self.rows[place]), self.dataset.id_column
        number = str(self.dataset.table.row_numbers[row])
        return f"{number} ({ids.name} {wording.excerpt(ids.text(row))})" if ids else number


def _rank(inputs: Inputs, progress: Progress) -> UnusualRows:
    dataset = inputs.dataset
    unusualness = inputs[CLUSTERS].score(dataset.X, progress).unusualness
    rows = np.argsort(-unusualness, kind="stable")[:_LISTED]
    return UnusualRows(dataset, rows, oddities(dataset.features, rows[:_DESCRIBED]))


UNUSUAL_ROWS = Kind(
    name="unusual_rows",
    title="Finding unusual rows",
    heading="Most unusual rows",
    question="What is in the table?",
    about="The most unusual come first.",
    compute=_rank,
    needs=(CLUSTERS,),
    applies=lambda _, dataset: len(dataset.classes) == 1,
    keys={"most_unusual_rows": None},
    panel="with cards",
)
