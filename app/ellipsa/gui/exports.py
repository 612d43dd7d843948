"""The window's exports. Each asks where, does its work in a job, and says when it is done."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, QSize
from PySide6.QtWidgets import QApplication, QWidget

from ellipsa.analysis import pipeline
from ellipsa.analysis.result import Analysis
from ellipsa.analysis.row_results import row_results
from ellipsa.analysis.scene import Scene
from ellipsa.export.document import analysis_document
from ellipsa.export.files import json_text, whole_file, write_whole
from ellipsa.export.pdf import pdf
from ellipsa.export.picture import PictureSize, encoded, map_figure, to_image, to_svg
from ellipsa.export.report import build_report
from ellipsa.export.rows import write_rows

from .appearance import current_theme
from .documents import Documents
from .file_dialogs import ask_target
from .jobs import Job
from .picture_dialog import ask_picture_size
from .state import WANTED, State
from .status_bar import StatusBar


class Exports(QObject):
    def __init__(
        self,
        state: State,
        documents: Documents,
        window: QWidget,
        status: StatusBar,
        map_size: Callable[[], QSize],
    ) -> None:
        super().__init__(state)
        self._state, self._documents, self._window, self._status = state, documents, window, status
        self._map_size = map_size
        self._lanes: set[str] = set()

    def cancel(self) -> None:
        self._state.jobs.cancel(*self._lanes)

    def ask_picture(self, suffix: str) -> None:
        size = (
            self._size_on_screen()
            if suffix == ".svg"
            else ask_picture_size(self._window, self._size_on_screen())
        )
        if size and (path := self._ask("Export the picture", f"-map{suffix}")):
            self.picture(path, size, svg=suffix == ".svg")

    def ask_report(self, suffix: str) -> None:
        if path := self._ask("Export the report", f"-report{suffix}"):
            self.report(path, as_pdf=suffix == ".pdf")

    def ask_rows(self, selected: bool) -> None:
        if path := self._ask("Export the rows", "-selection.csv" if selected else "-rows.csv"):
            self.rows(path, selected)

    def ask_json(self) -> None:
        if path := self._ask("Export the results", "-results.json"):
            self._write(
                path, lambda job, analysis: json_text(analysis_document(_completed(job, analysis))).encode()
            )

    def copy_picture(self) -> None:
        if scene := self._scene_on_screen():
            figure = map_figure(scene, self._state.selection, current_theme())
            QApplication.clipboard().setImage(to_image(figure, self._size_on_screen()))
            self._status.announce("Copied the picture")

    def picture(self, path: Path, size: PictureSize, svg: bool = False) -> None:
        scene, selection, theme = self._scene_on_screen(), self._state.selection, current_theme()
        if scene is None:
            return
        if svg:
            self._write(
                path,
                lambda job, _: job.on_main(
                    lambda: to_svg(map_figure(scene, selection, theme), size, scene.title)
                ),
            )
        else:
            self._write(
                path,
                lambda job, _: encoded(
                    job.on_main(lambda: to_image(map_figure(scene, selection, theme), size))
                ),
            )

    def report(self, path: Path, as_pdf: bool = False) -> None:
        view = self._state.view

        def content(job: Job, analysis: Analysis) -> bytes:
            report = build_report(
                _completed(job, analysis), view, job.progress("Writing the report"), job.on_main
            )
            return pdf(report) if as_pdf else report.html()

        self._write(path, content)

    def rows(self, path: Path, selected: bool = False) -> None:
        """The rows of the batch on show, or else of the reference."""
        batch, selection, ready = self._state.batch, self._state.selection, self._state.rows
        rows = selection.rows if selected and selection else None
        settled = not self._state.jobs.running()

        def write(job: Job, analysis: Analysis) -> None:
            complete = _completed(job, analysis)
            results = (
                ready if ready and settled else row_results(complete, batch, job.progress("Scoring rows"))
            )
            with whole_file(path, _inputs(complete)) as file:
                write_rows(file, results, rows, job.progress("Writing the rows"))

        self._start(path, write)

    def _write(self, path: Path, content: Callable[[Job, Analysis], bytes]) -> None:
        self._start(path, lambda job, analysis: write_whole(path, content(job, analysis), _inputs(analysis)))

    def _start(self, path: Path, write: Callable[[Job, Analysis], None]) -> None:
        """Each file has its own lane, so that one export does not cancel another."""
        if analysis := self._state.analysis:
            self._lanes.add(lane := f"export {path}")
            self._state.jobs.start(
                lane, lambda job: write(job, analysis), lambda _: self._status.announce(f"Wrote {path}")
            )

    def _ask(self, title: str, ending: str) -> Path | None:
        return ask_target(self._window, title, self._documents.stem + ending)

    def _scene_on_screen(self) -> Scene | None:
        scene = self._state.scene
        return scene and replace(scene, view=replace(scene.view, zoom=self._state.view.zoom))

    def _size_on_screen(self) -> PictureSize:
        return PictureSize(self._map_size().width(), self._map_size().height())


def _completed(job: Job, analysis: Analysis) -> Analysis:
    """An export that is asked for in mid-run, or after Cancel, must still be whole."""
    return pipeline.analyse(analysis.project, WANTED, job.report, analysis)


def _inputs(analysis: Analysis) -> list[Path]:
    return [*analysis.hashes, *analysis.project.paths]
