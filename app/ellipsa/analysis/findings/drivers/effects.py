"""How the label differs along one column, as a sentence and as a chart's data."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.data.dataset import Dataset
from ellipsa.data.table import Column

from .bands import bands

_RANGES, _LEVELS = 4, 30
_FEWEST_ROWS, _LEAST_SHARE = 20, 0.01
"""A smaller band's rate is too unsteady to quote."""
_CHANCE = 0.01


@dataclass(frozen=True, eq=False)
class Effect:
    """One measure of the label, a class's share or the target's mean, in each band of a column."""

    column: str
    label: str
    of_class: str | None
    bands: tuple[str, ...]
    sizes: Ints
    values: Floats
    overall: float
    clear: bool
    """Whether the bands differ by more than chance."""

    @property
    def measure(self) -> str:
        return (
            f"mean {self.label}"
            if self.of_class is None
            else f"{self.label} is {wording.excerpt(self.of_class)}"
        )

    @property
    def _ends(self) -> tuple[int, int]:
        """The bands with the highest and the lowest value. Of equal ones, the largest speaks for them."""
        high, low = (np.lexsort((-self.sizes, values))[0] for values in (-self.values, self.values))
        return int(high), int(low)

    @property
    def sentence(self) -> str:
        if not self.clear:
            return f"{self.column} tells of {self.label} only together with other columns."
        high, low = self._ends
        most, least = self.text(self.values[high]), self.text(self.values[low])
        lead = (
            f"{self.label} averages {most}" if self.of_class is None else f"{self.measure} in {most} of rows"
        )
        contrast = f"against {least} where it is {self.bands[low]}"
        return f"{lead} where {self.column} is {self.bands[high]}, {contrast}."

    @property
    def brief(self) -> str:
        """For where the column and the label are already named."""
        if not self.clear:
            return "Counts only together with other columns."
        high, low = (f"{self.text(self.values[band])} at {self.bands[band]}" for band in self._ends)
        return f"{'Mean' if self.of_class is None else wording.excerpt(self.of_class)} {high}, {low}"

    def text(self, value: float) -> str:
        return wording.number(value) if self.of_class is None else wording.percent(value)


def effect_of(dataset: Dataset, column: Column) -> Effect:
    """Counted on all labelled rows."""
    rows = dataset.labelled
    banded = bands(column, rows, _RANGES, _LEVELS)
    sizes = np.bincount(banded.codes, minlength=len(banded.names))
    fewest = min(max(_FEWEST_ROWS, _LEAST_SHARE * len(rows)), len(rows) / 10)
    quoted = np.flatnonzero((sizes >= max(fewest, 1)) & np.array(banded.names, bool))
    if dataset.target is None:
        class_id = _telling_class(dataset, banded.codes, len(sizes))
        of_class, measured = dataset.classes[class_id], (dataset.y[rows] == class_id).astype(float)
    else:
        of_class, measured = None, dataset.target[rows]
    values, sizes = np.bincount(banded.codes, measured, len(sizes))[quoted] / sizes[quoted], sizes[quoted]
    clear = False
    if len(quoted) > 1 and (variance := measured.var()):
        between = sizes @ (values - np.average(values, weights=sizes)) ** 2
        clear = bool(chdtrc(len(quoted) - 1, between / variance) < _CHANCE)
    names = tuple(banded.names[band] for band in quoted)
    return Effect(
        column.name, dataset.label or "", of_class, names, sizes, values, float(measured.mean()), clear
    )


def _telling_class(dataset: Dataset, codes: Ints, n_bands: int) -> int:
    """Of two classes the rarer, and of more the one whose share varies most between the bands."""
    totals, k = dataset.class_sizes, len(dataset.classes)
    if k == 2:
        return int(totals[1] <= totals[0])
    counts = np.bincount(codes * k + dataset.y[dataset.labelled], minlength=n_bands * k).reshape(n_bands, k)
    expected = np.outer(counts.sum(axis=1), totals) / totals.sum()
    return int(((counts - expected) ** 2 / np.maximum(expected, 1)).sum(axis=0).argmax())
