"""The columns that set a group of rows apart from the table."""

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows
from ellipsa.data.dataset import Dataset

_SAMPLED_ROWS = 2_000
_NOTABLE_GAP = 0.5  # in standard deviations of the whole table


class Traits:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        sample = dataset.X[sample_rows(len(dataset.X), 10 * _SAMPLED_ROWS)]
        self._mean, self._spread = sample.mean(axis=0), np.maximum(sample.std(axis=0), 1e-9)

    def of(self, rows: Ints) -> str:
        """Such as 'high glucose (167), low age (22), colour = red'."""
        rows = rows[sample_rows(len(rows), _SAMPLED_ROWS)]
        gap = (self._dataset.X[rows].mean(axis=0) - self._mean) / self._spread
        weights = self._dataset.encoder.column_weights(gap)
        ranked = sorted(weights, key=lambda name: -abs(weights[name]))[:3]
        if np.abs(gap).max() < _NOTABLE_GAP:
            return "near the middle of the table"
        notable = [name for name in ranked if abs(weights[name]) >= 0.5 * abs(weights[ranked[0]])]
        return ", ".join(self._trait(name, rows, weights[name]) for name in notable)

    def _trait(self, name: str, rows: Ints, weight: float) -> str:
        column = self._dataset.table.column(name)
        cells = column.values[rows]
        if column.kind != "number":
            level = int(np.bincount(cells + 1).argmax())
            return f"{name} = {('(blank)', *column.levels)[level]}"
        present: Floats = cells[~np.isnan(cells)]
        if 2 * len(present) < len(cells):
            return f"{name} blank"
        return f"{'high' if weight > 0 else 'low'} {name} ({wording.number(float(np.median(present)))})"
