"""The exports that need Qt."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from importlib import import_module

from ellipsa.analysis.result import Analysis
from ellipsa.plots.qt_libraries import require_qt
from ellipsa.project.view import View
from ellipsa.scene.scene import build_scene
from ellipsa.scene.selection import Selection


def picture(
    analysis: Analysis,
    view: View,
    selection: Selection | None,
    size: Sequence[int],
    dpi: int | None,
    dark: bool,
    svg: bool,
) -> bytes:
    _start_qt()
    from ellipsa.export.picture import PictureSize, map_picture
    from ellipsa.plots.theme import DARK, LIGHT

    layout = PictureSize(*size)
    layout = replace(layout, dpi=dpi or layout.dpi)
    return map_picture(build_scene(analysis, view), selection, DARK if dark else LIGHT, layout, svg)


def prepare_reports() -> None:
    """Loading Qt takes as long as the last steps of an analysis, and can run beside them."""
    _start_qt()
    import_module("ellipsa.export.pdf")


def reports(analysis: Analysis, view: View, as_pdf: Iterable[bool]) -> list[bytes]:
    _start_qt()
    from ellipsa.export.pdf import pdf
    from ellipsa.export.report import build_report

    report = build_report(analysis, view)
    return [pdf(report) if paged else report.html() for paged in as_pdf]


def _start_qt() -> None:
    """A missing system library gets its message here, before an import can fail on it."""
    require_qt(window=False)
    from PySide6.QtWidgets import QApplication

    if QApplication.instance() is None:
        QApplication(["ellipsa"])
