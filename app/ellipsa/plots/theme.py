"""Colours and marker shapes, light and dark. Classes differ in both, so nothing rests on colour alone."""

import math
from dataclasses import dataclass, replace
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
    ramp: tuple[str, ...]
    """From low to high. It grows steadily in contrast with the paper, so its order needs no sense of hue."""
    ranges: tuple[str, ...] = ()
    """The classes' colours, where they are ranges of a number."""

    def class_colour(self, class_id: int) -> str:
        colours = self.ranges or self.classes
        return self.muted if class_id < 0 else colours[class_id % len(colours)]

    def ordered(self, count: int) -> Theme:
        """With the colours of `count` classes that are ranges of a number."""
        return _ordered(self, count)


LIGHT = Theme(
    *("#ffffff", "#f4f5f7", "#1b2028", "#5f6875", "#d9dde3", "#0b66c3", "#b3261e", "#8a5300", "#1b7351"),
    (
        *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9"),
        *("#d55e00", "#332288", "#999933", "#882255", "#4d3a26"),
    ),
    ("#e6c229", "#5ec269", "#21918c", "#3b528b", "#440154"),
)
DARK = Theme(
    *("#15181d", "#1f232a", "#e8ebef", "#9ca5b2", "#39404b", "#5aa9f5", "#ff8a80", "#f2c063", "#5fd0a3"),
    (
        *("#3d9fe0", "#f0ad1f", "#1fbf8f", "#e08fbd", "#a6dcf7"),
        *("#f0742a", "#9d8df1", "#b9c93c", "#d94563", "#f1e4cf"),
    ),
    ("#6146a8", "#3a7cc0", "#2fb8a6", "#8fd95a", "#fde725"),
)


@cache
def _ordered(theme: Theme, count: int) -> Theme:
    colours = []
    for index in range(max(count, 1)):
        place = index * (len(theme.ramp) - 1) / max(count - 1, 1)
        low, high = theme.ramp[math.floor(place)], theme.ramp[math.ceil(place)]
        colours.append(blend(low, high, place % 1).name())
    return replace(theme, ranges=tuple(colours))


def blend(under: str, over: str, share: float) -> QColor:
    first, second = QColor(under), QColor(over)
    channels = (first.red(), second.red()), (first.green(), second.green()), (first.blue(), second.blue())
    return QColor(*(round(low + share * (high - low)) for low, high in channels))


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
