"""Ellipses in the plane of the map."""

from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Floats
from ellipsa.algorithms.common.progress import Progress
from ellipsa.algorithms.geometry.ellipsoid import Ellipsoid
from ellipsa.algorithms.geometry.enclosing import enclosing_ellipsoid
from ellipsa.analysis.findings.partitions.regions import Region

from .projection import Projection

MAX_OUTLINES = 300
_THINNEST = 1e-3  # of the frame
_TOLERANCE = 1e-3


@dataclass(frozen=True, eq=False)
class Ellipse:
    center: Floats
    axes: Floats
    """(2, 2): takes the unit circle to the ellipse."""


@dataclass(frozen=True, eq=False)
class Outline:
    region: int
    class_id: int
    ellipse: Ellipse
    weight: float
    """The region's size, from 0 to 1 for the bulk of its class."""


def enclosing_ellipse(xy: Floats, projection: Projection) -> Ellipse:
    """Solved in units of the frame, since the two axes may differ by many orders of magnitude."""
    x0, x1, y0, y1 = projection.frame
    corner, size = np.array([x0, y0]), np.array([x1 - x0, y1 - y0])
    ellipsoid = enclosing_ellipsoid((xy - corner) / size, tol=_TOLERANCE)
    directions, radii = ellipsoid.principal_axes()
    axes = directions * np.maximum(radii, _THINNEST)
    return Ellipse(corner + size * ellipsoid.center, size[:, None] * axes)


def shadow(ellipsoid: Ellipsoid, projection: Projection) -> Ellipse | None:
    """The ellipsoid's exact outline, which only a linear view has."""
    if projection.basis is None:
        return None
    scale = np.linalg.norm(projection.basis, axis=0)
    flat = ellipsoid.shadow(projection.basis / scale)
    directions, radii = flat.principal_axes()
    return Ellipse(flat.center * scale + projection.offset, scale[:, None] * directions * radii)


def region_outlines(
    regions: tuple[Region, ...], projection: Projection, progress: Progress
) -> tuple[Outline, ...]:
    """Round the members of the largest regions, smallest first, which is the order to draw them in."""
    if not regions:
        return ()
    sizes = np.array([len(region.rows) for region in regions])
    classes = np.array([region.class_id for region in regions])
    largest_of_class = np.zeros(classes.max() + 1)
    np.maximum.at(largest_of_class, classes, sizes)
    # Between its own class and the whole table, so that a small class still gets a visible outline.
    weights = sizes / np.sqrt(largest_of_class[classes] * sizes.max())
    drawn = np.argsort(weights, kind="stable")[-MAX_OUTLINES:]
    outlines = []
    for done, index in enumerate(drawn):
        progress(done / len(drawn))
        ellipse = enclosing_ellipse(projection.xy.take(regions[index].rows, axis=0), projection)
        outlines.append(Outline(int(index), int(classes[index]), ellipse, float(weights[index])))
    return tuple(outlines)
