"""The layers that draw rows: the reference, the selected batch and the selection."""

import numpy as np
from PySide6.QtGui import QColor, QPainter

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows

from .density import density_image
from .figure import pen
from .layer import Canvas, Layer, draw_image
from .markers import Marker, draw_markers
from .theme import Theme

MAX_MARKERS = 22_000
_MAX_BATCH_MARKERS = 5_000
_MAX_EDGED = 300
_PROBED_ROWS = 5_000
_DENSITY_CELL = 2
_FADED = 0.3
EXPANDED_DASHES = (4, 3)


def class_markers(
    theme: Theme, n_classes: int, size: float, opacity: float, edge: str | None
) -> tuple[Marker, ...]:
    """One for each class, and last a hollow one for rows with no label."""
    markers = (Marker(i, size, theme.class_colour(i), opacity, edge, 0.8) for i in range(n_classes))
    return (*markers, Marker(0, size, None, edge=theme.muted))


def batch_markers(theme: Theme, size: float = 5) -> tuple[Marker, Marker]:
    """For an ordinary row, and for an unusual one."""
    return Marker(0, size, theme.ink, 0.85), Marker(3, size + 4, theme.alert, edge=theme.paper)


def marker_size(count: int, canvas: Canvas) -> float:
    """Smaller as they crowd, in a few steps so that zooming does not make them shimmer."""
    room = np.sqrt(canvas.viewport.width * canvas.viewport.height / max(count, 1))
    return float(np.clip(np.round(2 * (2.2 + 0.16 * room)) / 2, 3, 7.5))


class RowsLayer(Layer):
    def draw(self, painter: QPainter, canvas: Canvas) -> None:
        scene = canvas.scene
        if canvas.selection or scene.batch:
            painter.setOpacity(_FADED)
        edge = canvas.theme.paper if scene.membership else None
        _draw_classes(painter, canvas, scene.projection.xy, scene.analysis.dataset.y, edge)


class BatchLayer(Layer):
    def draw(self, painter: QPainter, canvas: Canvas) -> None:
        batch, viewport = canvas.scene.batch, canvas.viewport
        if batch is None:
            return
        for class_id, ellipse in batch.expanded:
            outline = pen(canvas.theme.class_colour(class_id), 2, dashes=EXPANDED_DASHES)
            painter.strokePath(viewport.path(ellipse), outline)
        painter.setOpacity(_FADED if canvas.selection else 1)
        markers = batch_markers(canvas.theme, marker_size(4 * len(batch.xy), canvas))
        for kind, xy in enumerate([batch.xy, batch.xy[batch.unusual]]):
            draw_markers(painter, _some_pixels(xy, canvas), markers, kind, canvas.vector)


class SelectionLayer(Layer):
    def draw(self, painter: QPainter, canvas: Canvas) -> None:
        scene, theme = canvas.scene, canvas.theme
        if canvas.selection is None:
            return
        rows = canvas.selection.rows
        if scene.batch:
            markers = (Marker(0, 7, theme.accent, edge=theme.ink),)
            draw_markers(painter, _some_pixels(scene.batch.xy[rows], canvas), markers, 0, canvas.vector)
        else:
            xy, classes = scene.projection.xy.take(rows, axis=0), scene.analysis.dataset.y[rows]
            _draw_classes(painter, canvas, xy, classes, theme.ink if len(rows) <= _MAX_EDGED else None)
            if len(rows) == 1:
                Marker(0, 20, None, edge=theme.ink, edge_width=1.5).draw(
                    painter, *canvas.viewport.pixels(xy[0])
                )


def _some_pixels(xy: Floats, canvas: Canvas) -> Floats:
    if len(xy) > _MAX_BATCH_MARKERS:
        xy = xy[sample_rows(len(xy), 20 * _MAX_BATCH_MARKERS)]
    xy = xy[canvas.viewport.holds(xy)]
    return canvas.viewport.pixels(xy[:: len(xy) // _MAX_BATCH_MARKERS + 1])


def _draw_classes(painter: QPainter, canvas: Canvas, xy: Floats, classes: Ints, edge: str | None) -> None:
    """As markers, or as a density where there are too many in view to tell apart."""
    viewport, shown = canvas.viewport, canvas.scene.shown
    stride = len(xy) // _PROBED_ROWS + 1
    if stride * np.count_nonzero(viewport.holds(xy[::stride]) & shown[classes[::stride]]) > MAX_MARKERS:
        colours = [QColor(canvas.theme.class_colour(i)) for i in (*range(len(shown) - 1), -1)]
        palette = np.array([(c.red(), c.green(), c.blue(), 1) for c in colours], np.float32) * shown[:, None]
        shape = (int(viewport.height / _DENSITY_CELL) + 1, int(viewport.width / _DENSITY_CELL) + 1)
        image = density_image(xy, classes, palette, viewport.frame, shape)
        draw_image(painter, viewport.rect, image, smooth=False)
        return

    rows = np.flatnonzero(viewport.holds(xy))
    rows = rows[shown[classes[rows]]]
    # A fixed shuffle, or in a file sorted by class the last class would cover the others.
    rows = rows[np.argsort(rows * 2654435761 % 2**32)]
    size = marker_size(len(rows), canvas)
    markers = class_markers(canvas.theme, len(shown) - 1, size, 0.8, edge if size > 4 else None)
    draw_markers(painter, viewport.pixels(xy[rows]), markers, classes[rows], canvas.vector)
