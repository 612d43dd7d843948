"""The ways to divide a group of members. Each gives a mask of those that stay, never all or none."""

import numpy as np

from ..arrays import Bools, Floats
from ..geometry.ellipsoid import Ellipsoid
from .solvers import Solvers

_HULL_ROWS = 256  # of each side: the direction of a cut needs no more
_HULL_SHARE = 0.7  # the paper's K, as a share of a side's rows
_HULL_TOL = 0.01
_SLIVER = 2.5  # an ellipsoid this many times as long as wide is cut across, not along
_FEWEST_KEPT, _MOST_KEPT = 0.5, 0.95
_ALWAYS_CUT_TO = 0.8  # where the allowance is far exceeded
_SHRINK_POWER = 0.3  # intruders fall at best with about the third power of the share kept
_TWO_MEANS_STEPS = 3
_SMALLEST_GROUP = 5
_GROUP_GAP = 2.2  # in standard deviations across the gap
_STRAY_GAP = 3.0  # in radii of the larger side
_MOST_WITH_STRAYS = 40  # in a larger group, a few far rows are only its tail


def cut(
    members: Floats, intruders: Floats, ellipsoid: Ellipsoid, room: float, units: Floats, solvers: Solvers
) -> Bools:
    """Drop the members nearest to the intruders, of which only the share `room` may stay inside.

    The cut is normal to the gap between the two reduced hulls, in the coordinates where the
    ellipsoid is a ball. Hulls that overlap give no direction, as when a class surrounds another, and
    then the members are split in two.
    """
    if not _is_sliver(ellipsoid.span / units):
        own = (thinned(members, _HULL_ROWS) - ellipsoid.center) @ ellipsoid.whitener
        foreign = (thinned(intruders, _HULL_ROWS) - ellipsoid.center) @ ellipsoid.whitener
        gap = solvers.hull_gap(own, foreign, _reduced(own), _reduced(foreign), _HULL_TOL)
        away = ellipsoid.whitener @ gap
        if gap @ gap > 0:
            heights = members @ away
            return _highest(heights, _share_to_keep(heights, intruders @ away, room))
    return _two_means(members, units)


def far_group(members: Floats, units: Floats, class_radius: float) -> Bools | None:
    """Drop the smaller side of a wide empty gap, if the members have one."""
    n = len(members)
    if n <= _SMALLEST_GROUP:
        return None
    sample = thinned(members, _HULL_ROWS)
    middle = sample.mean(axis=0)
    reach = _ball(middle, units).squared_distance(members)
    # Look towards a row that is far, but has company as far.
    rank = n - min(_SMALLEST_GROUP, 1 + n // (2 * _SMALLEST_GROUP))
    towards = np.argpartition(reach, rank)[rank]
    if reach[towards] <= (class_radius / 2) ** 2:
        return None
    heights = members @ ((members[towards] - middle) / units**2 / reach[towards] ** 0.5)
    ordered = np.sort(heights)
    margin = 1 if n <= _MOST_WITH_STRAYS else _SMALLEST_GROUP
    below = margin + int(np.diff(ordered[margin - 1 : n - margin + 1]).argmax())
    gap = ordered[below] - ordered[below - 1]
    if gap <= class_radius / 2:
        return None
    keep = (heights < ordered[below]) == (2 * below >= n)
    if min(below, n - below) >= _SMALLEST_GROUP:
        wide = gap > _GROUP_GAP * heights[keep].std()
    else:
        wide = max(below, n - below) >= _SMALLEST_GROUP and gap > _STRAY_GAP * radius(members[keep], units)
    return keep if wide else None


def radius(rows: Floats, units: Floats) -> float:
    """The root mean square distance of rows from their mean."""
    return float((rows.var(axis=0) / units**2).sum() ** 0.5)


def thinned(rows: Floats, at_most: int) -> Floats:
    """Evenly spaced rows, as a view."""
    return rows[:: 1 + (len(rows) - 1) // at_most]


def _reduced(rows: Floats) -> int:
    return max(int(len(rows) * _HULL_SHARE), 1)


def _is_sliver(semi_axes: Floats) -> bool:
    if len(semi_axes) < 2:
        return True
    squared_radii = np.linalg.eigvalsh(semi_axes @ semi_axes.T)
    return bool(squared_radii[-1] > _SLIVER**2 * squared_radii[-2])


def _share_to_keep(heights: Floats, foreign_heights: Floats, room: float) -> float:
    """The members beyond all the intruders that must go, within limits that keep the steps few."""
    rank = len(foreign_heights) - 1 - int(room * len(foreign_heights))
    clear = np.count_nonzero(heights > np.partition(foreign_heights, rank)[rank]) / len(heights)
    return min(max(min(clear, _ALWAYS_CUT_TO), room**_SHRINK_POWER, _FEWEST_KEPT), _MOST_KEPT)


def _highest(heights: Floats, share: float) -> Bools:
    dropped = min(max(round(len(heights) * (1 - share)), 1), len(heights) - 1)
    keep = np.ones(len(heights), dtype=bool)
    keep[np.argpartition(heights, dropped)[:dropped]] = False
    return keep


def _two_means(members: Floats, units: Floats) -> Bools:
    """The larger of two compact halves."""
    sample = thinned(members, _HULL_ROWS) / units
    middle = sample.mean(axis=0)
    sample -= middle
    direction = sample[np.square(sample).sum(axis=1).argmax()]
    direction, level = (sample @ direction) @ sample, 0.0
    for _ in range(_TWO_MEANS_STEPS):
        side = sample @ direction > level
        count = np.count_nonzero(side)
        if count in (0, len(side)):
            break
        upper = side @ sample / count
        lower = -upper * count / (len(side) - count)
        direction = upper - lower
        level = direction @ (upper + lower) / 2
    heights = members @ (direction / units)
    share = np.count_nonzero(heights > level + middle @ direction) / len(heights)
    return _highest(heights if share >= 0.5 else -heights, min(max(share, 1 - share), _MOST_KEPT))


def _ball(center: Floats, units: Floats) -> Ellipsoid:
    d = len(center)
    return Ellipsoid(center, np.empty((0, d)), np.empty((d, 0)), units)
