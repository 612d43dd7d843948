"""The map in the window: it follows the state, and turns clicks, lassos and keys into changes of it."""

import numpy as np
from PySide6.QtCore import QEasingCurve, QEvent, QObject, QPointF, Qt, QVariantAnimation
from PySide6.QtGui import QHelpEvent, QKeyEvent
from PySide6.QtWidgets import QToolTip, QWidget

from ellipsa.algorithms.common.arrays import Floats
from ellipsa.gui.dialogs.help import MAP_KEYS
from ellipsa.gui.state import State
from ellipsa.gui.widgets.basics import column, tip
from ellipsa.plots import picking
from ellipsa.plots.layer import Canvas
from ellipsa.plots.map import MapFigure
from ellipsa.plots.theme import Theme
from ellipsa.plots.turning import Turn
from ellipsa.project.view import Frame
from ellipsa.scene.scene import Scene
from ellipsa.scene.selection import Selection, region_selection

from .hover import hover_lines
from .map_toolbar import MapToolbar

_PAN = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}
_ZOOM = {Qt.Key.Key_Plus: 0.8, Qt.Key.Key_Equal: 0.8, Qt.Key.Key_Minus: 1.25}
_PAN_SHARE = 0.1
_TURN_MS = 380


class MapPanel(QWidget):
    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__()
        self._state = state
        self.toolbar = MapToolbar(state)
        self.figure = MapFigure(theme, titled=False)
        self.figure.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.figure.setAccessibleName("Map")
        self.figure.setAccessibleDescription(MAP_KEYS)
        self.figure.setMinimumHeight(260)
        layout = column(self.toolbar, self.figure, spacing=0)
        layout.setStretchFactor(self.figure, 1)
        self.setLayout(layout)

        self.turning = QVariantAnimation(self, startValue=0.0, endValue=1.0, duration=_TURN_MS)
        self.turning.setEasingCurve(QEasingCurve.Type.InOutCubic)
        self.turning.valueChanged.connect(self._turn_to)
        box = self.figure.box
        box.clicked.connect(self._click)
        box.lassoed.connect(self._lasso)
        box.sigRangeChangedManually.connect(self._keep_zoom)
        self.figure.legend.colour_clicked.connect(self._click_colour)
        self.toolbar.lasso.toggled.connect(self._set_lassoing)
        self.toolbar.fit.clicked.connect(self.fit)
        self.figure.installEventFilter(self)
        self.figure.viewport().installEventFilter(self)
        state.scene_changed.connect(self.refresh)
        state.selection_changed.connect(self.refresh)

    def refresh(self) -> None:
        state, scene = self._state, self._state.scene
        if scene is None:
            return
        if scene is not self.figure.box.drawn:
            self._start_turn(scene)
            self._look_at(state.view.zoom if scene.view.plane == state.view.plane else None)
        self.figure.show_scene(scene, state.selection if state.scene_is_current else None)

    def fit(self) -> None:
        self._state.note_zoom(None)
        self._look_at(None)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            point = self.figure.box.mapFromScene(self.figure.mapToScene(event.pos()))
            canvas = self._canvas()
            inside = canvas and canvas.viewport.rect.contains(point)
            lines = hover_lines(canvas, point, self._state.rows) if canvas and inside else [MAP_KEYS]
            self._point_at(canvas if inside else None, point)
            QToolTip.showText(event.globalPos(), tip(*lines), self.figure)
            return True
        if event.type() in (QEvent.Type.Leave, QEvent.Type.MouseMove) and not QToolTip.isVisible():
            self._point_at(None, QPointF())
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            return self._press(Qt.Key(event.key()))
        return False

    def _start_turn(self, scene: Scene) -> None:
        box, selection = self.figure.box, self._state.selection
        old = box.canvas()
        if old is None or old.scene.projection is scene.projection:
            return
        self.turning.stop()
        box.turn = None
        linear = not (old.scene.projection.bent or scene.projection.bent)
        if linear and old.scene.analysis.dataset is scene.analysis.dataset and self.isVisible():
            own = selection and self._state.scene_is_current and not scene.batch
            box.turn = Turn.leaving(old, selection.rows if selection and own else np.arange(0))
            self.turning.start()

    def _turn_to(self, share: float) -> None:
        box = self.figure.box
        if box.turn:
            box.turn.share = share
            box.turn = box.turn if share < 1 else None
            box.update()

    def _point_at(self, canvas: Canvas | None, point: QPointF) -> None:
        """Outlines the region of whatever the tooltip speaks of."""
        region = None
        if canvas and canvas.scene.outlines and not canvas.scene.batch:
            hit = picking.hit_at(canvas, point)
            region = hit.region if hit.row is None else canvas.scene.region_of(hit.row)
        if region != self.figure.box.pointed_at:
            self.figure.box.pointed_at = region
            self.figure.box.update()

    def _canvas(self) -> Canvas | None:
        return self.figure.box.canvas() if self._state.scene_is_current else None

    def _look_at(self, zoom: Frame | None) -> None:
        if self._state.scene:
            self.figure.look_at(zoom or self._state.scene.frame)

    def _keep_zoom(self) -> None:
        self._state.note_zoom(self.figure.box.frame)

    def _press(self, key: Qt.Key) -> bool:
        box = self.figure.box
        if key == Qt.Key.Key_0:
            self.fit()
            return True
        if key in _ZOOM:
            box.scaleBy((_ZOOM[key], _ZOOM[key]))
        elif key in _PAN:
            x0, x1, y0, y1 = box.frame
            box.translateBy(x=_PAN_SHARE * (x1 - x0) * _PAN[key][0], y=_PAN_SHARE * (y1 - y0) * _PAN[key][1])
        else:
            return False
        self._keep_zoom()
        return True

    def _click(self, point: QPointF) -> None:
        canvas = self._canvas()
        if canvas is None:
            return
        hit = picking.hit_at(canvas, point)
        if hit.card is not None:
            self._state.select_card(hit.card)
        elif hit.region is not None:
            self._state.select_reference_rows(region_selection(canvas.scene.analysis, hit.region))
        else:
            self._state.select(None if hit.row is None else Selection(np.array([hit.row])))

    def _lasso(self, polygon: Floats) -> None:
        if canvas := self._canvas():
            self._state.select(Selection(picking.rows_in(canvas, polygon)))

    def _click_colour(self, code: int) -> None:
        """Hides or shows a class. The rows of any other colour are selected."""
        if (canvas := self._canvas()) is None:
            return
        colours = canvas.scene.colours
        if colours.of == "classes" and code >= 0:
            self.toolbar.toggle_class(colours.names[code])
        else:
            name = f"{colours.title} {(*colours.names, colours.blank)[code]}".strip()
            self._state.select_reference_rows(Selection(np.flatnonzero(colours.codes == code), name))

    def _set_lassoing(self, lassoing: bool) -> None:
        self.figure.box.lassoing = lassoing
        self.figure.box.setCursor(Qt.CursorShape.CrossCursor if lassoing else Qt.CursorShape.ArrowCursor)
