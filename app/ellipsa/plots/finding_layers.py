"""The layers that draw results: memberships, outlines and the rings round findings."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath

from ellipsa.scene.outlines import Ellipse, shadow
from ellipsa.scene.scene import Membership, Ring, Scene

from .figure import CENTRE, pen
from .layer import Canvas, Layer, draw_image, polyline
from .markers import Marker, draw_markers
from .row_layers import colour_markers
from .theme import Theme, colour, font

MEMBERSHIP_OPACITY = 0.58
BOUNDARY_DASHES = (3, 2)
SHADOW_DASHES = (1, 2)
_BORDER_SHARPNESS = 16
_RING_PADDING = 8
_LONG_RING = 0.11  # of the frame
_WIDE_RING = 0.015  # of the frame's area
_BADGE_RADIUS = 9


def centre_marker(theme: Theme, fill: str) -> Marker:
    return Marker(5, 13, fill, edge=theme.ink, edge_width=1.2)


class MembershipLayer(Layer):
    def draw(self, painter: QPainter, canvas: Canvas) -> None:
        membership, viewport = canvas.scene.membership, canvas.viewport
        if membership is None:
            return
        grid = membership.map
        image = _membership_image(membership, canvas.theme, tuple(canvas.scene.shown[:-1]))
        x0, x1, y0, y1 = grid.frame
        corners = viewport.pixels(np.array([[x0, y1], [x1, y0]]))
        area = QRectF(QPointF(*corners[0]), QPointF(*corners[1]))
        draw_image(painter, area, image, smooth=True)


@lru_cache(maxsize=1)
def _membership_image(membership: Membership, theme: Theme, shown: tuple[bool, ...]) -> NDArray[np.uint8]:
    """Each place in its strongest class's colour. Near ties blend, or the borders would show the grid."""
    layers = membership.map.layers[::-1]
    strongest = layers.max(axis=2, keepdims=True)
    weights = np.maximum(layers / (strongest + 1e-9), 0.5) ** _BORDER_SHARPNESS
    classes = (layer + (membership.class_id or 0) for layer in range(layers.shape[2]))
    colours = {i: colour(theme.class_colour(i)) for i in classes}
    palette = [(c.red(), c.green(), c.blue(), 255 * shown[i]) for i, c in colours.items()]
    image = weights @ np.array(palette, weights.dtype) / weights.sum(axis=2, keepdims=True)
    image[..., 3] *= MEMBERSHIP_OPACITY * strongest[..., 0] * membership.map.presence[::-1]
    return image.round().astype(np.uint8)


class AreasLayer(Layer):
    """The acceptance boundary and the cluster centres, which go over the rows."""

    def draw(self, painter: QPainter, canvas: Canvas) -> None:
        membership, theme = canvas.scene.membership, canvas.theme
        if membership is None:
            return
        for line in membership.boundary:
            painter.strokePath(
                polyline(canvas.viewport.pixels(line)), pen(theme.ink, 1.2, 0.8, BOUNDARY_DASHES)
            )
        for xy, class_id, _ in membership.map.centers:
            if canvas.scene.shown[class_id]:
                marker = centre_marker(theme, theme.class_colour(class_id))
                marker.draw(painter, *canvas.viewport.pixels(np.asarray(xy)))


class OutlinesLayer(Layer):
    def draw(self, painter: QPainter, canvas: Canvas) -> None:
        scene = canvas.scene
        selected = canvas.selection.region if canvas.selection else None
        outlines = [outline for outline in scene.outlines if scene.shown[outline.class_id]]
        # The more there are, the fainter the small ones, or together they would hide the rows.
        faint = float(np.clip(1.6 / np.sqrt(len(outlines) + 1), 0.2, 0.6))
        painter.setOpacity(0.3 if canvas.selection or scene.batch else 1)
        for outline in outlines:
            name, path = (
                canvas.outline_colour(outline.class_id, outline.region),
                canvas.viewport.outline(outline.shape),
            )
            if outline.main and not scene.membership:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
                painter.fillPath(path, colour(name, 0.05))
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            # Qt strokes a line of one pixel many times faster than a wider one.
            wide = outline.main and isinstance(outline.shape, Ellipse)
            painter.strokePath(path, pen(name, 1.6 if wide else 1, 0.9 if outline.main else faint))
        painter.setOpacity(1)
        for index in dict.fromkeys((self._box.pointed_at, selected)):
            if index is not None and index < len(scene.analysis.regions):
                self._draw_marked(painter, canvas, index, index == selected)

    def _draw_marked(self, painter: QPainter, canvas: Canvas, index: int, selected: bool) -> None:
        scene, region = canvas.scene, canvas.scene.analysis.regions[index]
        name = canvas.outline_colour(region.class_id, index)
        painter.strokePath(
            canvas.viewport.outline(scene.outline_of(index)), pen(name, 2.4 if selected else 2)
        )
        if selected and scene.view.all_outlines and (exact := shadow(region.ellipsoid, scene.projection)):
            painter.strokePath(canvas.viewport.path(exact), pen(canvas.theme.ink, 1.4, 0.8, SHADOW_DASHES))


class RingsLayer(Layer):
    def draw(self, painter: QPainter, canvas: Canvas) -> None:
        scene, theme = canvas.scene, canvas.theme
        selection = canvas.selection
        markers = colour_markers(theme, scene.colours, 6.5, 1, theme.ink)
        for ring, path, badge in reversed(ring_shapes(canvas)):
            aside = scene.batch or (selection and selection.card != ring.card)
            painter.setOpacity(0.35 if aside else 1)
            painter.strokePath(path, pen(theme.paper, 4.5, 0.75))
            painter.strokePath(path, pen(theme.ink, 1.7))
            pixels = canvas.viewport.pixels(scene.projection.xy[ring.rows])
            draw_markers(painter, pixels, markers, scene.colours.codes[ring.rows], canvas.vector)
            draw_badge(painter, theme, badge, ring.card.index + 1)


def ring_shapes(canvas: Canvas) -> list[tuple[Ring, QPainterPath, QPointF]]:
    """Each ring on show, and a place on it for its number that is in view and clear of the others."""
    scene, r = canvas.scene, _BADGE_RADIUS
    room = canvas.viewport.rect.adjusted(r, r, -r, -r)
    shapes: list[tuple[Ring, QPainterPath, QPointF]] = []
    for ring in scene.rings:
        if scene.shown[scene.analysis.dataset.y[ring.rows[0]]]:
            path = canvas.viewport.path(_ring_ellipse(scene, ring), _RING_PADDING)
            places = sorted((path.pointAtPercent(i / 12) for i in range(12)), key=lambda p: p.y() - p.x())
            free = (
                place
                for place in places
                if room.contains(place) and all((place - s[2]).manhattanLength() > 2.6 * r for s in shapes)
            )
            shapes.append((ring, path, next(free, places[0])))
    return shapes


def _ring_ellipse(scene: Scene, ring: Ring) -> Ellipse:
    """A group that is compact in other columns than these must not look like a region of the map.

    Its rows are then only marked, and the ring goes round the one in their middle.
    """
    x0, x1, y0, y1 = scene.frame
    size = np.array([x1 - x0, y1 - y0])
    radii = np.linalg.svd(ring.ellipse.axes / size[:, None], compute_uv=False)
    if scene.view.plane.card == ring.card or (np.pi * radii.prod() < _WIDE_RING and radii[0] < _LONG_RING):
        return ring.ellipse
    xy = scene.projection.xy[ring.rows]
    middle = np.abs((xy - np.median(xy, axis=0)) / size).sum(axis=1).argmin()
    return Ellipse(xy[middle], np.zeros((2, 2)))


def draw_badge(painter: QPainter, theme: Theme, centre: QPointF, number: int) -> None:
    painter.setPen(pen(theme.paper, 1.5))
    painter.setBrush(colour(theme.ink))
    painter.drawEllipse(centre, _BADGE_RADIUS, _BADGE_RADIUS)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setFont(font(11, bold=True))
    painter.drawText(QRectF(centre.x() - 15, centre.y() - 15, 30, 30), CENTRE, str(number))
