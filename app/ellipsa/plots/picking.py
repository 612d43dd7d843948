"""What lies under the pointer, or inside a lasso."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage, QPainter

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.project.view import CardId

from .finding_layers import ring_shapes
from .layer import Canvas, Viewport, polyline
from .name_layer import region_named_at

_REACH = 6
_ON_MARKER = 2
_BADGE_REACH = 14


@dataclass(frozen=True)
class Hit:
    """At most one of them is set."""

    card: CardId | None = None
    region: int | None = None
    row: int | None = None
    """Of the batch on show, or else of the reference."""


def hit_at(canvas: Canvas, point: QPointF) -> Hit:
    """A ring's number or an outline's name, or else whichever of a row and an outline is nearer."""
    for ring, _, badge in ring_shapes(canvas):
        if (badge - point).manhattanLength() < _BADGE_REACH:
            return Hit(card=ring.card)
    if (named := region_named_at(canvas, point)) is not None:
        return Hit(region=named)
    row, row_gap = _nearest_row(canvas, point)
    region, region_gap = _nearest_outline(canvas, point)
    if min(row_gap, region_gap) > _REACH:
        return Hit()
    return Hit(row=row) if row_gap <= max(region_gap, _ON_MARKER) else Hit(region=region)


def rows_in(canvas: Canvas, polygon: Floats) -> Ints:
    """Looks the rows up in a painted mask, so that the time does not grow with the lasso's corners."""
    mask = QImage(
        int(canvas.viewport.width) + 1, int(canvas.viewport.height) + 1, QImage.Format.Format_Alpha8
    )
    mask.fill(0)
    path = polyline(polygon)
    path.setFillRule(Qt.FillRule.WindingFill)
    with QPainter(mask) as painter:
        painter.fillPath(path, Qt.GlobalColor.black)
    inside = np.frombuffer(mask.constBits(), np.uint8).reshape(mask.height(), -1)
    rows, pixels = _rows_within(canvas, canvas.viewport)
    x, y = pixels.astype(np.intp).T
    return rows[inside[y, x] > 0]


def _nearest_row(canvas: Canvas, point: QPointF) -> tuple[int, float]:
    x, y = canvas.viewport.place(point)
    dx, dy = np.abs(_REACH / canvas.viewport.scale)
    rows, pixels = _rows_within(canvas, Viewport((x - dx, x + dx, y - dy, y + dy), 1, 1))
    gaps = np.hypot(*(pixels - (point.x(), point.y())).T)
    return (int(rows[gaps.argmin()]), gaps.min()) if len(rows) else (0, np.inf)


def _nearest_outline(canvas: Canvas, point: QPointF) -> tuple[int, float]:
    scene, viewport = canvas.scene, canvas.viewport
    outlines = [outline for outline in scene.outlines if scene.shown[outline.class_id]]
    if not outlines or scene.batch:
        return 0, np.inf
    loops = [(outline.region, loop) for outline in outlines for loop in outline.shape.loops]
    starts, ends = (
        viewport.pixels(np.vstack([loop[part] for _, loop in loops])) for part in (np.s_[:-1], np.s_[1:])
    )
    steps, offsets = ends - starts, (point.x(), point.y()) - starts
    along = np.clip((offsets * steps).sum(axis=1) / np.maximum((steps**2).sum(axis=1), 1e-12), 0, 1)
    gaps = np.hypot(*(offsets - along[:, None] * steps).T)
    regions = np.repeat([region for region, _ in loops], [len(loop) - 1 for _, loop in loops])
    return int(regions[gaps.argmin()]), gaps.min()


def _rows_within(canvas: Canvas, part: Viewport) -> tuple[Ints, Floats]:
    scene = canvas.scene
    xy = scene.batch.xy if scene.batch else scene.projection.xy
    rows = np.flatnonzero(part.holds(xy))
    if not scene.batch:
        rows = rows[scene.shown[scene.analysis.dataset.y[rows]]]
    return rows, canvas.viewport.pixels(xy.take(rows, axis=0))
