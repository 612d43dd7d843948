"""What the map and the small charts share: a widget that can also paint itself into an export."""

import math
from collections.abc import Sequence
from html import escape
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPen
from PySide6.QtWidgets import QApplication

from ellipsa import wording
from ellipsa.wording.legible import legible

from .theme import Theme, colour, font

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
_BESIDE_TICKS = 32
_WIDEST_TICK = 100


class Figure(pg.GraphicsLayoutWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.theme = theme
        self.vector = False
        """Whether it is being painted into a file that keeps shapes rather than pixels."""
        self.setBackground(theme.paper)
        self.setAntialiasing(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        # Partial updates leave traces of the legend when the layout moves it.
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.ci.setContentsMargins(6, 6, 10, 4)
        self.ci.setSpacing(2)

    def paint_into(self, painter: QPainter, width: int, height: int, vector: bool = False) -> None:
        """Paint a figure that is not on screen, laid out for `width` by `height` screen pixels."""
        self.vector = vector
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.resize(width, height)
        self.show()
        area = QRectF(0, 0, width, height)
        self.grab()  # pyqtgraph's axes learn how wide their labels are only by drawing them.
        QApplication.sendPostedEvents()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        painter.fillRect(area, colour(self.theme.paper))
        self.scene().prepareForPaint()
        self.scene().render(painter, area, area)

    def add_plot(self, row: int, column: int = 0, box: Any = None) -> Any:
        """Axes in the theme's colours. Without a `box` of its own, the plot cannot be moved."""
        axes = {side: PlainAxis(side, self.theme) for side in ("left", "bottom")}
        plot = self.addPlot(row, column, viewBox=box, axisItems=axes, enableMenu=False)
        plot.hideButtons()
        if box is None:
            plot.setMouseEnabled(False, False)
        return plot


class PlainAxis(pg.AxisItem):
    """An axis whose title and named ticks are the user's text, never markup."""

    def __init__(self, side: str, theme: Theme) -> None:
        self._titles: Sequence[str] = ()
        self._ticks: list[tuple[float, str]] = []
        super().__init__(side, pen=pen(theme.muted, 1, 0.6), textPen=theme.muted, maxTickLength=4)
        self.setStyle(
            tickFont=font(11), maxTickLevel=0, tickTextOffset=4, tickAlpha=1.0, hideOverlappingLabels=True
        )
        self.setTickDensity(1.3)
        self.enableAutoSIPrefix(False)
        self.label.setFont(font(12))
        self._ink = theme.ink

    def name(self, *titles: str, ticks: Sequence[tuple[float, str]] = (), numbered: bool = True) -> None:
        """The first of `titles` that fits is shown."""
        self.setStyle(showValues=numbered, tickAlpha=float(numbered))
        self.showLabel(bool(titles))
        self._titles = [_one_line(title) for title in titles]
        self.setTicks(None)
        self._ticks = [(at, elided(text, 11, _WIDEST_TICK)) for at, text in ticks]
        if self.orientation == "left":
            self.setWidth(self._named_width() if self._ticks else None)
        self.resizeEvent()

    def _named_width(self) -> float:
        """pyqtgraph's own leaves no gap between the widest name and the title."""
        metrics = QFontMetricsF(font(11))
        return max(metrics.horizontalAdvance(text) for _, text in self._ticks) + _BESIDE_TICKS

    def resizeEvent(self, event: Any = None) -> None:
        room = self.size().height() if self.orientation == "left" else self.size().width()
        if self._titles or self._ticks:
            self._fit_title(room)
            self._fit_ticks(room)
        super().resizeEvent(event)

    def paint(self, painter: QPainter, *options: Any) -> None:
        unclip(painter)
        super().paint(painter, *options)

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        """With as many digits as it takes to tell neighbours apart."""
        largest = max(map(abs, values), default=0)
        digits = math.floor(math.log10(max(largest, spacing))) - math.floor(math.log10(spacing)) + 2
        return wording.numbers([value if abs(value) > spacing / 100 else 0 for value in values], digits)

    def _fit_title(self, room: float) -> None:
        fitting = (title for title in self._titles if elided(title, 12, room) == title)
        text = escape(next(fitting, None) or elided("".join(self._titles[-1:]), 12, max(room, 60)))
        if text != self.labelText and self._titles:
            self.setLabel(text, color=self._ink)

    def _fit_ticks(self, room: float) -> None:
        """pyqtgraph would draw named ticks over each other, so as many are left out as need be."""
        widths = (QFontMetricsF(font(11)).horizontalAdvance(text) + 8 for _, text in self._ticks)
        each = 13 if self.orientation == "left" else max(widths, default=0)
        step = int(each * len(self._ticks) / max(room, 1)) + 1
        self.setTicks([self._ticks[::step]] if self._ticks else None)


class Text(pg.GraphicsWidget):
    """A row of plain text, wrapped to at most `lines` lines."""

    def __init__(self, ink: str, pixels: int, bold: bool = False, lines: int = 1) -> None:
        super().__init__()
        self._ink, self._font, self._lines, self._text = ink, font(pixels, bold), lines, ""
        self.geometryChanged.connect(self._fit)
        self._fit()

    def set_text(self, text: str) -> None:
        self._text = legible(text)
        self._fit()
        self.update()

    def paint(self, painter: QPainter, *_: Any) -> None:
        unclip(painter)
        painter.setFont(self._font)
        painter.setPen(colour(self._ink))
        room = self.rect().width() * (1 if self._lines == 1 else 0.9 * self._lines)
        text = QFontMetricsF(self._font).elidedText(self._text, Qt.TextElideMode.ElideRight, room)
        painter.drawText(self.rect(), LEFT | Qt.TextFlag.TextWordWrap, text)

    def _fit(self) -> None:
        metrics = QFontMetricsF(self._font)
        box = QRectF(0, 0, max(self.rect().width(), 1), 1e4)
        needed = metrics.boundingRect(box, Qt.TextFlag.TextWordWrap, self._text).height()
        self.setFixedHeight(min(needed, self._lines * metrics.lineSpacing()) + 4 if self._text else 0)


def unclip(painter: QPainter) -> None:
    """Qt's SVG writer keeps one item's clip for the next, which would hide it."""
    painter.setClipping(False)


def pen(name: str, width: float = 1.0, alpha: float = 1.0, dashes: Sequence[float] = ()) -> QPen:
    result = QPen(colour(name, alpha), width)
    if dashes:
        result.setDashPattern(list(dashes))
    return result


def elided(text: str, pixels: int, width: float) -> str:
    """Shortened in the middle, since like names often differ only at their ends."""
    return QFontMetricsF(font(pixels)).elidedText(_one_line(text), Qt.TextElideMode.ElideMiddle, width)


def _one_line(text: str) -> str:
    return legible(" ".join(text.split()))


def write(
    painter: QPainter, box: QRectF, text: str, ink: str, align: Qt.AlignmentFlag = LEFT, pixels: int = 11
) -> None:
    """One line of plain text, shortened to fit its box."""
    painter.setFont(font(pixels))
    painter.setPen(colour(ink))
    painter.drawText(box, align, elided(text, pixels, box.width()))
