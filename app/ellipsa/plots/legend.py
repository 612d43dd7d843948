"""The map's legend: entries that flow over a few lines. A click on a colour reports it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QFontMetricsF, QLinearGradient, QPainter, QPen

from ellipsa import wording
from ellipsa.scene.scene import Scene
from ellipsa.scene.selection import Selection

from .figure import CENTRE, RIGHT, elided, pen, unclip, write
from .finding_layers import BOUNDARY_DASHES, MEMBERSHIP_OPACITY, SHADOW_DASHES, centre_marker
from .layer import scene_theme
from .markers import Marker
from .row_layers import EXPANDED_DASHES, batch_markers, colour_markers
from .theme import Theme, colour, font

_LINE = 18
_MAX_COLOUR_LINES = 3
_GAP = 11
_COUNTED_COLOURS = 4


@dataclass(frozen=True)
class _Entry:
    text: str
    symbol: Callable[[QPainter, QRectF], None] | None
    symbol_width: float = 14
    code: int | None = None
    hidden: bool = False

    @cached_property
    def width(self) -> float:
        return self.symbol_width + 6 + QFontMetricsF(font(12)).horizontalAdvance(self.text)


class Legend(pg.GraphicsWidget):
    colour_clicked = Signal(int)

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._colours: list[_Entry] = []
        self._others: list[_Entry] = []
        self._placed: list[tuple[_Entry, QRectF]] = []
        self.geometryChanged.connect(self._lay_out)

    def describe(self, scene: Scene, selection: Selection | None) -> None:
        theme = scene_theme(self._theme, scene)
        self._colours = _colour_entries(scene, theme)
        self._others = _mark_entries(scene, selection, theme)
        self._lay_out()

    def paint(self, painter: QPainter, *_: Any) -> None:
        unclip(painter)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for entry, box in self._placed:
            painter.setOpacity(0.35 if entry.hidden else 1)
            if entry.symbol:
                entry.symbol(painter, QRectF(box.x(), box.y(), entry.symbol_width, _LINE))
            text_box = box.adjusted(entry.symbol_width + 4, 0, 0, 0)
            write(painter, text_box, entry.text, self._theme.ink, pixels=12)
            if entry.hidden:
                painter.drawLine(
                    QPointF(box.left(), box.center().y()), QPointF(box.right(), box.center().y())
                )

    def mouseClickEvent(self, event: Any) -> None:
        for entry, box in self._placed:
            if entry.code is not None and box.contains(event.pos()):
                event.accept()
                self.colour_clicked.emit(entry.code)

    def _lay_out(self) -> None:
        listed = self._colours
        while len(listed) > 2 and self._flow(listed)[-1][1].y() >= _MAX_COLOUR_LINES * _LINE:
            kept = min(len(listed) - 2, 60)
            listed = [*self._colours[:kept], _Entry(f"and {len(self._colours) - kept} more", None, 0)]
        self._placed = self._flow(listed + self._others)
        self.setFixedHeight(self._placed[-1][1].bottom() + 2 if self._placed else 0)
        self.update()

    def _flow(self, entries: list[_Entry]) -> list[tuple[_Entry, QRectF]]:
        placed, x, y = [], 0.0, 0.0
        for entry in entries:
            if x and x + entry.width > self.rect().width():
                x, y = 0, y + _LINE
            placed.append((entry, QRectF(x, y, entry.width, _LINE)))
            x += entry.width + _GAP
        return placed


def _colour_entries(scene: Scene, theme: Theme) -> list[_Entry]:
    colours = scene.colours
    markers = colour_markers(theme, colours, 9, 1, None)
    entries = [_Entry(f"{elided(colours.title, 12, 220)}:", None, 0)] if colours.title else []
    for code, (name, count) in enumerate(zip([*colours.names, colours.blank], colours.counts, strict=True)):
        counted = len(colours.names) <= _COUNTED_COLOURS and colours.of != "regions"
        text = elided(name, 12, 170) + f" ({count:,})" * counted
        hidden = colours.of == "classes" and not scene.shown[code]
        if count:
            named = code if code < len(colours.names) else -1
            entries.append(_Entry(text, partial(_marker, markers[code]), 14, named, hidden))
    return entries if len(entries) > 1 else []


def _mark_entries(scene: Scene, selection: Selection | None, theme: Theme) -> list[_Entry]:
    entries = []
    if scene.outlines and scene.colours.of != "regions":
        text = _some_of(len(scene.outlines), len(scene.analysis.regions), scene.analysis.region_noun)
        entries.append(_Entry(text, partial(_oval, pen(theme.muted, 1.3)), 20))
    has_shadow = scene.view.all_outlines and scene.projection.basis is not None
    if selection and selection.region is not None and has_shadow:
        entries.append(_Entry("its full shadow", partial(_line, pen(theme.ink, 1.4, 0.8, SHADOW_DASHES)), 20))
    for (noun, among), drawn in Counter((ring.noun, ring.among) for ring in scene.rings).items():
        entries.append(
            _Entry(_some_of(drawn, among, noun), partial(_marker, Marker(0, 12, None, 1, theme.ink, 1.7)))
        )
    if scene.membership:
        class_id = scene.membership.class_id
        ink = theme.muted if class_id is None else theme.class_colour(class_id)
        entries += [
            _Entry("membership", partial(_scale, theme, ink), 84),
            _Entry("accepted inside", partial(_line, pen(theme.ink, 1.2, 0.8, BOUNDARY_DASHES)), 20),
            _Entry("segment centre", partial(_marker, centre_marker(theme, theme.paper)), 18),
        ]
    if scene.batch:
        ordinary, unusual = batch_markers(theme)
        entries.append(_Entry(f"batch row ({len(scene.batch.xy):,})", partial(_marker, ordinary)))
        if len(scene.batch.unusual):
            entries.append(_Entry(f"unusual ({len(scene.batch.unusual):,})", partial(_marker, unusual)))
        if scene.batch.expanded:
            dashed = pen(theme.muted, 2, dashes=EXPANDED_DASHES)
            entries.append(_Entry("ellipsoid grown to fit", partial(_line, dashed), 22))
    return entries


def _some_of(drawn: int, total: int, noun: str) -> str:
    return noun if drawn == total else f"{drawn} of {wording.count(total, noun)}"


def _marker(marker: Marker, painter: QPainter, box: QRectF) -> None:
    marker.draw(painter, box.center().x(), box.center().y())


def _line(style: QPen, painter: QPainter, box: QRectF) -> None:
    painter.setPen(style)
    painter.drawLine(QPointF(box.left(), box.center().y()), QPointF(box.right(), box.center().y()))


def _oval(style: QPen, painter: QPainter, box: QRectF) -> None:
    painter.setPen(style)
    painter.setBrush(colour(style.color().name(), 0.1))
    painter.drawEllipse(box.center(), box.width() / 2 - 1, 5)


def _scale(theme: Theme, ink: str, painter: QPainter, box: QRectF) -> None:
    bar = box.adjusted(11, 4, -13, -4)
    gradient = QLinearGradient(bar.topLeft(), bar.topRight())
    gradient.setColorAt(0, colour(ink, 0))
    gradient.setColorAt(1, colour(ink, MEMBERSHIP_OPACITY))
    painter.setBrush(gradient)
    painter.setPen(pen(theme.line))
    painter.drawRect(bar)
    write(painter, QRectF(box.left(), box.top(), 9, _LINE), "0", theme.muted, CENTRE)
    write(painter, QRectF(bar.right(), box.top(), 10, _LINE), "1", theme.muted, RIGHT)
