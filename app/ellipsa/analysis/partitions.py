"""The partition in the user's terms: what sets each ellipsoid apart, and how the classes lie overall."""

from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.arrays import Floats, Ints, sample_rows
from ellipsa.algorithms.geometry.ellipsoid import Ellipsoid
from ellipsa.algorithms.sepc.partitioning import Partitioning
from ellipsa.data.dataset import Dataset

from . import wording

_SAMPLED_ROWS = 2_000
_NOTABLE_GAP = 0.5  # in standard deviations of the whole table
_BALANCED = 1.5
_BULK_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Region:
    """A partition, or in a table of one class a competence area, with rows of the table."""

    class_id: int
    rows: Ints
    foreign_rows: Ints
    ellipsoid: Ellipsoid

    @property
    def impurities(self) -> int:
        return len(self.foreign_rows)


def training_rows(dataset: Dataset) -> tuple[Floats, Ints]:
    """The encoded rows that have a label, and their classes. Nothing is copied when that is all of them."""
    rows = slice(None) if len(dataset.labelled) == len(dataset.y) else dataset.labelled
    return dataset.X[rows], dataset.y[rows]


def partition_regions(dataset: Dataset, partitioning: Partitioning) -> tuple[Region, ...]:
    rows = dataset.labelled
    return tuple(
        Region(int(p.label), rows[p.rows], rows[p.foreign_rows], p.ellipsoid) for p in partitioning.partitions
    )


class Traits:
    """Says which columns set a group of rows apart from the table."""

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


def class_sizes(dataset: Dataset) -> Ints:
    return np.bincount(dataset.y[dataset.labelled], minlength=len(dataset.classes))


def overview(dataset: Dataset, regions: tuple[Region, ...]) -> str:
    """One line on class balance and overlap."""
    rows = wording.count(dataset.table.n_rows, "row")
    if len(dataset.classes) == 1:
        areas = f", in {wording.count(len(regions), 'competence area')}" if regions else ""
        return f"{rows} analysed as one class{areas}."
    line = f"{rows} in {len(dataset.classes)} classes, {_balance(dataset)}."
    return f"{line} {_overlap(dataset, regions)}" if regions else line


def _balance(dataset: Dataset) -> str:
    sizes = class_sizes(dataset)
    ratio = sizes.max() / sizes.min()
    if ratio < _BALANCED:
        return "about balanced"
    largest, smallest = (wording.quoted(dataset.classes[i]) for i in (sizes.argmax(), sizes.argmin()))
    return f"{largest} outnumbering {smallest} {wording.number(ratio, 2)} to 1"


def _overlap(dataset: Dataset, regions: tuple[Region, ...]) -> str:
    needed = wording.count(len(regions), "ellipsoid")
    owners = np.concatenate([np.full(region.impurities, region.class_id) for region in regions])
    foreign = np.concatenate([region.foreign_rows for region in regions])
    if len(foreign) == 0:
        touching = _touching_classes(dataset, regions)
        if touching is None:
            return f"They lie apart, in {needed}."
        return f"None of the {needed} holds a row of another class, but those of {touching} meet."

    share = len(np.unique(foreign)) / len(dataset.labelled)
    line = f"Overlap: {wording.percent(share)} of rows lie in another class's ellipsoid ({needed} in all)"
    if len(dataset.classes) == 2:
        return line + "."
    pairs, counts = np.unique(np.sort([owners, dataset.y[foreign]], axis=0), axis=1, return_counts=True)
    return f"{line}, most between {_pair(dataset, *pairs[:, counts.argmax()])}."


def _touching_classes(dataset: Dataset, regions: tuple[Region, ...]) -> str | None:
    """The first two classes whose main ellipsoids intersect."""
    sizes = class_sizes(dataset)
    main = [region for region in regions if len(region.rows) >= _BULK_SHARE * sizes[region.class_id]][:20]
    for position, one in enumerate(main):
        for other in main[:position]:
            if one.class_id != other.class_id and one.ellipsoid.intersects(other.ellipsoid):
                return _pair(dataset, other.class_id, one.class_id)
    return None


def _pair(dataset: Dataset, *class_ids: int) -> str:
    return wording.listing([wording.quoted(dataset.classes[i]) for i in class_ids])
