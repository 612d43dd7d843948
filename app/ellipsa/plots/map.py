"""The map: a scene drawn with its title, axes, legend and caption."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPainter

from ellipsa.project.view import Frame
from ellipsa.scene.scene import Scene
from ellipsa.scene.selection import Selection

from .figure import Figure, Text, pen
from .finding_layers import AreasLayer, MembershipLayer, OutlinesLayer, RingsLayer
from .layer import Canvas, Layer, Viewport, polyline, scene_theme
from .legend import Legend
from .name_layer import NamesLayer
from .row_layers import BatchLayer, RowsLayer, SelectionLayer
from .theme import Theme, colour
from .turning import Turn, TurnLayer


class MapBox(pg.ViewBox):
    """The plotting area. Dragging pans, or draws a lasso when Shift is held or `lassoing` is set."""

    clicked = Signal(object)
    """A point in pixels."""
    lassoed = Signal(object)
    """An (m, 2) polygon in pixels."""

    def __init__(self, figure: Figure) -> None:
        super().__init__(enableMenu=False, defaultPadding=0)
        self._figure = figure
        self.drawn: Scene | None = None
        self.selection: Selection | None = None
        self.lassoing = False
        self.lasso: list[tuple[float, float]] = []
        self.pointed_at: int | None = None
        """The region of the row under the pointer."""
        self.turn: Turn | None = None
        self.disableAutoRange()
        self.sigRangeChanged.connect(self._redraw)

    @property
    def frame(self) -> Frame:
        (x0, x1), (y0, y1) = self.viewRange()
        return float(x0), float(x1), float(y0), float(y1)

    def canvas(self) -> Canvas | None:
        if self.drawn is None or self.width() < 1 or self.height() < 1:
            return None
        viewport = Viewport(self.frame, self.width(), self.height())
        return Canvas(
            self.drawn,
            self.selection,
            viewport,
            scene_theme(self._figure.theme, self.drawn),
            self._figure.vector,
        )

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            event.accept()
            self.clicked.emit(event.pos())

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        asked = self.lassoing or event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if event.isStart() and asked and axis is None and event.button() == Qt.MouseButton.LeftButton:
            self.lasso = [(event.buttonDownPos().x(), event.buttonDownPos().y())]
        if not self.lasso:
            super().mouseDragEvent(event, axis)
            return
        event.accept()
        self.lasso.append((event.pos().x(), event.pos().y()))
        if event.isFinish():
            polygon, self.lasso = np.array(self.lasso), []
            self.lassoed.emit(polygon)
        self.update()

    def _redraw(self) -> None:
        self.update()


class _LassoLayer(Layer):
    def draw(self, painter: QPainter, canvas: Canvas) -> None:
        if self._box.lasso:
            path = polyline(np.array(self._box.lasso))
            path.closeSubpath()
            painter.fillPath(path, colour(canvas.theme.accent, 0.12))
            painter.strokePath(path, pen(canvas.theme.accent, 1.5))


_LAYERS = (
    *(MembershipLayer, RowsLayer, OutlinesLayer, AreasLayer),
    *(SelectionLayer, BatchLayer, RingsLayer, NamesLayer, TurnLayer, _LassoLayer),
)


class MapFigure(Figure):
    def __init__(self, theme: Theme, titled: bool = True) -> None:
        """Without a title, for where the file is named nearby, the headline takes its place."""
        super().__init__(theme)
        self._titled = titled
        self._title = Text(theme.ink, 14 if titled else 13, bold=True, lines=2)
        self._headline = Text(theme.ink, 12, lines=2)
        self._caption = Text(theme.muted, 11, lines=2)
        self.legend = Legend(theme)
        self.box = MapBox(self)
        self.addItem(self._title, 0, 0)
        self.addItem(self._headline, 1, 0)
        self._plot = self.add_plot(2, box=self.box)
        self.addItem(self.legend, 3, 0)
        self.addItem(self._caption, 4, 0)
        self._layers = [layer(self.box) for layer in _LAYERS]

    def show_scene(self, scene: Scene, selection: Selection | None = None) -> None:
        if scene is not self.box.drawn:
            self._title.set_text(scene.title if self._titled else scene.headline or scene.title)
            self._headline.set_text(scene.headline * self._titled)
            self.box.pointed_at = None
            self._caption.set_text(scene.caption)
            for side, axis in zip(("bottom", "left"), scene.projection.axes, strict=True):
                self._plot.getAxis(side).name(*axis.titles, ticks=axis.ticks, numbered=axis.numbered)
        self.box.drawn, self.box.selection = scene, selection
        self.legend.describe(scene, selection)
        self.box.update()

    def drop_title(self) -> None:
        """For a picture that stands under a heading of its own."""
        self._title.set_text("")

    def look_at(self, frame: Frame) -> None:
        self.box.setRange(xRange=frame[:2], yRange=frame[2:], padding=0)
