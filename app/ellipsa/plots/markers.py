"""Draws many markers at once."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPixmap, QTransform

from ellipsa.algorithms.common.arrays import Floats, Ints

from .figure import pen
from .theme import colour, marker


@dataclass(frozen=True)
class Marker:
    shape: int
    """The class whose shape it has."""
    size: float
    fill: str | None
    opacity: float = 1.0
    edge: str | None = None
    edge_width: float = 1.0

    def draw(self, painter: QPainter, x: float, y: float) -> None:
        painter.setBrush(colour(self.fill, self.opacity) if self.fill else Qt.BrushStyle.NoBrush)
        painter.setPen(pen(self.edge, self.edge_width) if self.edge else Qt.PenStyle.NoPen)
        painter.drawPath(QTransform(self.size / 2, 0, 0, self.size / 2, x, y).map(marker(self.shape)))


def draw_markers(
    painter: QPainter,
    pixels: Floats,
    markers: tuple[Marker, ...],
    which: Ints | int = 0,
    vector: bool = False,
) -> None:
    """Draw `markers[which[i]]` at `pixels[i]`."""
    which = np.broadcast_to(np.asarray(which) % len(markers), len(pixels))
    if vector:
        for (x, y), index in zip(pixels.tolist(), which.tolist(), strict=True):
            markers[index].draw(painter, x, y)
    elif len(pixels):
        ratio = painter.deviceTransform().m11()
        sheet, cell = _sprites(markers, ratio)
        fragments = PrimitiveArray(QPainter.PixmapFragment, 10)
        fragments.resize(len(pixels))
        # x, y; the sprite's left, top, width, height; scale x, y; rotation; opacity
        fields = fragments.ndarray()
        fields[:] = 0, 0, 0, 0, cell, cell, 1 / ratio, 1 / ratio, 0, 1
        fields[:, :2] = pixels
        fields[:, 2] = which * cell
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.drawPixmapFragments(*fragments.drawargs(), sheet)  # type: ignore[call-arg]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)


@lru_cache(maxsize=16)
def _sprites(markers: tuple[Marker, ...], ratio: float) -> tuple[QPixmap, int]:
    """The markers side by side in device pixels, and the width of each."""
    cell = 2 * int(ratio * max(0.75 * m.size + (m.edge_width if m.edge else 0) for m in markers) + 1)
    sheet = QPixmap(cell * len(markers), cell)
    sheet.fill(Qt.GlobalColor.transparent)
    with QPainter(sheet) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(ratio, ratio)
        for position, one in enumerate(markers):
            one.draw(painter, (position + 0.5) * cell / ratio, 0.5 * cell / ratio)
    return sheet, cell
