"""Sequential ellipsoidal partitioning: every row in an ellipsoid of its own class, with few foreign rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.progress import Progress, part, silent
from ellipsa.algorithms.common.threads import in_parallel
from ellipsa.algorithms.geometry.ellipsoid import Ellipsoid

from .covering import Covering, Patch
from .distinct_rows import LabelledPoints, distinct_rows
from .impurities import auto_impurities, class_overlap
from .solvers import Solvers, solvers_named

_POINTS_WORTH_THREADS = 20_000
_SORTING_SHARE = 0.05
_LARGEST_VALUE = 1e120  # so that squared distances do not overflow


@dataclass(frozen=True, eq=False)
class Partition:
    """Rows of one class, and the smallest ellipsoid round them, or in many dimensions one near it."""

    label: Any
    """The class: its id, or the user's own label in `SEPClassifier.partitions_`."""
    rows: Ints
    foreign_rows: Ints
    """Rows of other classes inside the ellipsoid, except those that coincide with a member."""
    ellipsoid: Ellipsoid

    @property
    def impurities(self) -> int:
        return len(self.foreign_rows)


@dataclass(frozen=True, eq=False)
class Partitioning:
    partitions: tuple[Partition, ...]
    """Largest first."""
    max_impurities: int
    assignment: Ints
    """(n,) the partition of each row."""
    solver: str = "fast"


def partition_rows(
    X: Floats,
    y: Ints,
    max_impurities: int | None = None,
    solver: str = "fast",
    progress: Progress = silent,
    n_jobs: int = 1,
) -> Partitioning:
    """Partition finite rows X (n, d) of classes y (n,), numbered from 0, each class against the rest.

    No ellipsoid holds more than `max_impurities` foreign rows. None chooses that number from the
    table's size and overlap. The result does not depend on `n_jobs`.
    """
    solvers = solvers_named(solver)
    X, y = np.ascontiguousarray(X, dtype=float), np.asarray(y)
    if not max(X.max(), -X.min()) < _LARGEST_VALUE:
        raise ValueError(f"X must be finite and below {_LARGEST_VALUE:g} in size. Scale its columns.")
    if max_impurities is None:
        max_impurities = auto_impurities(len(X), X.shape[1], class_overlap(X, y))
    elif max_impurities < 0:
        raise ValueError(f"max_impurities must be 0 or more, got {max_impurities}.")
    points = distinct_rows(X, y, part(progress, 0, _SORTING_SHARE))
    partitions = _cover_classes(points, max_impurities, solvers, part(progress, _SORTING_SHARE, 1), n_jobs)
    partitions.sort(key=lambda partition: -len(partition.rows))
    assignment = np.empty(len(X), dtype=np.intp)
    for number, partition in enumerate(partitions):
        assignment[partition.rows] = number
    progress(1.0)
    return Partitioning(tuple(partitions), int(max_impurities), assignment, solver)


def _cover_classes(
    points: LabelledPoints, allowed: int, solvers: Solvers, progress: Progress, n_jobs: int
) -> list[Partition]:
    sizes = np.bincount(points.y)
    covered = [0] * len(sizes)

    def cover(label: int, _: Progress) -> list[Partition]:
        def report(count: int) -> None:
            covered[label] = count
            # The bulk goes quickly, and the last rows take the most ellipsoids.
            progress((sum(covered) / len(points.y)) ** 2)

        return [
            _in_rows(patch, points) for patch in Covering(points, label, allowed, solvers, report).patches()
        ]

    threads = n_jobs if len(points.y) >= _POINTS_WORTH_THREADS else 1
    by_class = in_parallel(cover, np.flatnonzero(sizes).tolist(), silent, threads, fewest=2)
    return [partition for partitions in by_class for partition in partitions]


def _in_rows(patch: Patch, points: LabelledPoints) -> Partition:
    return Partition(patch.label, points.rows(patch.members), points.rows(patch.intruders), patch.ellipsoid)
