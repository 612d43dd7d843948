"""The base of the map's layers, which draw in screen pixels so that huge coordinates stay exact."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter, QPainterPath, QTransform

from ellipsa.algorithms.common.arrays import Bools, Floats
from ellipsa.project.view import Frame
from ellipsa.scene.outlines import Ellipse, Patches
from ellipsa.scene.scene import Scene
from ellipsa.scene.selection import Selection

from .theme import Theme

_CIRCLE = QPainterPath()
_CIRCLE.addEllipse(QPointF(), 1, 1)


@dataclass(frozen=True)
class Viewport:
    """The part of the plane on show, and its size in pixels."""

    frame: Frame
    width: float
    height: float

    @property
    def rect(self) -> QRectF:
        return QRectF(0, 0, self.width, self.height)

    @property
    def scale(self) -> Floats:
        x0, x1, y0, y1 = self.frame
        return np.array([self.width / (x1 - x0), self.height / (y0 - y1)])

    def pixels(self, xy: Floats) -> Floats:
        return (xy - (self.frame[0], self.frame[3])) * self.scale

    def place(self, point: QPointF) -> Floats:
        return (point.x(), point.y()) / self.scale + (self.frame[0], self.frame[3])

    def holds(self, xy: Floats) -> Bools:
        x0, x1, y0, y1 = self.frame
        x, y = xy.T
        return (x >= x0) & (x <= x1) & (y >= y0) & (y <= y1)

    def outline(self, shape: Ellipse | Patches) -> QPainterPath:
        if isinstance(shape, Ellipse):
            return self.path(shape)
        path = QPainterPath()
        for loop in shape.loops:
            path.addPath(polyline(self.pixels(loop)))
        return path

    def path(self, ellipse: Ellipse, padding: float = 0.0) -> QPainterPath:
        axes = self.scale[:, None] * ellipse.axes
        if padding:
            directions, radii, _ = np.linalg.svd(axes)
            axes = directions * (radii + padding)
        return QTransform(*axes.T.ravel(), *self.pixels(ellipse.center)).map(_CIRCLE)


@dataclass(frozen=True)
class Canvas:
    """All that a layer draws from."""

    scene: Scene
    selection: Selection | None
    viewport: Viewport
    theme: Theme
    vector: bool

    def outline_colour(self, class_id: int, region: int | None) -> str:
        """That of its rows, or none in particular where their colours mean something else."""
        colours = self.scene.colours
        if colours.of == "regions":
            return self.theme.class_colour(region or 0)
        return self.theme.class_colour(class_id) if colours.of == "classes" else self.theme.muted


def scene_theme(theme: Theme, scene: Scene) -> Theme:
    dataset = scene.analysis.dataset
    return theme.ordered(len(dataset.classes)) if dataset.ranges else theme


class Layer(pg.GraphicsObject):
    turning = False
    """Whether it is the one to draw while the map turns, when the others do not."""

    def __init__(self, box: Any) -> None:
        super().__init__()
        self._box = box
        self.setParentItem(box)
        box.sigResized.connect(self._resized)

    def boundingRect(self) -> QRectF:
        return self._box.rect()

    def paint(self, painter: QPainter, *_: Any) -> None:
        if self.turning == bool(self._box.turn) and (canvas := self._box.canvas()):
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.draw(painter, canvas)

    def draw(self, painter: QPainter, canvas: Canvas) -> None:
        raise NotImplementedError

    def _resized(self) -> None:
        self.prepareGeometryChange()


def draw_image(painter: QPainter, area: QRectF, rgba: Any, smooth: bool) -> None:
    height, width, _ = rgba.shape
    image = QImage(rgba.data, width, height, 4 * width, QImage.Format.Format_RGBA8888)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
    painter.drawImage(area, image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied))
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)


def polyline(pixels: Floats) -> QPainterPath:
    return pg.arrayToQPath(pixels[:, 0], pixels[:, 1])
