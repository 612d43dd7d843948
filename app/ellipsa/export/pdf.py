"""The report on A4 pages."""

import re
from itertools import batched

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF, QUrl
from PySide6.QtGui import (
    QPageLayout,
    QPageSize,
    QPainter,
    QPdfWriter,
    QTextBlockFormat,
    QTextCursor,
    QTextDocument,
)

from ellipsa.plots.figure import RIGHT, write
from ellipsa.plots.theme import LIGHT, font
from ellipsa.wording.legible import legible

from .picture import SCREEN_DPI
from .report import PAGE_WIDTH, Report

_MARGIN_MM = 15
_FOOTER = 24
_GAP = 8
_SHORTEST_PART = 240


def pdf(report: Report) -> bytes:
    """Each section is laid out alone and starts a new page if it does not fit, so no finding is torn.

    One of the class "long" holds a table, which may run on.
    """
    head, *parts = re.split(r'<section( class="long")?>', report.markup(str, for_print=True))
    name = legible(report.analysis.dataset.table.name)
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(f"Ellipsa report on {name}")
    writer.setCreator("Ellipsa")
    writer.setResolution(SCREEN_DPI)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(*[_MARGIN_MM] * 4), QPageLayout.Unit.Millimeter)
    with QPainter(writer) as painter:
        pages = _Pages(writer, painter, name)
        for position, (long, section) in enumerate(batched(parts, 2, strict=True)):
            # The first page must be able to stand alone.
            pages.add(_document(head + section, report), on_new_page=position == 1, may_tear=bool(long))
    return bytes(buffer.data().data())


def _document(markup: str, report: Report) -> QTextDocument:
    document = QTextDocument()
    document.setDefaultFont(font(12))
    document.setDocumentMargin(0)
    for name, picture in report.pictures.items():
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), picture.image)
    document.setHtml(markup)
    document.setTextWidth(PAGE_WIDTH)
    return document


def _start_lower(document: QTextDocument, pixels: float) -> None:
    """By an empty first line, since a margin would return on every page."""
    cursor, spacer = QTextCursor(document), QTextBlockFormat()
    spacer.setLineHeight(pixels, QTextBlockFormat.LineHeightTypes.FixedHeight.value)
    cursor.insertBlock()
    QTextCursor(document).setBlockFormat(spacer)


class _Pages:
    def __init__(self, writer: QPdfWriter, painter: QPainter, name: str) -> None:
        self._writer, self._painter, self._name = writer, painter, name
        self._height = writer.height() - _FOOTER
        self._number, self._used = 1, 0.0
        self._write_footer()

    def add(self, document: QTextDocument, on_new_page: bool, may_tear: bool) -> None:
        length = document.size().height()
        needed = min(length, _SHORTEST_PART) if may_tear or length > self._height else length
        if self._used and (on_new_page or self._used + needed > self._height):
            self._turn()
        torn = self._used + length > self._height
        if self._used and torn:
            _start_lower(document, self._used)
            self._used = 0.0
        document.setPageSize(QSizeF(PAGE_WIDTH, self._height))
        for page in range(document.pageCount()):
            if page:
                self._turn()
            self._painter.save()
            self._painter.translate(0, self._used - page * self._height)
            document.drawContents(self._painter, QRectF(0, page * self._height, PAGE_WIDTH, self._height))
            self._painter.restore()
        end = document.documentLayout().blockBoundingRect(document.lastBlock()).bottom()
        self._used += (end % self._height if torn else length) + _GAP

    def _turn(self) -> None:
        self._writer.newPage()
        self._number, self._used = self._number + 1, 0.0
        self._write_footer()

    def _write_footer(self) -> None:
        box = QRectF(0, self._height + 8, PAGE_WIDTH, _FOOTER - 8)
        write(self._painter, box, f"{self._name} · page {self._number}", LIGHT.muted, RIGHT, 10)
