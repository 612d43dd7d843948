"""Lines round groups of rows, in the plane of the map."""

from dataclasses import dataclass

import numpy as np
from contourpy import contour_generator
from scipy.ndimage import gaussian_filter

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows
from ellipsa.algorithms.common.progress import Progress
from ellipsa.algorithms.geometry.ellipsoid import Ellipsoid
from ellipsa.algorithms.geometry.enclosing import enclosing_ellipsoid
from ellipsa.analysis.findings.partitions.regions import Region
from ellipsa.project.view import Frame

from .projection import Projection

MAX_OUTLINES = 300
_THINNEST = 1e-3  # of the frame
_TOLERANCE = 1e-3
_FEW, _FEW_SEGMENTS = 4, 8
_MOST_ROWS = 0.75
_TURN = np.linspace(0, 2 * np.pi, 97)
_PATCH_CELLS = 110
_PATCH_BLUR = 1.6  # in cells
_PATCH_STRAYS = 0.03
_PATCH_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Ellipse:
    center: Floats
    axes: Floats
    """(2, 2): takes the unit circle to the ellipse."""

    @property
    def loops(self) -> tuple[Floats, ...]:
        return (self.center + np.column_stack([np.cos(_TURN), np.sin(_TURN)]) @ self.axes.T,)


@dataclass(frozen=True, eq=False)
class Patches:
    """Where a plane tears a group into islands, one ellipse would take in all that lies between them."""

    loops: tuple[Floats, ...]
    """Closed lines of (m, 2) points, the longest first."""


@dataclass(frozen=True, eq=False)
class Outline:
    region: int
    class_id: int
    shape: Ellipse | Patches
    main: bool = True
    """One of the few that are named, and that the frame holds whole."""

    @property
    def frame(self) -> Frame:
        points = np.vstack(self.shape.loops)
        low, high = points.min(axis=0), points.max(axis=0)
        (x0, y0), (x1, y1) = low - 0.015 * (high - low), high + 0.015 * (high - low)
        return float(x0), float(x1), float(y0), float(y1)


def enclosing_ellipse(xy: Floats, projection: Projection) -> Ellipse:
    """Solved in units of the frame, since the two axes may differ by many orders of magnitude."""
    corner, size = _corner_and_size(projection.frame)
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


def main_regions(regions: tuple[Region, ...]) -> list[int]:
    """The few that hold most rows, largest first. With few classes, each has its largest among them."""
    sizes = np.array([len(region.rows) for region in regions], int)
    order = np.argsort(-sizes, kind="stable").tolist()
    largest = {regions[index].class_id: index for index in reversed(order)}
    if len(largest) == 1:
        return order[:_FEW_SEGMENTS]
    chosen = set(largest.values()) if len(largest) <= _FEW + 1 else set()
    for index in order:
        if len(chosen) < _FEW and sizes[list(chosen)].sum() < _MOST_ROWS * sizes.sum():
            chosen.add(index)
    return [index for index in order if index in chosen]


def region_outlines(
    regions: tuple[Region, ...], main: list[int], every: bool, projection: Projection, progress: Progress
) -> tuple[Outline, ...]:
    """Smallest first, which is the order to draw them in."""
    largest = sorted(range(len(regions)), key=lambda index: -len(regions[index].rows))[:MAX_OUTLINES]
    drawn = list(dict.fromkeys([*main, *largest * every]))[::-1]
    outlines = []
    for done, index in enumerate(drawn):
        progress(done / len(drawn))
        shape = outline_of(regions[index].rows, projection)
        outlines.append(Outline(index, regions[index].class_id, shape, index in main))
    return tuple(outlines)


def outline_of(rows: Ints, projection: Projection) -> Ellipse | Patches:
    """Round those of the rows that are in the frame, since one wild row would stretch it far beyond."""
    xy = projection.xy.take(rows, axis=0)
    corner, size = _corner_and_size(projection.frame)
    framed = np.all((xy >= corner) & (xy <= corner + size), axis=1)
    if not framed.any():
        return enclosing_ellipse(xy, projection)
    if projection.bent or any(axis.ticks for axis in projection.axes):
        return _patches(xy[framed], projection.frame)
    return enclosing_ellipse(xy[framed], projection)


def _patches(xy: Floats, frame: Frame) -> Patches:
    """The contour of the rows' density that leaves out only strays."""
    corner, size = _corner_and_size(frame)
    cell, rim = size / _PATCH_CELLS, 12
    cells = ((xy[sample_rows(len(xy), _PATCH_ROWS)] - corner) / cell).astype(int) + rim
    counts = np.zeros((_PATCH_CELLS + 2 * rim,) * 2)
    np.add.at(counts, (cells[:, 1], cells[:, 0]), 1)
    density = gaussian_filter(counts, _PATCH_BLUR * (1.5 if len(xy) < 300 else 1))
    level = 0.6 * np.quantile(density[cells[:, 1], cells[:, 0]], _PATCH_STRAYS)
    lines = map(np.asarray, contour_generator(z=density, line_type="Separate").lines(level))
    loops = sorted(lines, key=len, reverse=True)
    return Patches(tuple(corner + (loop - rim + 0.5) * cell for loop in loops))


def _corner_and_size(frame: Frame) -> tuple[Floats, Floats]:
    return np.array(frame[::2]), np.subtract(frame[1::2], frame[::2])
