"""A column's distribution in a batch, filled, under the reference's, outlined."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from ellipsa import wording
from ellipsa.analysis.findings.batches.distributions import Distributions

from .figure import CENTRE, LEFT, RIGHT, Figure, pen, write
from .theme import Theme, colour

_LINE = 16
_FILL = 0.55
_TALLEST_LEVEL = 38


class DistributionChart(Figure):
    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.drawing = _Drawing(theme)
        self.addItem(self.drawing, 0, 0)

    def show_column(self, column: str, batch: str, data: Distributions) -> None:
        self.drawing.column, self.drawing.batch, self.drawing.shown = column, batch, data
        self.setAccessibleName(f"{column} in {batch} and in the reference")
        self.drawing.update()


class _Drawing(pg.GraphicsWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self.column = self.batch = ""
        self.shown: Distributions | None = None

    def paint(self, painter: QPainter, *_: Any) -> None:
        if (data := self.shown) is None:
            return
        theme, whole = self._theme, self.rect()
        write(painter, QRectF(0, 0, whole.width(), _LINE), self.column, theme.ink, pixels=13)
        y = _LINE + 4
        for side, (name, note) in enumerate(zip((self.batch, "reference"), data.notes, strict=True)):
            self._bar(painter, QRectF(0.5, y + 3.5, 9, 9), side)
            for text, ink in [(name, theme.ink), (note, theme.muted)][: 1 + bool(note)]:
                write(painter, QRectF(15, y, whole.width() - 15, _LINE), text, ink)
                y += _LINE - 1
        area = whole.adjusted(1, y + 6, -1, 0)
        (self._draw_levels if data.levels else self._draw_histograms)(painter, area, data)

    def _bar(self, painter: QPainter, box: QRectF, side: int) -> None:
        if side:
            painter.setPen(pen(self._theme.ink))
            painter.drawRect(box)
        else:
            painter.fillRect(box, colour(self._theme.accent, _FILL))

    def _draw_histograms(self, painter: QPainter, area: QRectF, data: Distributions) -> None:
        floor = area.bottom() - _LINE
        edges = np.linspace(area.left(), area.right(), data.shares.shape[1] + 1)
        tops = floor - data.shares / data.shares.max() * (floor - area.top())
        for left, right, top in zip(edges, edges[1:], tops[0], strict=False):
            self._bar(painter, QRectF(left, top, right - left - 0.5, floor - top), 0)
        painter.setPen(pen(self._theme.muted, 1, 0.6))
        painter.drawLine(QPointF(area.left(), floor), QPointF(area.right(), floor))
        painter.setPen(pen(self._theme.ink, 1.2))
        steps = zip(np.repeat(edges, 2), [floor, *np.repeat(tops[1], 2), floor], strict=True)
        painter.drawPolyline([QPointF(x, y) for x, y in steps])
        low, high = data.span
        digits = next((n for n in range(3, 15) if wording.number(low, n) != wording.number(high, n)), 15)
        for value, align in ((low, LEFT), (low / 2 + high / 2, CENTRE), (high, RIGHT)):
            if len(text := wording.number(value, digits)) < 9 or align != CENTRE:
                write(
                    painter, QRectF(area.left(), floor, area.width(), _LINE), text, self._theme.muted, align
                )

    def _draw_levels(self, painter: QPainter, area: QRectF, data: Distributions) -> None:
        height = min(area.height() / len(data.levels), _TALLEST_LEVEL)
        for place, (level, shares) in enumerate(zip(data.levels, data.shares.T, strict=True)):
            top = area.top() + place * height
            figures = f"{wording.percent(shares[0])} against {wording.percent(shares[1])}"
            line = QRectF(area.left(), top, area.width(), _LINE - 2)
            write(painter, line, figures, self._theme.muted, RIGHT, 10)
            taken = painter.fontMetrics().horizontalAdvance(figures) + 6
            write(painter, line.adjusted(0, 0, -taken, 0), level, self._theme.ink)
            for side, share in enumerate(shares / data.shares.max()):
                self._bar(
                    painter,
                    QRectF(area.left(), line.bottom(), share * area.width(), 0.6 * (height - _LINE) + 2),
                    side,
                )
