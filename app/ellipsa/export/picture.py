"""Figures as PNG, SVG or an image for the clipboard. Call from the main thread only."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape

import shiboken6
from PySide6.QtCore import QBuffer, QRect, QSize
from PySide6.QtGui import QFontInfo, QImage, QPainter
from PySide6.QtSvg import QSvgGenerator

from ellipsa.data.errors import InputError
from ellipsa.plots.figure import Figure
from ellipsa.plots.map import MapFigure
from ellipsa.plots.theme import Theme, font
from ellipsa.scene.scene import Scene
from ellipsa.scene.selection import Selection
from ellipsa.wording.legible import legible

SCREEN_DPI = 96
MAX_PIXELS = 100_000_000
_INCHES_A_METRE = 39.37


@dataclass(frozen=True)
class PictureSize:
    """The layout's size in screen pixels. The resolution multiplies them and leaves the look alone."""

    width: int = 960
    height: int = 680
    dpi: int = 2 * SCREEN_DPI

    @property
    def pixels(self) -> QSize:
        return QSize(self.width, self.height) * (self.dpi / SCREEN_DPI)


def map_figure(scene: Scene, selection: Selection | None, theme: Theme, titled: bool = True) -> MapFigure:
    figure = MapFigure(theme, titled)
    figure.show_scene(scene, selection)
    figure.look_at(scene.view.zoom or scene.frame)
    return figure


def to_image(figure: Figure, size: PictureSize) -> QImage:
    """Paints the figure and disposes of it."""
    with _disposing(figure):
        _check_size(size, size.dpi)
        image = QImage(size.pixels, QImage.Format.Format_RGB32)
        if image.isNull():
            raise MemoryError
        image.fill(figure.theme.paper)
        image.setDevicePixelRatio(size.dpi / SCREEN_DPI)
        with QPainter(image) as painter:
            figure.paint_into(painter, size.width, size.height)
    image.setDevicePixelRatio(1)
    image.setDotsPerMeterX(round(size.dpi * _INCHES_A_METRE))
    image.setDotsPerMeterY(round(size.dpi * _INCHES_A_METRE))
    return image


def to_svg(figure: Figure, size: PictureSize, title: str) -> bytes:
    """Paints the figure and disposes of it."""
    buffer = QBuffer()
    svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # The default version cannot clip.
    svg.setOutputDevice(buffer)
    svg.setSize(QSize(size.width, size.height))
    svg.setViewBox(QRect(0, 0, size.width, size.height))
    svg.setResolution(SCREEN_DPI)
    svg.setTitle(legible(title))
    with _disposing(figure), QPainter(svg) as painter:
        _check_size(size, SCREEN_DPI)
        figure.paint_into(painter, size.width, size.height, vector=True)
    # Qt writes its own name for the font, which a browser would take for an unknown one with serifs.
    family = f'font-family="{escape(QFontInfo(font()).family())}, Helvetica, Arial, sans-serif"'
    return re.sub(rb'font-family="[^"]*"', family.encode(), buffer.data().data())


def encoded(image: QImage, kind: str = "PNG", quality: int = -1) -> bytes:
    buffer = QBuffer()
    if not image.save(buffer, kind, quality):  # type: ignore[call-overload]
        raise InputError(f"The picture could not be encoded as {kind}.")
    return bytes(buffer.data().data())


def map_picture(
    scene: Scene, selection: Selection | None, theme: Theme, size: PictureSize, svg: bool
) -> bytes:
    figure = map_figure(scene, selection, theme)
    return to_svg(figure, size, scene.title) if svg else encoded(to_image(figure, size))


def _check_size(size: PictureSize, dpi: int) -> None:
    if size.width * size.height * (dpi / SCREEN_DPI) ** 2 > MAX_PIXELS:
        raise InputError(f"A picture may have {MAX_PIXELS:,} pixels at most. Lower its size or resolution.")


@contextmanager
def _disposing(figure: Figure) -> Iterator[None]:
    """Without an event loop nothing else would ever free the widget."""
    try:
        yield
    finally:
        figure.close()
        shiboken6.delete(figure)
