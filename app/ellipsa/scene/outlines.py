"""Lines round groups of rows, in the plane of the map."""

from dataclasses import dataclass

import numpy as np
from contourpy import contour_generator
from scipy.ndimage import gaussian_filter

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints, sample_rows
from ellipsa.algorithms.common.progress import Progress
from ellipsa.algorithms.geometry.ellipsoid import Ellipsoid
from ellipsa.algorithms.geometry.enclosing import enclosing_ellipsoid
from ellipsa.analysis.findings.partitions.regions import Region
from ellipsa.project.view import Frame

from .projection import Projection

MAX_OUTLINES = 300
_THINNEST = 1e-3  # of the frame
_TOLERANCE = 1e-3
_FEW, _FEW_SEGMENTS = 5, 8
_FEW_CLASSES, _MANY_CLASSES = 3, 10
_MOST_ROWS = 0.8
CORE_SHARE = 0.95
_FEWEST_TRIMMED = 40
_HIDDEN_SHARE = 0.35
_COMPARED_ROWS = 300
_TURN = np.linspace(0, 2 * np.pi, 97)
_PATCH_CELLS = 110
_PATCH_BLUR = 2.0  # in cells
_BOX_OUTLIERS = 0.03
_MOST_PATCHES = 12
_PATCH_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Ellipse:
    center: Floats
    axes: Floats
    """(2, 2): takes the unit circle to the ellipse."""

    @property
    def loops(self) -> tuple[Floats, ...]:
        return (self.center + np.column_stack([np.cos(_TURN), np.sin(_TURN)]) @ self.axes.T,)

    def holds(self, xy: Floats) -> Bools:
        return np.linalg.norm(np.linalg.solve(self.axes, (xy - self.center).T), axis=0) <= 1 + 1e-6


@dataclass(frozen=True, eq=False)
class Patches:
    """Where a plane tears a group into islands, one ellipse would take in all that lies between them."""

    loops: tuple[Floats, ...]
    """Closed lines of (m, 2) points, the largest first."""

    def holds(self, xy: Floats) -> Bools:
        """By the number of times that a ray to the right crosses the lines."""
        (x0, y0), (x1, y1) = (np.vstack([loop[part] for loop in self.loops]).T for part in np.s_[:-1, 1:])
        x, y = xy.T[..., None]
        spanned = (y0 > y) != (y1 > y)
        crossed = spanned & (x < x0 + (y - y0) / np.where(spanned, y1 - y0, 1) * (x1 - x0))
        return crossed.sum(axis=1) % 2 == 1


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
    chosen = set(largest.values()) if len(largest) <= _FEW else set()
    for index in order:
        if (
            len(chosen) < (_FEW if len(largest) < _MANY_CLASSES else _FEW - 2)
            and sizes[list(chosen)].sum() < _MOST_ROWS * sizes.sum()
        ):
            chosen.add(index)
    return [index for index in order if index in chosen]


def region_outlines(
    regions: tuple[Region, ...], main: list[int], every: bool, projection: Projection, progress: Progress
) -> tuple[Outline, ...]:
    """Smallest first, which is the order to draw them in."""
    outlines: dict[int, Outline] = {}
    classes = {region.class_id for region in regions}
    for index in main:
        progress(0)
        region, drawn = regions[index], outlines.values()
        needed = len(classes) == 1 or (
            len(classes) <= _FEW_CLASSES and all(o.class_id != region.class_id for o in drawn)
        )
        xy = projection.xy[region.rows[sample_rows(len(region.rows), _COMPARED_ROWS)]]
        # Over those that are drawn already it would only add to a tangle, and it is there on request.
        if needed or not drawn or np.any([o.shape.holds(xy) for o in drawn], axis=0).mean() <= _HIDDEN_SHARE:
            outlines[index] = Outline(index, region.class_id, outline_of(region.rows, projection))
    largest = sorted(range(len(regions)), key=lambda index: -len(regions[index].rows))[: MAX_OUTLINES * every]
    for done, index in enumerate(largest):
        progress(done / len(largest))
        if index not in outlines:
            shape = outline_of(regions[index].rows, projection)
            outlines[index] = Outline(index, regions[index].class_id, shape, main=False)
    return tuple(reversed(outlines.values()))


def outline_of(rows: Ints, projection: Projection) -> Ellipse | Patches:
    """Round the bulk of the rows, since a few outliers would stretch it over half the map."""
    xy = projection.xy.take(rows, axis=0)
    corner, size = _corner_and_size(projection.frame)
    framed = np.all((xy >= corner) & (xy <= corner + size), axis=1)
    if not framed.any():
        return enclosing_ellipse(xy, projection)
    if projection.bent:
        return _patches(xy[framed], projection.frame)
    if any(axis.ticks for axis in projection.axes):
        return _boxes(xy[framed], projection)
    xy = xy[framed]
    return enclosing_ellipse(xy[_core((xy - corner) / size)], projection)


def _core(xy: Floats) -> Bools:
    """All but the outermost, by Mahalanobis distance."""
    if len(xy) < _FEWEST_TRIMMED:
        return np.ones(len(xy), bool)
    offsets = xy - xy.mean(axis=0)
    distances = (offsets @ np.linalg.inv(np.cov(offsets.T) + _THINNEST**2 * np.eye(2)) * offsets).sum(axis=1)
    return distances <= np.quantile(distances, CORE_SHARE, method="higher")


def _boxes(xy: Floats, projection: Projection) -> Patches:
    """A rounded box in each category, or pair of categories, that has more than a few of the rows."""
    xy, cells = xy[sample_rows(len(xy), _PATCH_ROWS)], 0
    for axis, places in zip(projection.axes, xy.T, strict=True):
        ticks = np.sort([place for place, _ in axis.ticks])
        cells = cells * (len(ticks) + 1) + np.searchsorted((ticks[1:] + ticks[:-1]) / 2, places)
    counts, margin = np.bincount(cells), 0.008 * _corner_and_size(projection.frame)[1]
    circle = np.column_stack([np.cos(_TURN + 1e-3), np.sin(_TURN + 1e-3)])
    loops = []
    for cell in np.argsort(-counts, kind="stable"):
        if counts[cell] < _BOX_OUTLIERS * counts.max():
            break
        low, high = xy[cells == cell].min(axis=0), xy[cells == cell].max(axis=0)
        loops.append(np.where(circle > 0, high, low) + margin * circle)
    return Patches(tuple(loops))


def _patches(xy: Floats, frame: Frame) -> Patches:
    """The contour of the rows' density that leaves out only outliers."""
    corner, size = _corner_and_size(frame)
    cell, rim = size / _PATCH_CELLS, 12
    cells = ((xy[sample_rows(len(xy), _PATCH_ROWS)] - corner) / cell).astype(int) + rim
    counts = np.zeros((_PATCH_CELLS + 2 * rim,) * 2)
    np.add.at(counts, (cells[:, 1], cells[:, 0]), 1)
    density = gaussian_filter(counts, _PATCH_BLUR * (1.5 if len(xy) < 300 else 1))
    level = 0.6 * np.quantile(density[cells[:, 1], cells[:, 0]], 1 - CORE_SHARE)
    lines = map(np.asarray, contour_generator(z=density, line_type="Separate").lines(level))
    loops = sorted(lines, key=len, reverse=True)[:_MOST_PATCHES]
    return Patches(tuple(corner + (loop - rim + 0.5) * cell for loop in loops))


def _corner_and_size(frame: Frame) -> tuple[Floats, Floats]:
    return np.array(frame[::2]), np.subtract(frame[1::2], frame[::2])
