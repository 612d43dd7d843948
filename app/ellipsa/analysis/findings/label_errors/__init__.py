"""Rows whose label is doubtful: those alone among another class, and identical ones that disagree."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Ints
from ellipsa.algorithms.common.progress import Progress
from ellipsa.analysis.cards import Card
from ellipsa.analysis.contract import Findings, Kind
from ellipsa.analysis.findings.disjuncts import DISJUNCTS, SEARCH
from ellipsa.analysis.steps import Inputs
from ellipsa.data.table import Table

MAX_LABEL_ERRORS = 200


@dataclass(frozen=True, eq=False)
class LabelErrors(Findings):
    table: Table
    suspects: Ints
    """Table rows, most suspect first."""
    conflicts: tuple[Ints, ...]
    """Sets of table rows that are identical but for their labels, largest first."""

    def cards(self) -> list[Card]:
        conflicting = np.concatenate([np.arange(0), *self.conflicts])
        kinds = (
            (
                "possible label error",
                self.suspects[:MAX_LABEL_ERRORS],
                "Each lies alone among another class.",
            ),
            ("conflicting duplicate", conflicting, "They are the same but for their labels."),
        )
        return [
            Card(wording.count(len(rows), noun), (line,), rows=rows)
            for noun, rows, line in kinds
            if len(rows)
        ]

    def notices(self) -> Sequence[str]:
        notices = []
        if self.conflicts:
            sets = wording.count(len(self.conflicts), "set")
            notices.append(
                f"{sum(map(len, self.conflicts)):,} rows, in {sets}, have the same values in every column "
                "used but different labels. No model can get them all right."
            )
        if len(self.suspects) > MAX_LABEL_ERRORS:
            notices.append(
                f"Of the possible label errors, only the {MAX_LABEL_ERRORS} most suspect are listed."
            )
        return notices

    def to_json(self) -> dict[str, Any]:
        numbers = self.table.row_numbers
        return {
            "possible_label_errors": numbers[self.suspects[:MAX_LABEL_ERRORS]],
            "conflicting_duplicates": [np.sort(numbers[rows]) for rows in self.conflicts],
        }


def _find(inputs: Inputs, progress: Progress) -> LabelErrors:
    search, labelled = inputs[SEARCH], inputs.dataset.labelled
    suspects = search.label_errors([group.disjunct for group in inputs[DISJUNCTS].found])
    conflicts = tuple(labelled[rows] for rows in search.points.conflicts())
    return LabelErrors(inputs.dataset.table, labelled[suspects], conflicts)


LABEL_ERRORS = Kind(
    name="label_errors",
    title="Checking labels",
    heading="Doubtful labels",
    about="Rows are listed from the most suspect.",
    compute=_find,
    needs=(SEARCH, DISJUNCTS),
    keys={"possible_label_errors": (), "conflicting_duplicates": ()},
    panel="with cards",
)
