"""Joins the state, the panels and the menus, once the numeric libraries have loaded."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QStackedWidget

from ellipsa.analysis import pipeline
from ellipsa.gui.widgets.appearance import current_theme
from ellipsa.gui.widgets.basics import Banner
from ellipsa.gui.widgets.status_bar import StatusBar
from ellipsa.plots import density
from ellipsa.project.project import Project, Source
from ellipsa.project.view import View
from ellipsa.resources import SAMPLES
from ellipsa.scene.scene import build_scene

from . import editing
from .documents import Documents
from .exports import Exports
from .jobs import Job, Jobs
from .layout import Panels
from .state import State

type Command = tuple[str, str, Callable[[], object]]
"""Its text, its shortcut and what it does."""


class Workspace(QObject):
    def __init__(
        self, jobs: Jobs, pages: QStackedWidget, banner: Banner, status: StatusBar, menus: Mapping[str, QMenu]
    ) -> None:
        super().__init__(jobs)
        self._pages, self._status = pages, status
        self.state = State(jobs)
        self.documents = Documents(self.state, pages.window(), banner, status)
        self.exports = Exports(
            self.state, self.documents, pages.window(), status, lambda: self.panels.map.figure.size()
        )
        self.panels = Panels(self.state, current_theme())
        pages.addWidget(self.panels)
        self.commands: dict[str, QAction] = {}
        for name, groups in self._commands().items():
            self._add(menus[name], groups)
        status.cancel.show()
        status.cancel_asked.connect(self.cancel)
        self.state.analysis_changed.connect(self._follow)
        self.state.selection_changed.connect(self._follow)
        self._follow()

    def cancel(self) -> None:
        self.exports.cancel()
        self.state.cancel()

    def warm_up(self) -> None:
        """Runs a sample unseen while the user looks for a file, so that the kernels are ready for it."""

        def work(job: Job) -> None:
            project = Project((Source(SAMPLES[0].paths[0]),))
            build_scene(pipeline.analyse(project, pipeline.USUAL, lambda *_: job.check()), View())
            density.warm_up()

        self.state.jobs.start("warming", work, lambda _: None)

    def rebuild(self) -> None:
        """The panels hold no state of their own, so a new theme simply gets new panels."""
        self.state.jobs.cancel("sort", "explanation")
        self.remember_layout()
        old, self.panels = self.panels, Panels(self.state, current_theme())
        self._pages.addWidget(self.panels)
        self._follow()
        old.deleteLater()

    def remember_layout(self) -> None:
        if self.state.analysis:
            self.panels.remember_layout()

    def _commands(self) -> dict[str, list[list[Command]]]:
        state, documents, exports = self.state, self.documents, self.exports
        return {
            "File": [
                [
                    ("&Save project", "Ctrl+S", documents.save),
                    ("Save project &as…", "Ctrl+Shift+S", partial(documents.save, ask=True)),
                ],
                [
                    ("Export &picture as PNG…", "Ctrl+E", partial(exports.ask_picture, ".png")),
                    ("Export picture as S&VG…", "", partial(exports.ask_picture, ".svg")),
                    ("&Copy picture", "Ctrl+Shift+C", exports.copy_picture),
                ],
                [
                    ("Export report as &HTML…", "Ctrl+R", partial(exports.ask_report, ".html")),
                    ("Export report as P&DF…", "Ctrl+P", partial(exports.ask_report, ".pdf")),
                    ("Export ro&ws…", "", partial(exports.ask_rows, selected=False)),
                    ("Export se&lected rows…", "", partial(exports.ask_rows, selected=True)),
                    ("Export clea&ned table…", "", exports.ask_cleaned),
                    ("Export results as &JSON…", "", exports.ask_json),
                ],
            ],
            "Edit": [
                [("&Undo", "Ctrl+Z", state.undo), ("&Search rows", "Ctrl+F", self._search)],
                [
                    ("&Focus on the selected rows", "", partial(editing.focus, state)),
                    ("E&xclude the selected rows", "", partial(editing.exclude, state)),
                    ("&Clear the edits", "", state.clear_edits),
                ],
            ],
            "View": [
                [
                    ("&Partitions", "Ctrl+1", partial(state.show, mode="partitions")),
                    ("&Membership", "Ctrl+2", partial(state.show, mode="membership")),
                    ("&Fit the map", "Ctrl+0", lambda: self.panels.map.fit()),
                    ("&Clear selection", "Esc", state.go_back),
                ]
            ],
            "Analysis": [
                [
                    ("Add &batches…", "Ctrl+B", lambda: self.panels.batches.browse()),
                    ("Add a &folder of batches…", "", lambda: self.panels.batches.browse_folder()),
                    ("&Split a file into batches…", "", lambda: self.panels.batches.split()),
                ],
                [
                    ("How the file is &read…", "", lambda: self.panels.data.ask_reading()),
                    ("Cross-&validate", "", self._evaluate),
                    ("Resu&me and check files", "F5", state.refresh),
                    ("&Cancel", "Ctrl+.", self.cancel),
                ],
            ],
        }

    def _add(self, menu: QMenu, groups: list[list[Command]]) -> None:
        """Before the menu's last entry, which the window put there."""
        last = menu.actions()[-1] if menu.actions() else QAction()
        for group in groups:
            for text, shortcut, run in group:
                action = self.commands[text.replace("&", "")] = QAction(
                    text, menu, shortcut=QKeySequence(shortcut)
                )
                action.triggered.connect(partial(_ignoring_checked, run))
                menu.insertAction(last, action)
            menu.insertSeparator(last)

    def _search(self) -> None:
        self.panels.tabs.setCurrentWidget(self.panels.rows)
        self.panels.rows.finder.search.setFocus()

    def _evaluate(self) -> None:
        self.panels.tabs.setCurrentWidget(self.panels.evaluation)
        self.panels.evaluation.compare()

    def _follow(self) -> None:
        state = self.state
        if state.analysis:
            self._pages.setCurrentWidget(self.panels)
            self._status.overview.say(state.analysis.overview)
        # What is on show is about to go, so a change to it could only be lost or land on the wrong table.
        self.panels.setEnabled(not state.opening)
        usable = state.analysis is not None and not state.opening
        needs = {
            "Export selected rows…": state.selection is not None,
            "Focus on the selected rows": editing.can_edit(state),
            "Exclude the selected rows": editing.can_edit(state),
            "Clear the edits": bool(state.project and state.project.edits),
            "Undo": bool(state.history),
            "Cross-validate": bool(state.analysis and len(state.analysis.dataset.classes) > 1),
        }
        for name, action in self.commands.items():
            action.setEnabled(name == "Cancel" or (usable and needs.get(name, True)))
        self.commands["Undo"].setText(f"&Undo {state.history[-1][0]}" if state.history else "&Undo")


def _ignoring_checked(run: Callable[[], object], *_: object) -> None:
    run()
