"""The ellipsoids that the map outlines, with rows of the table."""

from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Ints
from ellipsa.algorithms.geometry.ellipsoid import Ellipsoid
from ellipsa.algorithms.sepc.partitioning import Partitioning
from ellipsa.analysis.findings.clusters.areas import ClassClusters
from ellipsa.data.dataset import Dataset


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


def partition_regions(dataset: Dataset, partitioning: Partitioning) -> tuple[Region, ...]:
    rows = dataset.labelled
    return tuple(
        Region(int(p.label), rows[p.rows], rows[p.foreign_rows], p.ellipsoid) for p in partitioning.partitions
    )


def area_regions(only: ClassClusters) -> tuple[Region, ...]:
    areas = zip(only.areas, only.ellipsoids, strict=True)
    return tuple(Region(0, rows, np.arange(0), ellipsoid) for rows, ellipsoid in areas if len(rows))


def region_noun(dataset: Dataset) -> str:
    return "partition" if len(dataset.classes) > 1 else "segment"
