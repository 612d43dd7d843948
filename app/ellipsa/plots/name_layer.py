"""The words on the map, each put where it hides fewest rows."""

import re
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPainterPath

from ellipsa.algorithms.common.arrays import Floats, sample_rows
from ellipsa.scene.names import Name
from ellipsa.scene.scene import Scene

from .figure import elided, pen
from .finding_layers import ring_shapes
from .layer import Canvas, Layer, Viewport
from .theme import colour, font

_PIXELS = 11
_WIDEST = 220
_RULE_LINES = 3
_PADDING = 4
_GAPS = (3, 26)
_SIDES = np.array([(1, -1), (-1, -1), (1, 1), (-1, 1), (0, -1), (0, 1), (1, 0), (-1, 0)])
_GAP_WORTH = 300
"""Pixels of distance from its only place that weigh as much as hiding all the rows."""
_COUNTED_ROWS = 500


@dataclass(frozen=True, eq=False)
class _Tag:
    name: Name
    lines: tuple[str, ...]
    anchor: Floats
    """In the plane, so that it moves with the rows."""
    box: QRectF
    """In pixels from the anchor."""


_laid_out: WeakKeyDictionary[Scene, tuple[Viewport, list[_Tag]]] = WeakKeyDictionary()


class NamesLayer(Layer):
    def draw(self, painter: QPainter, canvas: Canvas) -> None:
        if canvas.scene.batch:
            return
        self._draw_colour_names(painter, canvas)
        selected = canvas.selection.region if canvas.selection else None
        for tag, anchor, box in _placed(canvas):
            if canvas.selection is None or (selected is not None and tag.name.region == selected):
                self._draw_tag(painter, canvas, tag, anchor, box)

    def _draw_tag(self, painter: QPainter, canvas: Canvas, tag: _Tag, anchor: QPointF, box: QRectF) -> None:
        theme = canvas.theme
        painter.setPen(pen(canvas.outline_colour(tag.name.class_id, tag.name.region), 1))
        painter.drawLine(
            anchor, QPointF(*np.clip(anchor.toTuple(), box.topLeft().toTuple(), box.bottomRight().toTuple()))
        )
        painter.setBrush(colour(theme.paper, 0.92))
        painter.drawRoundedRect(box, 3, 3)
        painter.setPen(colour(theme.ink))
        line = box.adjusted(_PADDING, 1, 0, 0)
        for number, text in enumerate(tag.lines):
            painter.setFont(font(_PIXELS, bold=number == 0))
            painter.drawText(line, Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop, text)
            line.translate(0, _line_height())

    def _draw_colour_names(self, painter: QPainter, canvas: Canvas) -> None:
        scene = canvas.scene
        taken = [box for _, _, box in _placed(canvas)]
        for code, place in scene.colour_places.items():
            path = QPainterPath()
            path.addText(0, 0, font(13, bold=True), elided(scene.colours.names[code], 13, 90))
            path.translate(QPointF(*canvas.viewport.pixels(place)) - path.boundingRect().center())
            hidden = scene.colours.of == "classes" and not scene.shown[code]
            if not hidden and not any(path.boundingRect().intersects(box) for box in taken):
                taken.append(path.boundingRect().adjusted(-2, -2, 2, 2))
                painter.strokePath(path, pen(canvas.theme.paper, 3.5, 0.9))
                painter.fillPath(path, colour(canvas.theme.ink))


def region_named_at(canvas: Canvas, point: QPointF) -> int | None:
    if canvas.scene.batch or canvas.selection:
        return None
    return next((tag.name.region for tag, _, box in _placed(canvas) if box.contains(point)), None)


def _placed(canvas: Canvas) -> list[tuple[_Tag, QPointF, QRectF]]:
    """They are laid out for the whole frame, so that they do not jump about while the map is moved."""
    scene, viewport = canvas.scene, canvas.viewport
    whole = Viewport(scene.frame, viewport.width, viewport.height)
    if scene not in _laid_out or _laid_out[scene][0] != whole:
        _laid_out[scene] = whole, _lay_out(Canvas(scene, None, whole, canvas.theme, False))
    anchored = ((tag, QPointF(*viewport.pixels(tag.anchor))) for tag in _laid_out[scene][1])
    return [(tag, anchor, tag.box.translated(anchor)) for tag, anchor in anchored]


def _lay_out(canvas: Canvas) -> list[_Tag]:
    scene, viewport = canvas.scene, canvas.viewport
    rows = viewport.pixels(scene.projection.xy[sample_rows(len(scene.projection.xy), _COUNTED_ROWS)])
    room = np.array([viewport.width, viewport.height])
    # Each is a centre and half a size.
    taken = [(np.array(badge.toTuple()), np.full(2, 14.0)) for _, _, badge in ring_shapes(canvas)]
    taken += [
        (viewport.pixels(name.places[0]), np.full(2, 7.0)) for name in scene.names if len(name.places) == 1
    ]
    tags = []
    for name in scene.names:
        if not scene.shown[name.class_id]:
            continue
        lines, half = _lines(name, min(_WIDEST, 0.4 * viewport.width))
        gaps = np.array(_GAPS if len(name.places) > 1 else (9, 26, 50, 80))
        offsets = (_SIDES * (half + gaps[:, None, None])).reshape(-1, 2)
        centres = (viewport.pixels(name.places)[:, None] + offsets).reshape(-1, 2)
        covers = [np.abs(centres[:, [axis]] - rows[:, axis]) < half[axis] + 2 for axis in (0, 1)]
        cost = (covers[0] & covers[1]).mean(axis=1) + np.resize(
            np.repeat(gaps, len(_SIDES)), len(centres)
        ) / (_GAP_WORTH * len(name.places))
        cost += np.maximum(np.abs(centres - room / 2) + half + 1 - room / 2, 0).sum(axis=1)
        for centre, reach in taken:
            cost += 2 * np.all(np.abs(centres - centre) < half + reach + 2, axis=1)
        best = int(cost.argmin())
        if cost[best] < 2:
            place, side = divmod(best, len(offsets))
            box = QRectF(QPointF(*(offsets[side] - half)), QSizeF(*(2 * half)))
            tags.append(_Tag(name, lines, name.places[place], box))
            taken.append((centres[best], half))
    return tags


def _lines(name: Name, widest: float) -> tuple[tuple[str, ...], Floats]:
    """The title, and the rule broken between its conditions, with half the size of their box."""
    parts: list[str] = []
    for condition in filter(None, re.split(r"(?<=,) (?!…)| (?=and )", name.rule)):
        joined = " ".join([*parts[-1:], condition])
        if parts and (len(parts) == _RULE_LINES or elided(joined, _PIXELS, widest) == joined):
            parts[-1] = joined
        else:
            parts.append(condition)
    lines = tuple(elided(text, _PIXELS, widest) for text in (name.title, *parts))
    width = max(QFontMetricsF(font(_PIXELS, n == 0)).horizontalAdvance(text) for n, text in enumerate(lines))
    return lines, np.array([width / 2 + _PADDING, len(lines) * _line_height() / 2 + 1.5])


def _line_height() -> float:
    return QFontMetricsF(font(_PIXELS)).height()
