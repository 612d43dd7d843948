"""Sequential ellipsoidal partitioning."""

from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed

from ..arrays import Floats, Ints
from ..geometry.ellipsoid import Ellipsoid
from ..geometry.enclosing import enclose
from ..progress import Progress, part, silent
from .cuts import K, cut
from .points import Points, distinct_points
from .solvers import Solvers, solvers_named


@dataclass(frozen=True, eq=False)
class Partition:
    label: int
    rows: Ints
    foreign_rows: Ints
    ellipsoid: Ellipsoid

    @property
    def impurities(self) -> int:
        return len(self.foreign_rows)


@dataclass(frozen=True, eq=False)
class Partitioning:
    partitions: tuple[Partition, ...]
    max_impurities: int
    assignment: Ints
    solver: str


def auto_impurities(n_rows: int) -> int:
    return max(2, round(n_rows * 0.02))


def partition_rows(
    X: Floats,
    y: Ints,
    max_impurities: int | None = None,
    solver: str = "fast",
    progress: Progress = silent,
    n_jobs: int = 1,
) -> Partitioning:
    X, y = np.asarray(X, dtype=float), np.asarray(y)
    if max_impurities is None:
        max_impurities = auto_impurities(len(X))
    points = distinct_points(X, y, part(progress, 0, 0.05))
    solvers = solvers_named(solver)
    found = []
    for label in np.unique(y):
        found += _Cover(points, int(label), max_impurities, solvers, progress).run()
    found.sort(key=lambda f: -points.counts[f[1]].sum())
    of_point = np.empty(len(points.X), dtype=np.intp)
    for number, f in enumerate(found):
        of_point[f[1]] = number
    assignment = of_point[points.of_row]
    order = np.argsort(points.of_row, kind="stable")
    ends = np.cumsum(points.counts)

    def rows(chosen: Ints) -> Ints:
        counts = points.counts[chosen]
        return np.sort(order[np.repeat(ends[chosen] - np.cumsum(counts), counts) + np.arange(counts.sum())])

    partitions = tuple(Partition(label, rows(m), rows(f), e) for label, m, f, e in found)
    return Partitioning(partitions, max_impurities, assignment, solver)


class _Cover:
    def __init__(self, points: Points, label: int, allowed: int, solvers: Solvers, progress: Progress):
        self.points, self.label, self.allowed, self.solvers = points, label, allowed, solvers
        self.progress = progress
        self.foreign = points.y != label
        self.waiting = ~self.foreign
        self.stride = max(allowed // 64, 1)
        self.marks = np.zeros(len(points.X), dtype=bool)

    def run(self):
        stack = [np.flatnonzero(self.waiting)]
        found, size = [], 1
        while stack:
            group = np.empty(0, dtype=np.intp)
            while stack:
                top = stack[-1] = stack[-1][self.waiting[stack[-1]]]
                if len(group) and len(group) + len(top) > K["pool"] * size:
                    break
                group = np.concatenate([group, stack.pop()])
            if len(group):
                group.sort()
                found.append(self.peel(group, stack))
                size = len(found[-1][1])
        return found

    def intruders(self, inside, members):
        found = inside[self.foreign[inside]]
        places = self.points.places
        self.marks[places[members]] = True
        found = found[~self.marks[places[found]]]
        self.marks[places[members]] = False
        return found

    def peel(self, members, stack):
        points = self.points
        while True:
            self.progress(0.5)
            K["steps"] = K.get("steps", 0) + 1
            rows = points.X.take(members, axis=0)
            ellipsoid = enclose(rows, K["tol"], self.solvers.volume)
            for stride in {self.stride: 0, 1: 0}:
                inside = points.inside(ellipsoid, stride)
                intruders = self.intruders(inside, members)
                count = stride * points.counts[intruders].sum()
                if count > self.allowed:
                    break
            else:
                members = inside[self.waiting[inside]]
                self.waiting[members] = False
                return self.label, members, self.intruders(inside, members), ellipsoid
            if len(members) == 1:
                ellipsoid = ellipsoid.scaled(1e-12)
                self.waiting[members] = False
                return self.label, members, intruders[:0], ellipsoid
            keep = cut(rows, points.X[intruders], ellipsoid, self.allowed / count, self.solvers)
            stack.append(members[~keep])
            members = members[keep]
