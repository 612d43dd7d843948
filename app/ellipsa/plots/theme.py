"""Colours and marker shapes, light and dark. Classes differ in both, so nothing rests on colour alone."""

import math
from dataclasses import dataclass
from functools import cache

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QFont, QPainterPath, QPolygonF


@dataclass(frozen=True)
class Theme:
    paper: str
    panel: str
    ink: str
    muted: str
    line: str
    accent: str
    alert: str
    warning: str
    good: str
    classes: tuple[str, ...]
    """Okabe and Ito's colours for colour-blind readers, then some of Paul Tol's."""

    def class_colour(self, class_id: int) -> str:
        return self.muted if class_id < 0 else self.classes[class_id % len(self.classes)]


LIGHT = Theme(
    *("#ffffff", "#f4f5f7", "#1b2028", "#5f6875", "#d9dde3", "#0b66c3", "#b3261e", "#8a5300", "#1b7351"),
    ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#999933", "#882255"),
)
DARK = Theme(
    *("#15181d", "#1f232a", "#e8ebef", "#9ca5b2", "#39404b", "#5aa9f5", "#ff8a80", "#f2c063", "#5fd0a3"),
    ("#3d9fe0", "#f0ad1f", "#1fbf8f", "#e08fbd", "#a6dcf7", "#f0742a", "#9d8df1", "#d6cf4e", "#d9577f"),
)


def colour(name: str, alpha: float = 1.0) -> QColor:
    result = QColor(name)
    result.setAlphaF(alpha)
    return result


def font(pixels: int = 12, bold: bool = False) -> QFont:
    """Sized in pixels, so that a figure has the same layout on every screen and in every export."""
    result = QFont()
    result.setPixelSize(pixels)
    result.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return result


# Corners, the first corner's angle, and the radii that they alternate between: about equal in area.
_SHAPES = (
    (3, -90, (1.35,)),
    (4, 45, (1.2,)),
    (4, 0, (1.3,)),
    (3, 90, (1.35,)),
    (10, -90, (1.45, 0.65)),
    (8, 0, (1.5, 0.6)),
)


@cache
def marker(class_id: int) -> QPainterPath:
    """The class's shape, of about unit radius."""
    path = QPainterPath()
    shape = max(class_id, 0) % (len(_SHAPES) + 1)
    if shape == 0:
        path.addEllipse(QPointF(), 1, 1)
        return path
    corners, start, radii = _SHAPES[shape - 1]
    angles = (math.radians(start + 360 * corner / corners) for corner in range(corners))
    path.addPolygon(
        QPolygonF([QPointF(math.cos(a), math.sin(a)) * radii[i % len(radii)] for i, a in enumerate(angles)])
    )
    path.closeSubpath()
    return path
