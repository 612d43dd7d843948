"""How the label differs along a few columns: a bar for each band."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from ellipsa.analysis.findings.drivers.effects import Effect

from .figure import RIGHT, Figure, pen, write
from .theme import Theme, colour

_ROW = 18
_MAX_BARS = 6
_NAME_SHARE = 0.48
_VALUE_WIDTH = 46


class EffectChart(Figure):
    def __init__(self, theme: Theme, effects: Sequence[Effect]) -> None:
        super().__init__(theme)
        self.ci.setContentsMargins(2, 4, 2, 4)
        self.ci.layout.setHorizontalSpacing(16)
        for place, effect in enumerate(effects):
            self.addItem(_Bars(effect, theme), 0, place)
        self.natural_height = _ROW * (2 + min(max(len(effect.bands) for effect in effects), _MAX_BARS)) + 12


class _Bars(pg.GraphicsWidget):
    def __init__(self, effect: Effect, theme: Theme) -> None:
        super().__init__()
        self._effect, self._theme = effect, theme

    def paint(self, painter: QPainter, *_: Any) -> None:
        effect, theme, width = self._effect, self._theme, self.rect().width()
        shown = np.arange(len(effect.bands))
        if len(shown) > _MAX_BARS:
            falling = np.argsort(-effect.values, kind="stable")
            shown = np.r_[falling[: _MAX_BARS // 2], falling[-_MAX_BARS // 2 :]]
        write(painter, QRectF(0, 0, width, _ROW), effect.column, theme.ink, pixels=12)
        key = f"{effect.measure} (line: {effect.text(effect.overall)} overall)"
        write(painter, QRectF(0, _ROW - 2, width, _ROW), key, theme.muted, pixels=10)
        left = min(_NAME_SHARE * width, 150)
        low, high = effect.values.min(initial=0), effect.values.max(initial=0)

        def across(value: float) -> float:
            return left + float((value - low) / (high - low)) * (width - left - _VALUE_WIDTH)

        for line, band in enumerate(shown.tolist(), start=2):
            top, value = _ROW * line, float(effect.values[band])
            write(painter, QRectF(0, top, left - 6, _ROW), effect.bands[band].strip("“”"), theme.muted, RIGHT)
            bar = QRectF(across(0), top + 3, across(value) - across(0), _ROW - 6).normalized()
            painter.fillRect(bar, colour(theme.accent, 0.65))
            write(
                painter,
                QRectF(width - _VALUE_WIDTH, top, _VALUE_WIDTH, _ROW),
                effect.text(value),
                theme.ink,
                RIGHT,
            )
        painter.setPen(pen(theme.ink, 1, 0.6))
        x = across(effect.overall)
        painter.drawLine(QPointF(x, 2 * _ROW), QPointF(x, _ROW * (2 + len(shown))))
