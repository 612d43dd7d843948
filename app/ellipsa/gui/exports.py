"""The window's exports. Each asks where, does its work in a job, and says when it is done."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSize, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from ellipsa.algorithms.common.threads import one_blas_thread
from ellipsa.analysis.pipeline import analyse
from ellipsa.analysis.result import Analysis
from ellipsa.data.errors import InputError
from ellipsa.export.document import analysis_document
from ellipsa.export.files import json_text, whole_file, write_whole
from ellipsa.export.pdf import pdf
from ellipsa.export.picture import PictureSize, encoded, map_figure, to_image, to_svg
from ellipsa.export.report import build_report
from ellipsa.export.rows import placed, write_cleaned, write_rows
from ellipsa.gui.dialogs.files import ask_target
from ellipsa.gui.dialogs.picture import ask_picture_size
from ellipsa.gui.widgets.appearance import current_theme
from ellipsa.gui.widgets.status_bar import StatusBar
from ellipsa.scene.scene import Scene, build_scene
from ellipsa.scene.shown import Shown

from .documents import Documents
from .jobs import Job
from .state import State, scored_rows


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
        self._paths: set[Path] = set()
        self._close_when_done = False
        self._failures = 0
        state.selection_export_asked.connect(partial(self.ask_rows, selected=True))
        state.cleaned_export_asked.connect(self.ask_cleaned)

    @property
    def unfinished(self) -> list[Path]:
        return sorted(path for path in self._paths if self._state.jobs.running(_lane(path)))

    def cancel(self) -> None:
        self._close_when_done = False
        if paths := self.unfinished:
            self._state.jobs.cancel(*map(_lane, paths))
            self._status.announce(f"Stopped exporting {_names(paths)}")

    def may_close(self) -> bool:
        """Asks about unfinished exports. If they are to be finished, the window closes once they are."""
        self._close_when_done = False
        if not self.unfinished:
            return True
        answers = QMessageBox.StandardButton
        question = f"Ellipsa is still exporting {_names(self.unfinished)}. Finish saving before it closes?"
        failures = self._failures
        answer = QMessageBox.question(
            self._window, "Unfinished export", question, answers.Save | answers.Discard | answers.Cancel
        )
        if answer == answers.Save and failures == self._failures:
            self._close_when_done = bool(self.unfinished)
            return not self.unfinished
        return answer == answers.Discard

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

    def ask_cleaned(self) -> None:
        if path := self._ask("Export the cleaned table", "-cleaned.csv"):
            self.cleaned(path)

    def cleaned(self, path: Path) -> None:
        project = self._state.project

        def write(job: Job, shown: Shown) -> None:
            assert project
            analysis = analyse(project, (), job.report, shown.analysis)
            with whole_file(path, _inputs(analysis)) as file:
                write_cleaned(file, analysis, job.progress("Writing the table"))

        self._start(path, write, complete=False)

    def ask_json(self) -> None:
        if path := self._ask("Export the results", "-results.json"):
            self.json(path)

    def json(self, path: Path) -> None:
        self._write(path, lambda _, shown: json_text(analysis_document(shown.analysis)).encode())

    def copy_picture(self) -> None:
        if scene := self._scene_on_screen():
            figure = map_figure(
                scene, self._state.selection if self._state.scene_is_current else None, current_theme()
            )
            QApplication.clipboard().setImage(to_image(figure, self._size_on_screen()))
            self._status.announce("Copied the picture")

    def picture(self, path: Path, size: PictureSize, svg: bool = False) -> None:
        state, on_screen, theme = self._state, self._scene_on_screen(), current_theme()
        at_rest = not (state.working or state.jobs.running("scene"))

        def content(job: Job, shown: Shown) -> bytes:
            scene = on_screen if at_rest else None
            scene = scene or build_scene(shown.analysis, shown.view, job.progress("Drawing"), on_screen)
            figure = partial(map_figure, scene, shown.selection, theme)
            if svg:
                return job.on_main(lambda: to_svg(figure(), size, scene.title))
            return encoded(job.on_main(lambda: to_image(figure(), size)))

        self._write(path, content, complete=not at_rest)

    def report(self, path: Path, as_pdf: bool = False) -> None:
        def content(job: Job, shown: Shown) -> bytes:
            report = build_report(shown.analysis, shown.view, job.progress("Writing the report"), job.on_main)
            return pdf(report) if as_pdf else report.html()

        self._write(path, content)

    def rows(self, path: Path, selected: bool = False) -> None:
        """The rows of the batch on show, or else of the reference."""
        asked = self._state.shown

        def write(job: Job, shown: Shown) -> None:
            assert asked
            rows = asked.selection.rows if selected and asked.selection else None
            if (asked.batch and not shown.batch) or (rows is not None and shown.table is not asked.table):
                raise InputError(
                    f"{path.name} was not written, since a change has replaced those rows. Choose them again."
                )
            results = placed(scored_rows(shown, job), shown, job.progress("Placing the rows"))
            with whole_file(path, _inputs(shown.analysis)) as file:
                write_rows(file, results, rows, job.progress("Writing the rows"))

        self._start(path, write)

    def _write(self, path: Path, content: Callable[[Job, Shown], bytes], complete: bool = True) -> None:
        def write(job: Job, shown: Shown) -> None:
            data = content(job, shown)
            job.check()
            write_whole(path, data, _inputs(shown.analysis))

        self._start(path, write, complete)

    def _start(self, path: Path, write: Callable[[Job, Shown], None], complete: bool = True) -> None:
        """An export that is asked for in mid-run, or after Cancel, first computes all that is chosen."""
        shown, jobs, completion = self._state.shown, self._state.jobs, self._state.completion()
        if shown is None:
            return

        @one_blas_thread()
        def work(job: Job) -> None:
            write(job, completion(job) if complete else shown)

        def refuse(message: str) -> None:
            self._note_failure()
            jobs.refused.emit(message)

        self._paths = {*self.unfinished, path}
        jobs.start(_lane(path), work, lambda _: self._note_written(path), refuse, self._note_failure)

    def _note_written(self, path: Path) -> None:
        self._status.announce(f"Wrote {path}")
        if self._close_when_done and not self.unfinished:
            QTimer.singleShot(0, self, self._window.close)

    def _note_failure(self) -> None:
        """The window stays open, to say why."""
        self._close_when_done = False
        self._failures += 1

    def _ask(self, title: str, ending: str) -> Path | None:
        return ask_target(self._window, title, self._documents.stem + ending)

    def _scene_on_screen(self) -> Scene | None:
        scene = self._state.scene
        return scene and replace(scene, view=replace(scene.view, zoom=self._state.view.zoom))

    def _size_on_screen(self) -> PictureSize:
        return PictureSize(self._map_size().width(), self._map_size().height())


def _lane(path: Path) -> str:
    """Each file has its own, so that one export does not cancel another."""
    return f"export {path}"


def _names(paths: list[Path]) -> str:
    return ", ".join(path.name for path in paths)


def _inputs(analysis: Analysis) -> list[Path]:
    return [*analysis.hashes, *analysis.project.paths]
