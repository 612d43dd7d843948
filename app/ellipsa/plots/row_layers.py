"""The layers that draw rows: the reference, the selected batch and the selection."""

from dataclasses import replace

import numpy as np
from PySide6.QtGui import QColor, QPainter

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints, sample_rows
from ellipsa.scene.colouring import Colouring

from .density import density_image
from .figure import pen
from .layer import Canvas, Layer, draw_image
from .markers import Marker, draw_markers
from .theme import Theme, blend

MAX_MARKERS = 22_000
_MAX_BATCH_MARKERS = 5_000
_MAX_ON_TOP = 8_000
_MAX_EDGED = 300
_PROBED_ROWS = 5_000
_DENSITY_CELL = 2
FADED = 0.3
EXPANDED_DASHES = (4, 3)


def colour_markers(
    theme: Theme, colours: Colouring, size: float, opacity: float, edge: str | None
) -> tuple[Marker, ...]:
    """One for each colour, and last a hollow one for the rows that have none."""
    if colours.palette == "errors":
        fills = [blend(theme.paper, theme.muted, 0.45).name(), theme.alert]
    else:
        palette = (
            replace(theme, ranges=()) if colours.palette == "distinct" else theme.ordered(len(colours.names))
        )
        fills = [palette.class_colour(code) for code in range(len(colours.names))]
    if colours.palette == "falling":
        fills.reverse()
    shaped = colours.palette in ("distinct", "errors") or colours.of == "classes"
    markers = (Marker(code * shaped, size, fill, opacity, edge, 0.8) for code, fill in enumerate(fills))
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
        edge = canvas.theme.paper if scene.membership else None
        if (
            (index := scene.view.plane.region) is not None
            and canvas.selection
            and scene.colours.of == "classes"
        ):
            # The point of this plane is where the other classes lie.
            own = np.arange(len(scene.shown)) == scene.analysis.regions[index].class_id
            for classes, opacity in ((own, FADED / 2), (~own, 2 * FADED)):
                painter.setOpacity(opacity)
                _draw_rows(painter, canvas, slice(None), edge, classes)
            return
        if canvas.selection or scene.batch:
            painter.setOpacity(FADED)
        _draw_rows(painter, canvas, slice(None), edge)


class BatchLayer(Layer):
    def draw(self, painter: QPainter, canvas: Canvas) -> None:
        batch, viewport = canvas.scene.batch, canvas.viewport
        if batch is None:
            return
        for class_id, ellipse in batch.expanded:
            outline = pen(canvas.theme.class_colour(class_id), 2, dashes=EXPANDED_DASHES)
            painter.strokePath(viewport.path(ellipse), outline)
        painter.setOpacity(FADED if canvas.selection else 1)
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
            _draw_rows(painter, canvas, rows, theme.ink if len(rows) <= _MAX_EDGED else None)
            if len(rows) == 1:
                Marker(0, 20, None, edge=theme.ink, edge_width=1.5).draw(
                    painter, *canvas.viewport.pixels(scene.projection.xy[rows[0]])
                )


def _some_pixels(xy: Floats, canvas: Canvas) -> Floats:
    if len(xy) > _MAX_BATCH_MARKERS:
        xy = xy[sample_rows(len(xy), 20 * _MAX_BATCH_MARKERS)]
    xy = xy[canvas.viewport.holds(xy)]
    return canvas.viewport.pixels(xy[:: len(xy) // _MAX_BATCH_MARKERS + 1])


def _draw_rows(
    painter: QPainter, canvas: Canvas, rows: Ints | slice, edge: str | None, classes: Bools | bool = True
) -> None:
    """As markers, or as a density where there are too many in view to tell apart. Rare colours go on top."""
    scene, viewport = canvas.scene, canvas.viewport
    colours, xy, codes = scene.colours, scene.projection.xy[rows], scene.colours.codes[rows]
    shown = scene.shown & classes
    if colours.of != "classes":
        if not shown.all():
            kept = np.flatnonzero(shown[scene.analysis.dataset.y[rows]])
            xy, codes = xy.take(kept, axis=0), codes[kept]
        shown = np.ones(len(colours.counts), bool)
    stride = len(xy) // _PROBED_ROWS + 1
    in_view = stride * int(np.count_nonzero(viewport.holds(xy[::stride]) & shown[codes[::stride]]))
    size = marker_size(in_view, canvas)
    markers = colour_markers(canvas.theme, colours, size, 0.8, edge if size > 4 else None)
    if in_view > MAX_MARKERS:
        marked = colours.on_top & (
            colours.counts[colours.on_top].sum() * in_view <= _MAX_ON_TOP * len(colours.codes)
        )
        fills = [QColor(marker.fill or canvas.theme.muted) for marker in markers]
        palette = (
            np.array([(c.red(), c.green(), c.blue(), 1) for c in fills], np.float32)
            * (shown & ~marked)[:, None]
        )
        shape = (int(viewport.height / _DENSITY_CELL) + 1, int(viewport.width / _DENSITY_CELL) + 1)
        draw_image(painter, viewport.rect, density_image(xy, codes, palette, viewport.frame, shape), False)
        if not marked.any():
            return
        rare = np.flatnonzero(marked[codes])
        xy, codes = xy.take(rare, axis=0), codes[rare]

    drawn = np.flatnonzero(viewport.holds(xy))
    drawn = drawn[shown[codes[drawn]]]
    # A fixed shuffle, or in a file sorted by class the last class would cover the others.
    drawn = drawn[np.argsort(drawn * 2654435761 % 2**32 + (colours.on_top[codes[drawn]].astype(int) << 32))]
    draw_markers(painter, viewport.pixels(xy[drawn]), markers, codes[drawn], canvas.vector)
