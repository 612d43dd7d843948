"""A few columns, each compared over a few groups of rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QFontMetricsF, QPainter

from ellipsa import wording
from ellipsa.analysis.describing.comparison import ColumnComparison
from ellipsa.wording.legible import legible

from .figure import CENTRE, RIGHT, Figure, Text, elided, pen, write
from .theme import Theme, colour, font

_ROW = 16
_SHADES = (0.62, 0.2, 0.28, 0.55)


class ComparisonChart(Figure):
    def __init__(self, theme: Theme, comparisons: Sequence[ColumnComparison]) -> None:
        super().__init__(theme)
        self.ci.setContentsMargins(6, 4, 6, 4)
        self.ci.setSpacing(4)
        items = [_Strips(comparison, theme) for comparison in comparisons]
        if any(not comparison.levels for comparison in comparisons):
            key = Text(theme.muted, 10)
            key.set_text("Box: middle half. Line: 90%. Number: median.")
            items.append(key)
        for row, item in enumerate(items):
            self.addItem(item, row, 0)
        self.natural_height = sum(item.needed + 4 for item in items[: len(comparisons)]) + 26
        self.setFixedHeight(self.natural_height)


class _Strips(pg.GraphicsWidget):
    def __init__(self, comparison: ColumnComparison, theme: Theme) -> None:
        super().__init__()
        self._comparison, self._theme = comparison, theme
        self.needed = _ROW * (1 + len(comparison.groups) + bool(comparison.levels))
        self.setFixedHeight(self.needed)

    def paint(self, painter: QPainter, *_: Any) -> None:
        comparison, theme, width = self._comparison, self._theme, self.rect().width()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        write(painter, QRectF(0, 0, width, _ROW), comparison.column, theme.ink, pixels=12)
        widest = max(QFontMetricsF(font(11)).horizontalAdvance(group) for group in comparison.groups)
        left = min(widest + 2, 0.4 * width) + 6
        for row, group in enumerate(comparison.groups):
            write(painter, QRectF(0, _ROW * (row + 1), left - 6, _ROW), group, theme.muted)
            strip = QRectF(left, _ROW * (row + 1), width - left, _ROW)
            (self._draw_shares if comparison.levels else self._draw_quantiles)(painter, strip, row)
        if comparison.levels:
            self._draw_levels(painter, QRectF(0, self.needed - _ROW, width, _ROW))

    def _draw_quantiles(self, painter: QPainter, strip: QRectF, row: int) -> None:
        values, theme = self._comparison.values, self._theme
        if np.isnan(values[row]).any():
            write(painter, strip, "no values", theme.alert)
            return
        halves = values / 2  # Their differences are finite.
        low, high = np.nanmin(halves), np.nanmax(halves)
        share = (halves[row] - low) / (high - low) if high > low else np.full(5, 0.5)
        medians = [wording.number(median) for median in values[:, 2]]
        room = max(40, *(QFontMetricsF(font(11)).horizontalAdvance(text) + 2 for text in medians))
        x = strip.left() + 2 + share * (strip.width() - room - 8)
        y, ink = strip.center().y(), theme.muted if row else theme.accent
        painter.setPen(pen(ink))
        painter.drawLine(QPointF(x[0], y), QPointF(x[4], y))
        painter.fillRect(QRectF(x[1], y - 4, x[3] - x[1], 8), colour(ink, 0.55))
        painter.fillRect(QRectF(x[2] - 1, y - 6, 2, 12), colour(theme.ink))
        box = QRectF(strip.right() - room, strip.top(), room, _ROW)
        write(painter, box, medians[row], theme.ink, RIGHT)

    def _draw_shares(self, painter: QPainter, strip: QRectF, row: int) -> None:
        x = strip.left()
        for level, share in enumerate(self._comparison.values[row]):
            box = QRectF(x, strip.top() + 1, share * strip.width(), _ROW - 2)
            painter.fillRect(box.adjusted(0, 0, -min(1, box.width()), 0), self._shade(level))
            texts = (f"{self._comparison.levels[level]} {share:.0%}", f"{share:.0%}", "")
            text = next(
                text for text in texts if not text or elided(text, 10, box.width() - 6) == legible(text)
            )
            write(painter, box, text, self._theme.ink, CENTRE, 10)
            x = box.right()

    def _draw_levels(self, painter: QPainter, strip: QRectF) -> None:
        levels = self._comparison.levels
        widths = np.array([QFontMetricsF(font(10)).horizontalAdvance(level) + 22 for level in levels])
        widths = (
            widths if widths.sum() <= strip.width() else np.full(len(levels), strip.width() / len(levels))
        )
        x = strip.right() - widths.sum()
        for level, (name, width) in enumerate(zip(levels, widths, strict=True)):
            painter.fillRect(QRectF(x + 6, strip.top() + 4, 9, 9), self._shade(level))
            box = QRectF(x + 18, strip.top(), width - 18, _ROW)
            write(painter, box, name, self._theme.muted, Qt.AlignmentFlag.AlignVCenter, 10)
            x += width

    def _shade(self, level: int) -> QBrush:
        """The accent and grey, strong and light, since the other hues mean classes. The rest is hatched."""
        if level == len(_SHADES):
            return QBrush(colour(self._theme.muted, 0.3), Qt.BrushStyle.BDiagPattern)
        return QBrush(colour(self._theme.muted if level % 2 else self._theme.accent, _SHADES[level]))
