"""What the user's own model said, read from its columns."""

from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.data.table import Column, Table
from ellipsa.wording import excerpts, number, quoted, row_list

from .label import NEW_CLASS, Label

MOST_UNKNOWN = 0.1
"""A model may predict a class that these rows lack. More such rows than this mean another coding."""
SUM_TOLERANCE = 0.05


@dataclass(frozen=True, eq=False)
class Outputs:
    predicted: Ints | None = None
    probabilities: Floats | None = None
    predicted_target: Floats | None = None
    faults: tuple[str, ...] = ()
    """A sentence for each column that could not be used."""


@dataclass(frozen=True)
class ModelColumns:
    prediction: str | None = None
    probability: tuple[str, ...] = ()
    """One for each class, in their order, or a lone one for two classes."""
    lone_class: int | None = 1
    """Whose chance a lone column is. None stands for each row's predicted class."""
    certainty: float = 1.0
    """100 for percentages."""

    @property
    def names(self) -> tuple[str, ...]:
        return (*filter(None, [self.prediction]), *self.probability)

    def read(self, table: Table, label: Label) -> Outputs:
        """From those of the columns that a table has, once they are converted."""
        filled = {c.name: c for c in map(table.by_name.get, self.names) if c and c.missing < table.n_rows}
        predicted = probabilities = target = None
        faults = []
        if column := filled.get(self.prediction or ""):
            if fault := prediction_fault(column, label):
                faults.append(f"{quoted(column.name)} is not used as the prediction, because {fault}.")
            else:
                predicted, target = label.class_ids(column), column.values if label.ranges else None
        if self.probability and filled.keys() >= set(self.probability):
            columns = [filled[name] for name in self.probability]
            if fault := probability_fault(columns, self.certainty, table.row_numbers):
                faults.append(f"The probabilities in {excerpts(self.probability)} are not used: {fault}.")
            else:
                probabilities = self._probabilities(columns, predicted)
        if predicted is None and probabilities is not None:
            predicted = np.where(np.isnan(probabilities[:, 0]), -1, probabilities.argmax(axis=1))
        return Outputs(predicted, probabilities, target, tuple(faults))

    def _probabilities(self, columns: list[Column], predicted: Ints | None) -> Floats | None:
        chances = np.column_stack([column.values for column in columns]) / self.certainty
        if len(columns) > 1:
            return chances / chances.sum(axis=1, keepdims=True)
        meant = predicted if self.lone_class is None else np.array([self.lone_class])
        if meant is None:
            return None
        return np.where(meant[:, None] < 0, np.nan, np.where(meant[:, None] == [0, 1], chances, 1 - chances))


def prediction_fault(alike: Column, label: Label) -> str | None:
    """Why a column, converted with `label.alike`, does not predict the label, completing "because ..."."""
    name, filled = quoted(label.column.name), len(alike.values) - alike.missing
    if not filled:
        return f"it has no numbers, and {name} is a quantity" if label.ranges else "it has no values"
    if np.count_nonzero(label.class_ids(alike) == NEW_CLASS) > MOST_UNKNOWN * filled:
        unknown = excerpts(alike.levels[len(label.classes) :], 3)
        return f"it has {unknown}, where the classes of {name} are {excerpts(label.classes)}"
    return None


def probability_fault(columns: list[Column], certainty: float, row_numbers: Ints) -> str | None:
    """Why number columns are no probabilities, as a clause."""
    for column in columns:
        if column.missing == len(column.values):
            return f"{quoted(column.name)} has no numbers"
        if len(rows := np.flatnonzero((column.values < 0) | (column.values > certainty))):
            return (
                f"{quoted(column.name)} has values outside 0 to {number(certainty)}, such as "
                f"{column.text(rows[0])}, in {row_list(row_numbers[rows])}"
            )
    totals = np.sum([column.values for column in columns], axis=0) / certainty
    if len(columns) > 1 and len(rows := np.flatnonzero(np.abs(totals - 1) > SUM_TOLERANCE)):
        return f"they do not add up to {number(certainty)} in {row_list(row_numbers[rows])}"
    return None
