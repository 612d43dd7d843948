"""Cover one class with ellipsoids, one after another, each within the allowance of foreign rows."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.geometry.ellipsoid import Ellipsoid
from ellipsa.algorithms.geometry.enclosing import covariance_ellipsoid, enclose, enclose_quickly

from .constants import SEPC
from .cuts import cut, far_group, needle_halves, radius, thinned
from .distinct_rows import LabelledPoints
from .lenses import Lenses
from .solvers import Solvers

_TOL = 0.005
_TOL_OF_MANY = 0.02  # the solver's steps grow with the rows on the surface, and this lengthens an axis by 1%
_DRAFT_TOL = 0.05
_DRAFT_ROWS = 1500  # a larger group is first judged by the ellipsoid of this many of its members
_SAMPLED_ALLOWANCE = 100  # intruders are first counted in a sample that may hold about this many,
_NEXT_SAMPLE = 8  # then in one this many times as large,
_CLEARLY_WITHIN = 0.7  # unless they fill less than this share of the allowance
_MANY_COLUMNS = 24  # from which large groups get lenses, and ellipsoids that are only near the smallest
_ROWS_PER_COLUMN = 6  # with twice as many columns, the exact solver falls behind from this size
_SHAPE_ROWS = 6000  # give a class's covariance


class Patch(NamedTuple):
    """A partition in terms of `LabelledPoints`. Its intruders are the foreign points inside it."""

    label: int
    members: Ints
    intruders: Ints
    ellipsoid: Ellipsoid


class _Trial(NamedTuple):
    ellipsoid: Ellipsoid
    inside: Ints
    intruders: Ints
    impurities: int
    """The rows that the intruders stand for. An estimate, if only a sample was looked at."""


class Covering:
    """The state of one class's covering. `report` gets the number of points covered so far."""

    def __init__(
        self,
        points: LabelledPoints,
        label: int,
        allowed: int,
        solvers: Solvers,
        report: Callable[[int], None],
    ) -> None:
        self._points, self._label, self._allowed, self._solvers = points, label, allowed, solvers
        self._report = report
        self._foreign = points.y != label
        self._waiting = ~self._foreign
        self._covered = 0
        self._leftovers: list[Ints] = [np.flatnonzero(self._waiting)]
        sample = points.X[thinned(self._leftovers[0], _DRAFT_ROWS)]
        # With one class there is nothing to partition, however far apart its rows lie.
        self._radius = radius(sample, points.units) if self._foreign.any() else np.inf
        self._stride = max(allowed // _SAMPLED_ALLOWANCE, 1)

    def patches(self) -> Iterator[Patch]:
        yield from self._lenses()
        size = 0
        while len(group := self._next_group(SEPC.pool_factor * size)):
            patch = self._shrink(group, self._leftovers)
            if self._points.X.shape[1] <= SEPC.growth_columns:
                patch = self._grow(patch)
            size = len(patch.members)
            yield self._settled(patch)

    def _settled(self, patch: Patch) -> Patch:
        self._waiting[patch.members] = False
        self._covered += len(patch.members)
        return patch

    def _lenses(self) -> Iterator[Patch]:
        """Slices of a large class in many dimensions, for as long as they are large themselves."""
        points, own = self._points, self._leftovers[0]
        if points.X.shape[1] < _MANY_COLUMNS or len(own) <= 2 * _DRAFT_ROWS or len(own) == len(points.X):
            return
        shape = covariance_ellipsoid(points.X[thinned(own, _SHAPE_ROWS)])
        if len(shape.span) < _MANY_COLUMNS:
            return
        lenses = Lenses(points, ~self._foreign, shape, self._allowed, self._tick)
        while lenses.needed and len(own) - self._covered > 2 * _DRAFT_ROWS:
            self._tick()
            if (found := lenses.fullest(self._waiting)) is None:
                return
            lens, inside = found
            patch = self._patch(inside, lens)
            if len(patch.members) < _DRAFT_ROWS or points.counts[patch.intruders].sum() > self._allowed:
                return
            if (
                far_group(points.X[lenses.with_farthest(patch.members)], points.units, self._radius)
                is not None
            ):
                return
            yield self._settled(patch)

    def _next_group(self, size: int) -> Ints:
        """The latest leftovers, which lie close together, pooled up to `size` points."""
        group: Ints = np.empty(0, dtype=np.intp)
        while self._leftovers:
            latest = self._leftovers.pop()
            latest = latest[self._waiting[latest]]
            if len(group) and len(group) + len(latest) > size:
                self._leftovers.append(latest)
                break
            group = np.concatenate([group, latest])
        return np.sort(group)

    def _shrink(self, members: Ints, leftovers: list[Ints]) -> Patch:
        """Cut until the ellipsoid is pure enough, then let it take in all waiting points that it holds."""
        points = self._points
        rows = points.X.take(members, axis=0)
        while True:
            ellipsoid, inside, intruders, count = self._examine(members, rows)
            if count <= self._allowed:
                keep = far_group(rows, points.units, self._radius)
                if keep is None and self._covered:
                    keep = needle_halves(rows, ellipsoid, points.units, self._radius)
                if keep is None:
                    leftovers.append(members)  # those that growing gives up must not be lost
                    return self._patch(inside, ellipsoid)
            elif len(members) == 1:
                # A foreign point is a hair away, and has to be told from a coinciding one.
                ellipsoid = ellipsoid.scaled(float(ellipsoid.distance(points.X[intruders]).min()) / 2)
                return Patch(self._label, members, intruders[:0], ellipsoid)
            else:
                foreign = points.X.take(thinned(intruders, _DRAFT_ROWS), axis=0)
                keep = cut(rows, foreign, ellipsoid, self._allowed / count, points.units, self._solvers)
            leftovers.append(members[~keep])
            members, rows = members[keep], rows.compress(keep, axis=0)

    def _examine(self, members: Ints, rows: Floats) -> _Trial:
        """Samples are enough to reject a group. Only a count over all points can accept it."""
        stride = self._stride if len(members) > 1 else 1
        tol = _TOL_OF_MANY if len(rows) > _DRAFT_ROWS else _TOL
        if len(rows) > 2 * _DRAFT_ROWS:
            draft = self._look_inside(self._enclose(thinned(rows, _DRAFT_ROWS), _DRAFT_TOL), members, stride)
            if draft.impurities > self._allowed:
                return draft
        trial = self._look_inside(self._enclose(rows, tol), members, stride)
        while trial.impurities <= self._allowed and stride > 1:
            # A count in doubt is repeated on a larger sample, which is far cheaper than all points.
            doubtful = trial.impurities > _CLEARLY_WITHIN * self._allowed and stride >= 2 * _NEXT_SAMPLE
            stride = stride // _NEXT_SAMPLE if doubtful else 1
            trial = self._look_inside(trial.ellipsoid, members, stride)
        return trial

    def _enclose(self, rows: Floats, tol: float) -> Ellipsoid:
        n, d = rows.shape
        many = _ROWS_PER_COLUMN * d if d >= 2 * _MANY_COLUMNS else 2 * _DRAFT_ROWS
        if self._solvers.may_approximate and d >= _MANY_COLUMNS and n > many:
            return enclose_quickly(rows, _TOL_OF_MANY, self._tick)
        return enclose(rows, tol, self._solvers.volume, self._tick)

    def _look_inside(self, ellipsoid: Ellipsoid, members: Ints, stride: int) -> _Trial:
        self._tick()
        inside = self._points.inside(ellipsoid, stride, self._tick)
        intruders = self._intruders(inside, members)
        return _Trial(ellipsoid, inside, intruders, stride * int(self._points.counts[intruders].sum()))

    def _grow(self, patch: Patch) -> Patch:
        """Add the nearest waiting points and cut again, for as long as the patch gains by it.

        A straight cut gives up more than it must. This wins that back, and moves the ellipsoid
        towards the middle of its class.
        """
        growth, failed_before = SEPC.growth, False
        for _ in range(SEPC.growth_rounds):
            size = len(patch.members)
            if size < SEPC.min_rows_to_grow:
                break
            near = self._nearest_waiting(patch.ellipsoid, size + 1 + int(growth * size))
            if len(near) <= size:
                break
            grown = self._shrink(near, [])
            if len(grown.members) > size:
                patch = grown
            elif failed_before:
                break
            else:
                growth, failed_before = (len(near) / size - 1) / 3, True
        return patch

    def _nearest_waiting(self, ellipsoid: Ellipsoid, at_most: int) -> Ints:
        near = self._points.inside(ellipsoid.scaled(SEPC.growth_reach))
        near = near[self._waiting[near]]
        if len(near) <= at_most:
            return near
        squared = ellipsoid.squared_distance(self._points.X.take(near, axis=0))
        return np.sort(near[np.argpartition(squared, at_most)[:at_most]])

    def _patch(self, inside: Ints, ellipsoid: Ellipsoid) -> Patch:
        members = inside[self._waiting[inside]]
        return Patch(self._label, members, self._intruders(inside, members), ellipsoid)

    def _intruders(self, inside: Ints, members: Ints) -> Ints:
        return self._points.apart_from(inside[self._foreign[inside]], members)

    def _tick(self, share: float = 0.0) -> None:
        self._report(self._covered)
