"""Opening tables and projects, saving, and asking before unsaved work is lost."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QInputDialog, QMessageBox, QWidget

from ellipsa.data.errors import InputError
from ellipsa.data.formats.files import table_files
from ellipsa.export.files import write_whole
from ellipsa.gui.dialogs.files import ask_target
from ellipsa.gui.dialogs.reading import ask_reading
from ellipsa.gui.widgets.basics import Banner
from ellipsa.gui.widgets.status_bar import StatusBar
from ellipsa.project.file import SavedProject, project_text, read_project
from ellipsa.project.project import PROJECT_SUFFIX, Project, Source
from ellipsa.project.view import View
from ellipsa.resources import FOLDER

from .preferences import remember_file
from .state import Opening, State


class Documents(QObject):
    def __init__(self, state: State, window: QWidget, banner: Banner, status: StatusBar) -> None:
        super().__init__(state)
        self._state, self._window, self._banner, self._status = state, window, banner, status
        self._saved: SavedProject | None = None
        self._path: Path | None = None
        self._unchecked: SavedProject | None = None
        state.opened.connect(self._note_opened)
        state.refused.connect(self._explain)
        state.analysis_changed.connect(self._follow)

    @property
    def unsaved(self) -> bool:
        """Files merely opened are no work to lose. Changed settings, roles and batches are."""
        return bool(self._saved and self._state.project != self._saved.project)

    def open(self, paths: Sequence[Path], first_is_reference: bool = False) -> None:
        try:
            files = [file for path in paths for file in (table_files(path) if path.is_dir() else [path])]
            files = list(dict.fromkeys(file.absolute() for file in files))
            if not files:
                raise InputError(f"There is no table in {paths[0]}.")
            first = next((file for file in files if file.suffix.lower() == PROJECT_SUFFIX), None)
            saved = read_project(first) if first else None
        except InputError as error:
            self._banner.tell(str(error))
            return
        first = first or (files[0] if first_is_reference or len(files) == 1 else self._ask_reference(files))
        if first and self.may_discard():
            path = first if saved else None
            saved = saved or SavedProject(Project((Source(first),)))
            batches = (
                Source(file) for file in files if file.suffix.lower() != PROJECT_SUFFIX and file != first
            )
            self._banner.hide()
            self._state.open(replace(saved, project=saved.project.with_batches(*batches)), path)

    def save(self, ask: bool = False) -> bool:
        analysis = self._state.analysis
        if analysis is None:
            return False
        path = None if ask else self._path
        path = path or ask_target(self._window, "Save the project", self.stem + PROJECT_SUFFIX)
        return path is not None and self.save_to(path)

    def save_to(self, path: Path) -> bool:
        project, shown = self._state.project, self._state.shown
        if project is None or shown is None:
            return False
        analysis = shown.analysis
        hashes = {
            file: digest for file, digest in analysis.hashes.items() if {file, file.parent} & {*project.paths}
        }
        # The view knows a batch by its place, which is not settled while the list is changing.
        same_batches = (project.reference, project.batches) == (
            analysis.project.reference,
            analysis.project.batches,
        )
        settled = same_batches and (analysis.batches is not None or shown.batch_source is None)
        saved = SavedProject(project, shown.view if settled else replace(shown.view, batch=None), hashes)
        try:
            write_whole(path, project_text(saved, path).encode(), [*analysis.hashes, *project.paths])
        except InputError as error:
            self._banner.tell(str(error))
            return False
        self._saved, self._path = saved, path
        remember_file(path)
        self._status.announce(f"Saved {path}")
        self._follow()
        return True

    def may_discard(self) -> bool:
        if not self.unsaved:
            return True
        answers = QMessageBox.StandardButton
        question = "Save your settings and batches as a project first?"
        answer = QMessageBox.question(
            self._window, "Unsaved work", question, answers.Save | answers.Discard | answers.Cancel
        )
        return answer == answers.Discard or (answer == answers.Save and self.save())

    @property
    def stem(self) -> str:
        """What files made from the open one are named after."""
        project = self._state.project
        return project.reference[0].path.name.removesuffix(".gz").rsplit(".", 1)[0] if project else "ellipsa"

    def _ask_reference(self, files: list[Path]) -> Path | None:
        names = [file.name for file in files]
        names = names if len(set(names)) == len(names) else [str(file) for file in files]
        question = "Which file is the reference? The others are checked against it as batches."
        name, chosen = QInputDialog.getItem(
            self._window, "Choose the reference", question, names, editable=False
        )
        return files[names.index(name)] if chosen else None

    def _note_opened(self, opening: Opening) -> None:
        saved = opening.saved
        self._saved, self._unchecked, self._path = saved, saved, opening.path
        path = self._path or saved.project.reference[0].path
        if not path.is_relative_to(FOLDER):
            remember_file(path)
        self._status.clearMessage()

    def _explain(self, message: str, project: Project) -> None:
        readable = project.reference[0].path.is_file()
        self._banner.tell(
            message, ("Set how it is read…", partial(self._retry, project)) if readable else None
        )

    def _retry(self, project: Project) -> None:
        if options := ask_reading(self._window, self._state.jobs, project):
            self._banner.hide()
            current = self._state.project
            if current and current.reference == project.reference:
                self._state.change(current.with_options(options))
            elif self.may_discard():
                self._state.open(SavedProject(project.with_options(options), View()))

    def _follow(self) -> None:
        analysis = self._state.analysis
        if analysis is None:
            return
        self._window.setWindowTitle(
            f"{self._path.name if self._path else analysis.dataset.table.name}[*] - Ellipsa"
        )
        self._window.setWindowModified(self.unsaved)
        if self._unchecked and analysis.batches is not None:
            changes, self._unchecked = self._unchecked.changes(analysis.hashes), None
            if changes:
                self._banner.tell(" ".join(changes[:5]))
