"""The ways to divide a group of members. Each gives a mask of those that stay, never all or none."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.lapack import dsyev

from ellipsa.algorithms.common.arrays import Bools, Floats
from ellipsa.algorithms.geometry.ellipsoid import Ellipsoid

from .constants import SEPC
from .solvers import Solvers

_HULL_ROWS = 256  # of each side: the direction of a cut needs no more
_HULL_TOL = 0.1
_TWO_MEANS_STEPS = 3


def cut(
    members: Floats, intruders: Floats, ellipsoid: Ellipsoid, room: float, units: Floats, solvers: Solvers
) -> Bools:
    """Drop the members nearest to the intruders, of which only the fraction `room` may stay inside.

    The cut is normal to the gap between the two reduced hulls. Hulls that overlap give no direction,
    as when a class surrounds another, and then the members are split in two.
    """
    length, width = _longest_radii(ellipsoid, units)
    if length >= SEPC.max_aspect * width:
        return _two_means(members, units)
    # In the coordinates where the ellipsoid is a ball, the columns' scales do not matter.
    own = (thinned(members, _HULL_ROWS) - ellipsoid.center) @ ellipsoid.whitener
    foreign = (thinned(intruders, _HULL_ROWS) - ellipsoid.center) @ ellipsoid.whitener
    ks = [(math.ceil(k * len(own)), math.ceil(k * len(foreign))) for k in SEPC.hull_fractions]
    gaps = np.array(list(solvers.hull_gaps(own, foreign, dict.fromkeys(ks), _HULL_TOL)))
    if len(gaps) == 0:
        return _two_means(members, units)
    # How many members lie beyond all the intruders that must go, for each K.
    rank = len(foreign) - 1 - int(room * len(foreign))
    clear = (gaps @ own.T > np.partition(gaps @ foreign.T, rank)[:, rank, None]).sum(axis=1)
    best = clear.argmax()
    fraction = max(min(clear[best] / len(own), SEPC.kept_if_impure), room**SEPC.shrink_power)
    return _highest(members @ (ellipsoid.whitener @ gaps[best]), fraction)


def far_group(members: Floats, units: Floats, class_radius: float) -> Bools | None:
    """Drop the smaller side of a wide empty gap, if the members have one."""
    n = len(members)
    if n <= SEPC.min_group:
        return None
    middle = _mean(members)
    offsets = members - middle
    reach = np.square(offsets, out=offsets) @ units**-2
    # Look towards a row that is far, but has company as far. A small group's outlier needs none.
    rank = n - min(SEPC.min_group, 1 + n // (2 * SEPC.min_group))
    towards = reach.argpartition(rank)[rank]
    if n <= SEPC.outlier_rows and reach.max() > SEPC.outlier_gap**2 * reach[towards]:
        towards = reach.argmax()
    if reach[towards] <= (class_radius / 2) ** 2:
        return None
    heights = members @ ((members[towards] - middle) / units**2 / reach[towards] ** 0.5)
    ordered = np.sort(heights)
    margin = 1 if n <= SEPC.outlier_rows else SEPC.min_group
    below = margin + int((ordered[margin : n - margin + 1] - ordered[margin - 1 : n - margin]).argmax())
    gap = ordered[below] - ordered[below - 1]
    if gap <= class_radius / 2:
        return None
    keep = (heights < ordered[below]) == (2 * below >= n)
    if min(below, n - below) >= SEPC.min_group:
        wide = gap > SEPC.group_gap * heights[keep].std()
    else:
        is_group = max(below, n - below) >= SEPC.min_group
        wide = is_group and gap > SEPC.outlier_gap * radius(members[keep], units)
    return keep if wide else None


def needle_halves(members: Floats, ellipsoid: Ellipsoid, units: Floats, class_radius: float) -> Bools | None:
    """Split a few outlying members that a long thin ellipsoid joins across the picture."""
    if not 1 < len(members) <= SEPC.needle_rows or not 1 < len(units) <= SEPC.needle_columns:
        return None
    length, width = _longest_radii(ellipsoid, units)
    return _two_means(members, units) if length > max(SEPC.needle_aspect * width, class_radius / 2) else None


def radius(rows: Floats, units: Floats) -> float:
    """The root mean square distance of rows from their mean."""
    offsets = (rows - _mean(rows)) / units
    return float(np.vdot(offsets, offsets) / len(rows)) ** 0.5


def thinned[Item: np.generic](rows: NDArray[Item], at_most: int) -> NDArray[Item]:
    """Evenly spaced rows, as a view."""
    return rows[:: 1 + (len(rows) - 1) // at_most]


def _longest_radii(ellipsoid: Ellipsoid, units: Floats) -> tuple[float, float]:
    """The length and the width, which is 0 for a line."""
    semi_axes = ellipsoid.span / units
    squared: list[float] = dsyev(semi_axes @ semi_axes.T, compute_v=False)[0].tolist()
    *_, width, length = 0.0, *squared
    return abs(length) ** 0.5, abs(width) ** 0.5


def _highest(heights: Floats, fraction: float) -> Bools:
    """The highest `fraction`, within limits that keep the steps of a shrinking group few."""
    fraction = min(max(fraction, SEPC.min_kept), SEPC.max_kept)
    dropped = min(max(round(len(heights) * (1 - fraction)), 1), len(heights) - 1)
    keep = np.ones(len(heights), dtype=bool)
    keep[heights.argpartition(dropped)[:dropped]] = False
    return keep


def _two_means(members: Floats, units: Floats) -> Bools:
    """The larger of two halves, by Lloyd steps on the sum of squares within them."""
    sample = thinned(members, _HULL_ROWS) / units
    middle = _mean(sample)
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
    fraction = np.count_nonzero(heights > level + middle @ direction) / len(heights)
    return _highest(heights if fraction >= 0.5 else -heights, max(fraction, 1 - fraction))


def _mean(rows: Floats) -> Floats:
    """Several times quicker than `rows.mean(axis=0)` on short rows."""
    return np.full(len(rows), 1 / len(rows)) @ rows
