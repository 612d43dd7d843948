"""Rows whose label is doubtful: those that the models firmly dispute, and identical ones that disagree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Ints
from ellipsa.algorithms.common.progress import Progress
from ellipsa.algorithms.labels.errors import Suspects, find_label_errors
from ellipsa.analysis.cards import Action, Block, Card, Grid, Relabel, Verdict
from ellipsa.analysis.contract import Findings, Kind, RowColumn, number_column
from ellipsa.analysis.findings.leaks import LEAKS
from ellipsa.analysis.findings.model import BUILT_IN
from ellipsa.analysis.steps import Inputs
from ellipsa.data.batch import Batch
from ellipsa.data.dataset import Dataset
from ellipsa.data.table import Column
from ellipsa.wording.severity import Severity

from .conflicts import conflicting_duplicates

_ON_CARD, _REPORTED = 5, 25
_PREVAILING = 0.25
_TOO_MANY_FOR_SLIPS = 0.1
_WORTH_A_LOOK = 0.005
"""The share of the rows from which wrong labels would begin to cost a model something."""


@dataclass(frozen=True, eq=False)
class LabelErrors(Findings):
    dataset: Dataset
    suspects: Suspects
    """With rows of the table."""
    conflicts: tuple[Ints, ...]
    """Sets of table rows that are identical but for their labels, largest first."""

    @property
    def _share(self) -> float:
        return len(self.suspects.rows) / len(self.dataset.labelled)

    def verdicts(self) -> list[Verdict]:
        if not len(self.suspects.rows):
            return []
        labels = wording.count(len(self.suspects.rows), "label looks", "labels look")
        lead = f"{labels} wrong ({wording.percent(self._share)} of the rows)"
        advice = "Check them at their source. The exported rows give each a suggested label."
        severity: Severity = "warning" if self._share >= _WORTH_A_LOOK else "plain"
        return [Verdict("Labels", f"{lead}: {self._commonest}.", severity, advice, self._share, f"{lead}.")]

    def cards(self) -> list[Card]:
        return self._cards

    @cached_property
    def _cards(self) -> list[Card]:
        cards = [self._suspects_card()] if len(self.suspects.rows) else []
        if self.conflicts:
            rows = np.concatenate(self.conflicts)
            sets = wording.count(len(self.conflicts), "set")
            lines = (f"They form {sets}, each the same in every column used.",)
            why = ("Either a label is wrong, or the columns are too few to tell these rows apart.",)
            if len(rows) > _TOO_MANY_FOR_SLIPS * len(self.dataset.labelled):
                lines = (f"So many, in {sets}, suggest too few columns to tell the rows apart.",)
                why = ("The rows of a set are the same in every column used. Their labels may all be right.",)
            cards.append(
                Card(f"{len(rows):,} identical rows with different labels", lines, details=why, rows=rows)
            )
        return cards

    def _suspects_card(self) -> Card:
        rows, quoted = self.suspects.rows, wording.quoted
        details = [
            f"{self._name(row)}: labelled {quoted(own)}, looks like {quoted(suggested)}."
            for row, (own, suggested) in zip(rows[:_ON_CARD], self._labels(_ON_CARD), strict=True)
        ]
        if unchecked := [self.dataset.classes[i] for i in self.suspects.unchecked]:
            details.append(f"Not checked, as they lie mostly among others: {wording.excerpts(unchecked, 3)}.")
        accept = f"Accept {wording.count(len(rows), 'suggested label')}"
        return Card(
            wording.count(len(rows), "possible label error"),
            (f"The other columns point firmly to another class: {self._commonest}.",),
            "warning" if self._share >= _WORTH_A_LOOK else "plain",
            tuple(details),
            rows=rows,
            actions=(Action(accept, Relabel(rows, self.suspects.suggested)),),
        )

    def blocks(self) -> list[Block]:
        if not len(rows := self.suspects.rows[:_REPORTED]):
            return []
        ids, numbers = self.dataset.id_column, self.dataset.table.row_numbers
        lines = [
            (str(numbers[row]), *([ids.text(row)] if ids else []), *labels)
            for row, labels in zip(rows, self._labels(_REPORTED), strict=True)
        ]
        headings = ("Row", *([ids.name] if ids else []), "Label", "Suggested label")
        return [Grid(headings, lines, total=len(self.suspects.rows))]

    def to_json(self) -> dict[str, Any]:
        numbers, ids, rows = self.dataset.table.row_numbers, self.dataset.id_column, self.suspects.rows
        entries = zip(
            numbers[rows], ids.texts(rows) if ids else [None] * len(rows), self._labels(), strict=True
        )
        return {
            "possible_label_errors": numbers[rows],
            "suggested_labels": [
                {"row": row, "id": name, "label": own, "suggested": suggested}
                for row, name, (own, suggested) in entries
            ],
            "conflicting_duplicates": [np.sort(numbers[rows]) for rows in self.conflicts],
        }

    def row_columns(self, batch: Batch | None, progress: Progress) -> Iterator[Column]:
        rows, n_rows = self.suspects.rows, len(self.dataset.y)
        ranks, suggested = np.full(n_rows, np.nan), np.full(n_rows, -1, np.int32)
        ranks[rows], suggested[rows] = np.arange(1, len(rows) + 1), self.suspects.suggested
        yield number_column("label_error", ranks)
        yield Column("suggested_label", "text", suggested, self.dataset.classes)

    def _labels(self, at_most: int | None = None) -> Sequence[tuple[str, str]]:
        """Each suspect's own and suggested label."""
        pairs = zip(
            self.dataset.y[self.suspects.rows[:at_most]], self.suspects.suggested[:at_most], strict=True
        )
        return [(self.dataset.classes[own], self.dataset.classes[suggested]) for own, suggested in pairs]

    def _name(self, row: int) -> str:
        ids, number = self.dataset.id_column, f"Row {self.dataset.table.row_numbers[row]}"
        return (
            f"{number}, {ids.name} {wording.shortened(ids.text(row), 30)}"
            if ids and ids.text(row)
            else number
        )

    @cached_property
    def _commonest(self) -> str:
        """The commonest mix-up, as a clause."""
        k = len(self.dataset.classes)
        counts = np.bincount(self.dataset.y[self.suspects.rows] * k + self.suspects.suggested)
        own, suggested = (wording.quoted(self.dataset.classes[i]) for i in divmod(counts.argmax(), k))
        most = int(counts.max())
        if most < _PREVAILING * counts.sum():
            return f"they are spread over {np.count_nonzero(counts):,} different mix-ups"
        which = "it" if counts.sum() == 1 else "all" if most == counts.sum() else f"{most:,} of them"
        are, look = ("is", "looks") if most == 1 else ("are", "look")
        return f"{which} {are} labelled {own} but {look} like {suggested}"


def _find(inputs: Inputs, progress: Progress) -> LabelErrors:
    dataset, fit = inputs.dataset, inputs[BUILT_IN].fit
    rows = dataset.labelled
    found = find_label_errors(*dataset.training_rows(), fit.held_out[rows], fit.folds[rows], progress)
    # A leak that marks most of a class makes the rest of it look foreign, as a card fare without a tip does.
    marked = [
        clue.marked_class
        for clue in inputs[LEAKS].found
        if clue.marked_class is not None and 2 * len(clue.rows) > dataset.class_sizes[clue.marked_class]
    ]
    kept = ~np.isin(dataset.y[rows[found.rows]], marked)
    suspects = replace(found, rows=rows[found.rows[kept]], suggested=found.suggested[kept])
    return LabelErrors(dataset, suspects, conflicting_duplicates(dataset))


LABEL_ERRORS = Kind(
    name="label_errors",
    title="Checking labels",
    heading="Doubtful labels",
    about="These rows are worth checking, the most suspect first. Not all will prove wrong.",
    compute=_find,
    # The user's model may have been trained on these very labels.
    needs=(BUILT_IN, LEAKS),
    applies=lambda project, dataset: len(dataset.classes) > 1 and not dataset.ranges,
    keys={"possible_label_errors": (), "suggested_labels": (), "conflicting_duplicates": ()},
    columns=(
        RowColumn("label_error", "The row's rank among possible label errors, from 1.", of="reference"),
        RowColumn("suggested_label", "The class that a possible label error looks like.", of="reference"),
    ),
    panel="with cards",
    section="Problems",
)
