"""The main window. It shows before the numeric libraries load, and then hands over to the workspace."""

import gc
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QTimer
from PySide6.QtGui import QActionGroup, QCloseEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QStackedWidget

from ellipsa.gui.dialogs.files import ask_files
from ellipsa.gui.panels.welcome import Welcome
from ellipsa.gui.widgets.appearance import APPEARANCES, chosen_appearance, current_theme, palette, style_sheet
from ellipsa.gui.widgets.basics import Banner, caption, column, holder
from ellipsa.gui.widgets.status_bar import StatusBar
from ellipsa.resources import SAMPLES, Sample

from .dialogs import help
from .drops import FileDrops
from .jobs import Job, Jobs
from .preferences import preferences, recent_files

if TYPE_CHECKING:
    from .workspace import Workspace


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.jobs = Jobs(self)
        self.workspace: Workspace | None = None
        self._waiting: Callable[[Workspace], None] | None = None
        self.banner = Banner()
        self.status = StatusBar(self.jobs)
        self.status.cancel.hide()  # Loading the libraries cannot be cancelled.
        self.pages = QStackedWidget()
        self.menus = {
            name: self.menuBar().addMenu(f"&{name}") for name in ("File", "Edit", "View", "Analysis", "Help")
        }

        QApplication.setStyle("Fusion")
        QApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)
        self._apply_theme()
        self.pages.addWidget(Welcome(self.browse, self._open_file, self.open_sample))
        self.setCentralWidget(holder(column(self.banner, self.pages, spacing=0)))
        self.setStatusBar(self.status)
        self.setWindowTitle("Ellipsa")
        FileDrops(self, self.open_files)
        self._add_menus()
        self._restore_geometry()
        self.jobs.refused.connect(self.banner.tell)
        QTimer.singleShot(0, self, partial(self.jobs.start, "loading", _load_workspace, self._add_workspace))

    def browse(self) -> None:
        if paths := ask_files(self, "Open a table or a project", projects=True):
            self.open_files(paths)

    def open_files(self, paths: Sequence[Path], first_is_reference: bool = False) -> None:
        self._when_ready(lambda workspace: workspace.documents.open(paths, first_is_reference))

    def open_sample(self, sample: Sample) -> None:
        self.open_files(sample.paths, first_is_reference=True)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.workspace and not (
            self.workspace.exports.may_close() and self.workspace.documents.may_discard()
        ):
            event.ignore()
            return
        preferences().setValue("geometry", self.saveGeometry())
        if self.workspace:
            self.workspace.remember_layout()
        self.hide()
        self.jobs.shut_down()

    def _open_file(self, path: Path) -> None:
        self.open_files([path])

    def _when_ready(self, action: Callable[[Workspace], None]) -> None:
        if self.workspace:
            action(self.workspace)
        else:
            self._waiting = action

    def _add_workspace(self, _: object) -> None:
        from .workspace import Workspace

        self.workspace = Workspace(self.jobs, self.pages, self.banner, self.status, self.menus)
        gc.freeze()  # The libraries' objects stay for good, and sweeping them would stall the window.
        if self._waiting:
            self._waiting(self.workspace)
        else:
            self.workspace.warm_up()

    def _add_menus(self) -> None:
        file = self.menus["File"]
        file.addAction("&Open…", QKeySequence.StandardKey.Open, self.browse)
        recent = file.addMenu("Open &recent")
        recent.aboutToShow.connect(partial(self._list_recent, recent))
        samples = file.addMenu("Open a sa&mple")
        for sample in SAMPLES:
            samples.addAction(sample.title, partial(self.open_sample, sample))
        file.addSeparator()
        file.addAction("&Quit", QKeySequence("Ctrl+Q"), self.close)

        appearance, group = self.menus["View"].addMenu("&Appearance"), QActionGroup(self)
        for name in APPEARANCES:
            action = group.addAction(appearance.addAction(f"&{name}", partial(self.set_appearance, name)))
            action.setCheckable(True)
            action.setChecked(name == chosen_appearance())
        self.menus["Help"].addAction("&Terms and keys", QKeySequence("F1"), partial(help.show_terms, self))
        self.menus["Help"].addAction("&About Ellipsa", partial(help.show_about, self))

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in recent_files():
            menu.addAction(caption(str(path)), partial(self._open_file, path))
        if menu.isEmpty():
            menu.addAction("No recent files").setEnabled(False)

    def set_appearance(self, name: str) -> None:
        preferences().setValue("appearance", name)
        self._apply_theme()

    def _apply_theme(self) -> None:
        theme = current_theme()
        QApplication.setPalette(palette(theme))
        self.setStyleSheet(style_sheet(theme))
        if self.workspace:
            self.workspace.rebuild()

    def _restore_geometry(self) -> None:
        stored = preferences().value("geometry")
        if not (isinstance(stored, QByteArray) and self.restoreGeometry(stored)):
            room = self.screen().availableSize()
            self.resize(min(1440, room.width()), min(900, room.height()))


def _load_workspace(job: Job) -> None:
    libraries = ("numpy", "pandas", "numba", "pyqtgraph", "ellipsa.gui.workspace")
    for done, name in enumerate(libraries):
        job.report("Starting", done / len(libraries))
        import_module(name)
