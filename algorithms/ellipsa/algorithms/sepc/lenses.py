"""Ellipsoids for the bulk of a large class in many dimensions, found without solving for the smallest.

There all rows lie about equally far from the middle, and with categories exactly so. The smallest
ellipsoid round a part of the class then holds nearly all foreign rows too, and is slow to find.
A lens has the class's own covariance, but is pressed flat along the direction that best tells the
class from the rest. It holds a slice of the table, whose width follows directly from the allowance.
"""

import numpy as np

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints
from ellipsa.algorithms.common.progress import Progress
from ellipsa.algorithms.geometry.ellipsoid import Ellipsoid

from .cuts import thinned
from .distinct_rows import LabelledPoints

_OUTLYING = 2.5  # times the class's median squared distance: such rows are left to other ellipsoids
_WIDENING = 1.25  # of the squared radius, so that a lens is still thick where the outermost rows lie
_MIDDLES = 32  # the places tried for a lens,
_SEARCH_ROWS = 6000  # on this many rows of each side
_FARTHEST_ROWS = 100
_MARGIN = 1e-6


class Lenses:
    """The lenses of the class `own`, whose covariance is `shape`. Their lengths are in its units."""

    def __init__(
        self, points: LabelledPoints, own: Bools, shape: Ellipsoid, allowed: int, progress: Progress
    ) -> None:
        self._points, self._shape, self._allowed = points, shape, allowed
        self._progress = progress
        self._squared = squared = points.squared_distances(shape, range(len(own)), progress)
        reach = squared.max(where=own & (squared <= _OUTLYING * np.median(squared[own])), initial=0)
        near = points.counts * (squared <= reach)
        members, intruders = near * own, near * ~own
        self.needed = intruders.sum() > allowed
        """False if the class's bulk is pure enough as it is."""
        if not self.needed:
            return
        gap = (members / members.sum() - intruders / intruders.sum()) @ points.X @ shape.whitener
        self._normal = gap / np.linalg.norm(gap) if gap.any() else np.eye(len(gap))[0]
        direction = shape.whitener @ self._normal
        self._heights = points.X @ direction - shape.center @ direction
        self._radius = float(_WIDENING * reach) ** 0.5
        # What is left of a squared distance of 1 for each point's height.
        self._room = 1 - (squared - self._heights**2) / self._radius**2
        self._foreign = np.flatnonzero(~own & (self._room > 0))

    def fullest(self, waiting: Bools) -> tuple[Ellipsoid, Ints] | None:
        """The lens that holds most waiting points within the allowance, and all points inside it."""
        own = np.flatnonzero(waiting & (self._room > 0))
        if len(own) == 0:
            return None
        foreign = self._points.apart_from(self._foreign, own)
        foreign = foreign.repeat(self._points.counts[foreign])
        sample = thinned(own, _SEARCH_ROWS)
        middles = np.quantile(self._heights[sample], (np.arange(_MIDDLES) + 0.5) / _MIDDLES)[:, None]
        limits = self._limit(foreign, middles, _SEARCH_ROWS)
        middle = middles[(self._half_widths(sample, middles) < limits).sum(axis=1).argmax()]
        widths = self._half_widths(own, middle)
        fitting = widths < self._limit(foreign, middle, len(foreign)) * (1 - 2 * _MARGIN)
        half_width = float(widths.max(where=fitting, initial=0)) * (1 + _MARGIN)
        if half_width <= _MARGIN:
            return None
        lens = self._lens(float(middle[0]), half_width)
        near = np.flatnonzero(((self._heights - middle) / half_width) ** 2 <= self._room + _MARGIN**0.5)
        return lens, near[self._points.squared_distances(lens, near, self._progress) <= 1]

    def with_farthest(self, members: Ints) -> Ints:
        """A sample of many members that misses no small group far from the rest."""
        farthest = self._squared[members].argpartition(-_FARTHEST_ROWS)[-_FARTHEST_ROWS:]
        return np.union1d(thinned(members, _SEARCH_ROWS), members[farthest])

    def _half_widths(self, points: Ints, middle: Floats) -> Floats:
        """Of the thinnest lens at that height that holds each point."""
        return np.abs(self._heights[points] - middle) / np.sqrt(self._room[points])

    def _limit(self, foreign: Ints, middle: Floats, sample_size: int) -> Floats:
        """The half width at which the foreign rows exceed the allowance, judged by a sample of them."""
        if len(foreign) <= self._allowed:
            return np.full_like(middle, np.inf)
        sample = thinned(foreign, sample_size)
        rank = self._allowed * len(sample) // len(foreign)
        return np.partition(self._half_widths(sample, middle), rank)[..., rank, None]

    def _lens(self, middle: float, half_width: float) -> Ellipsoid:
        shape, radius = self._shape, self._radius
        along = np.outer(self._normal, self._normal)
        across = np.eye(len(along)) - along
        return Ellipsoid(
            shape.center + middle * self._normal @ shape.span,
            (radius * across + half_width * along) @ shape.span,
            shape.whitener @ (across / radius + along / half_width),
            shape.thickness * radius,
        )
