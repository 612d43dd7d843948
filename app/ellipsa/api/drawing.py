"""The outputs of `ellipsa analyze` that need Qt."""

from argparse import Namespace
from dataclasses import replace

from PySide6.QtWidgets import QApplication

from ellipsa.analysis.result import Analysis
from ellipsa.export.files import write_whole
from ellipsa.export.pdf import pdf
from ellipsa.export.picture import PictureSize, map_picture
from ellipsa.export.report import build_report
from ellipsa.plots.theme import DARK, LIGHT
from ellipsa.project.view import View
from ellipsa.scene.scene import build_scene
from ellipsa.scene.selection import Selection


def draw(analysis: Analysis, view: View, selection: Selection | None, arguments: Namespace) -> None:
    if QApplication.instance() is None:
        QApplication(["ellipsa"])
    size = PictureSize(*arguments.size)
    size = replace(size, dpi=arguments.dpi or size.dpi)
    if arguments.png or arguments.svg:
        scene, theme = build_scene(analysis, view), DARK if arguments.dark else LIGHT
        for path, svg in ((arguments.png, False), (arguments.svg, True)):
            if path:
                write_whole(path, map_picture(scene, selection, theme, size, svg), analysis.hashes)
    if arguments.report:
        report = build_report(analysis, view)
        for path in arguments.report:
            write_whole(
                path, pdf(report) if path.suffix.lower() == ".pdf" else report.html(), analysis.hashes
            )
