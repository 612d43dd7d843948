"""The partition in the user's terms: what sets each ellipsoid apart, and how the classes lie overall."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows
from ellipsa.algorithms.geometry.ellipsoid import Ellipsoid
from ellipsa.algorithms.sepc.impurities import nearest_classes
from ellipsa.algorithms.sepc.partitioning import Partitioning
from ellipsa.data.dataset import Dataset

_SAMPLED_ROWS = 2_000
_NOTABLE_GAP = 0.5  # in standard deviations of the whole table
_BALANCED = 1.5
_MAX_INTERSECTED = 20
_OVERLAP_DEGREES = {"Little": 0.05, "Some": 0.2, "Much": 1.0}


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
    # The share of rows inside foreign ellipsoids would say more about the setting than about the table.
    rows = dataset.labelled[sample_rows(len(dataset.labelled), 10 * _SAMPLED_ROWS)]
    own, nearest = nearest_classes(dataset.X, dataset.y, rows, _SAMPLED_ROWS // 2)
    mixed = own != nearest
    degree = next(word for word, limit in _OVERLAP_DEGREES.items() if mixed.mean() <= limit)
    # A few rows in many columns fit disjoint ellipsoids whatever their labels, so the neighbours must agree.
    whole = degree == "Little" and len(regions) == len(dataset.classes) <= _MAX_INTERSECTED
    if whole and not any(a.ellipsoid.intersects(b.ellipsoid) for a, b in combinations(regions, 2)):
        return "They lie apart: each fits one ellipsoid, and no two meet."
    line = f"{degree} overlap: {wording.percent(mixed.mean())} of rows lie nearest to a row of another class"
    if len(dataset.classes) == 2 or not mixed.any():
        return line + "."
    pairs, counts = np.unique(np.sort([own[mixed], nearest[mixed]], axis=0), axis=1, return_counts=True)
    names = [wording.quoted(dataset.classes[i]) for i in pairs[:, counts.argmax()]]
    return f"{line}, most between {wording.listing(names)}."
